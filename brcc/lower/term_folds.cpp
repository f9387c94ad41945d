// The entry points of a fold of terms. See Note [Folds of terms] in brook/abi.h.
#include <llvm/ADT/STLExtras.h>

#include "ir/launch.h"
#include "lower/accumulators.h"
#include "lower/entries.h"
#include "lower/group_tree.h"

namespace brcc::lower {
namespace {

using brook::abi::Boxes;
using brook::abi::kMaxRank;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;
using sema::Role;

/// Up to these costs of an element, the full turns along a row get a loop of their own without
/// tests, and that loop takes several turns at once. See Note [Full turns].
constexpr uint64_t kHighestCostOfFullTurns = 128;
constexpr uint64_t kHighestCostInBatches = 32;
constexpr uint32_t kTurnsInBatch = 4;

class TermFold {
public:
  TermFold(const Kernel& kernel, ir::Builder& builder)
      : kernel_(kernel),
        b(builder),
        body_(builder, kernel),
        state_(body_.state()),
        accumulators_(builder, body_, kernel.function,
                      *kernel.reducers.at(&kernel.function).updates, sharedBindings()) {
    b.setLocation(kernel.function.location);
    body_.setAccumulators(&accumulators_);
    const Value* zero = b.constant(Scalar::U32, 0);
    state_.setPosition({zero, zero, zero, zero});
    accumulators_.reset();
  }

  /// An instance runs the body on each element of its box.
  void alone(uint64_t elementCost) {
    const Coordinates position = ids(Op::Position);
    const Value* width = field(offsetof(Boxes, tile), "tile", 0);
    forEachInBox(boxOf(position), 1, [&](Coordinates at) {
      locateRows(at);
      const auto step = [&](ir::Operand length, ir::Operand k) {
        at[0] = b.add(b.mul(position[0], length), k);
        element(at);
      };
      const auto anyRow = [&] { return repeat(width, [&](auto* k) { step(width, k); }), Values(); };
      // Lanes that are a known distance apart get wide loads.
      const auto pair = [&] { return step(2, 0), step(2, 1), Values(); };
      const bool isCheap = elementCost <= kHighestCostInBatches;
      state_.branch(isCheap ? b.eq(width, 2) : b.boolean(false), pair, anyRow, ir::Hint::Shortcut);
    });
    store(position, accumulators_.read());
  }

  /// A work-group shares each row of its box.
  void together(uint32_t groupSize, uint64_t elementCost) {
    Coordinates position = ids(Op::GroupId);
    for (unsigned axis = 0; axis < kMaxRank; ++axis)
      position[axis] = b.add(ir::LaunchValues(b.context()).origin(axis), position[axis]);
    const Box box = boxOf(position);
    const Values whole =
        mayReorder() ? foldInterleaved(box, groupSize, elementCost) : foldInOrder(box, groupSize);
    b.when(b.eq(b.id(Op::LocalId, 0), 0), [&] { store(position, whole); });
  }

  /// An instance joins the partial results in its box. It never runs in lanes, so it need not
  /// clamp.
  void partials() {
    const Coordinates position = ids(Op::Position);
    SlotAccess source(b, *kernel_.layout.find(Role::PartialsIn));
    const Registers total = hold(accumulators_.identity());
    forEachInBox(boxOf(position), 0, [&](const Coordinates& at) {
      assign(total, join(valuesOf(total), source.load(source.index(at))));
    });
    store(position, valuesOf(total));
  }

  /// The element at the position, which is 0 on all but the first `axes`.
  void oneElement(unsigned axes) {
    Coordinates at = state_.position();
    for (unsigned axis = 0; axis < axes; ++axis) at[axis] = b.id(Op::Position, axis);
    element(at, b.convert(at[0], Scalar::U64));
    SlotAccess target(b, *kernel_.layout.find(Role::PartialsOut));
    target.store(b.constant(Scalar::U64, 0), accumulators_.read());
  }

  /// Whether running the body on an element is the same as joining that element as a result.
  bool takesElementsAsTerms() {
    const size_t accumulatorAt = parameterWith(kernel_.function, Role::Accumulator);
    const size_t inputAt = parameterWith(kernel_.function, Role::Input);
    const sema::Type& type = *kernel_.function.parameters[inputAt]->type;
    const std::vector<Scalar> scalars = valueScalars(type);
    const Values earlier = unknownValues(b, scalars);
    const Values later = unknownValues(b, scalars);
    std::vector<Binding> bindings = sharedBindings();
    bindings[accumulatorAt].place = state_.temporary(type, "earlier", earlier);
    bindings[inputAt].place = state_.temporary(type, "later", later);
    body_.run(kernel_.function, bindings);
    Values joined = join(accumulators_.resume(earlier), accumulators_.resume(later));
    joined.truncate(scalars.size());
    return state_.read(bindings[accumulatorAt].place) == joined;
  }

private:
  struct Box {
    Coordinates first;
    Coordinates count;
  };

  using Registers = std::vector<unsigned>;
  using Visitor = llvm::function_ref<void(const Coordinates&)>;

  /// Binds the parameters that are the same for every element.
  std::vector<Binding> sharedBindings() {
    std::vector<Binding> bindings;
    for (const Slot& slot : kernel_.layout.slots) {
      if (!slot.variable) continue;
      Binding& binding = bindings.emplace_back(Binding{{}, &slot});
      if (slot.role == Role::Constant)
        binding.place = state_.temporary(*slot.type, slot.name, SlotAccess(b, slot).constant());
    }
    return bindings;
  }

  Coordinates ids(Op op) { return {b.id(op, 0), b.id(op, 1), b.id(op, 2), b.id(op, 3)}; }

  const Value* field(size_t offset, const llvm::Twine& name) {
    return b.context().argument(Scalar::U32, sizeof(brook::abi::Launch) + offset, name);
  }
  const Value* field(size_t offset, llvm::StringRef name, unsigned axis) {
    return field(offset + axis * sizeof(uint32_t), name + "_" + llvm::Twine("xyzw"[axis]));
  }

  Box boxOf(const Coordinates& position) {
    Box box;
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      const Value* tile = field(offsetof(Boxes, tile), "tile", axis);
      const Value* run = field(offsetof(Boxes, run), "run", axis);
      const Value* runs = field(offsetof(Boxes, runs), "runs", axis);
      const Value* index = b.div(position[axis], runs);
      const Value* offset = b.mul(b.sub(position[axis], b.mul(index, runs)), run);
      box.first[axis] = b.add(b.mul(index, tile), offset);
      box.count[axis] = b.min(run, b.sub(tile, offset));
    }
    return box;
  }

  Registers hold(const Values& values) {
    Registers registers;
    for (const Value* value : values) registers.push_back(state_.addRegister(value));
    return registers;
  }
  Values valuesOf(const Registers& registers) {
    return Values(llvm::map_range(registers, [&](unsigned each) { return state_[each]; }));
  }
  void assign(const Registers& registers, const Values& values) {
    for (const auto [each, value] : llvm::zip_equal(registers, values)) state_[each] = value;
  }

  void repeat(const Value* count, llvm::function_ref<void(const Value*)> body) {
    const unsigned counter = state_.addRegister(b.constant(Scalar::U32, 0));
    state_.loop([&] {
      const Value* k = state_[counter];
      state_.breakIf(b.le(count, k));
      body(k);
      state_[counter] = b.add(k, 1);
    });
    state_.dropRegisters(counter);
  }

  /// Steps through the axes from `innermost` on in row-major order, and leaves the others at first.
  void forEachInBox(Box box, unsigned innermost, Visitor visit, unsigned end = kMaxRank) {
    if (end == innermost) return visit(box.first);
    const Value* first = box.first[end - 1];
    repeat(box.count[end - 1], [&](const Value* k) {
      box.first[end - 1] = b.add(first, k);
      forEachInBox(box, innermost, visit, end - 1);
    });
  }

  /// Makes the start of each stream's row here, where the loop along it will find and share it.
  void locateRows(Coordinates at) {
    at[0] = b.constant(Scalar::U32, 0);
    const Coordinates outside = state_.position();
    state_.setPosition(at);
    for (const Slot& slot : kernel_.layout.slots) {
      if (slot.role == Role::Input) SlotAccess(b, slot).index(body_.positionIn(slot));
      if (slot.role == Role::Output) SlotAccess(b, slot).index(at);
    }
    state_.setPosition(outside);
  }

  void element(const Coordinates& at, const Value* column = nullptr) {
    const Coordinates outside = state_.position();
    state_.setPosition(at);
    runElement(kernel_, b, body_, accumulators_.places(), column);
    state_.setPosition(outside);
  }

  Values join(const Values& earlier, const Values& later) {
    Values joined = accumulators_.join(earlier, later);
    body_.reporter().finishRun();
    return joined;
  }

  Values joinItems(const Value* count, uint32_t groupSize) {
    return joinGroup(
        b, accumulators_.read(), count, groupSize,
        [&](const Values& earlier, const Values& later) { return join(earlier, later); });
  }

  bool mayReorder() {
    const auto muted = body_.observer().mute();
    const Updates& updates = accumulators_.updates();
    const std::vector<Binding> bindings = sharedBindings();
    return llvm::all_of(updates.operatorParts, [&](const Updates::OperatorPart& part) {
      const sema::Function& callee = *part.call->function;
      const sema::Type& type = *callee.parameters[parameterWith(callee, Role::Input)]->type;
      return commutes(b, valueScalars(type), [&](const Values& earlier, const Values& later) {
        Values joined = body_.applyOperator(kernel_.function, bindings, *part.call, earlier, later);
        body_.reporter().finishRun();
        return joined;
      });
    });
  }

  const Value* divideUp(const Value* count, ir::Operand by) {
    return b.add(b.div(b.sub(count, 1), by), 1);
  }

  // Note [Full turns]
  // In a cheap body, testing which items have an element and how each input is resized costs more
  // than the arithmetic, and each update waits for the one before. So while every item has an
  // element and nothing is resized along x, the tests are left out, and a batch of turns is folded
  // by itself and then joined to the total. Gives the number of elements that this has covered.
  const Value* foldFullTurns(Coordinates at, const Value* count, uint32_t groupSize,
                             uint32_t turns) {
    const Value* isPlain = b.boolean(true);
    const Value* width = ir::LaunchValues(b.context()).extent(0);
    for (const Slot& slot : kernel_.layout.slots) {
      if (slot.role == Role::Input)
        isPlain = b.bitAnd(isPlain, b.eq(SlotAccess(b, slot).extent(0), width));
    }
    const Value* item = b.id(Op::LocalId, 0);
    const Value* first = at[0];
    const Value* batches = b.select(isPlain, b.div(count, turns * groupSize), 0);
    repeat(batches, [&](const Value* batch) {
      const Value* start = b.add(first, b.mul(batch, turns * groupSize));
      const Value* column = b.add(b.convert(start, Scalar::U64), b.convert(item, Scalar::U64));
      const Values total = accumulators_.read();
      if (turns > 1) accumulators_.reset();
      for (uint32_t turn = 0; turn < turns; ++turn) {
        at[0] = b.add(b.add(start, turn * groupSize), item);
        element(at, b.add(column, turn * groupSize));
      }
      if (turns > 1) accumulators_.write(join(total, accumulators_.read()));
    });
    return b.mul(batches, turns * groupSize);
  }

  /// Item i takes the elements i, i + groupSize and so on, so that neighbours load neighbours.
  Values foldInterleaved(const Box& box, uint32_t groupSize, uint64_t elementCost) {
    const Value* item = b.id(Op::LocalId, 0);
    const Value* count = box.count[0];
    forEachInBox(box, 1, [&](Coordinates at) {
      locateRows(at);
      const Value* covered = b.constant(Scalar::U32, 0);
      if (elementCost <= kHighestCostOfFullTurns) {
        covered = foldFullTurns(at, count, groupSize,
                                elementCost <= kHighestCostInBatches ? kTurnsInBatch : 1);
      }
      repeat(b.div(b.add(b.sub(count, covered), groupSize - 1), groupSize), [&](const Value* turn) {
        const Value* done = b.add(covered, b.mul(turn, groupSize));
        at[0] = b.add(b.add(box.first[0], done), item);
        state_.when(b.lt(item, b.sub(count, done)), [&] { element(at); });
      });
    });
    return joinItems(b.min(count, groupSize), groupSize);
  }

  /// Each item takes one stretch of a row, and the rows are joined one by one.
  Values foldInOrder(const Box& box, uint32_t groupSize) {
    const Value* item = b.id(Op::LocalId, 0);
    const Value* count = box.count[0];
    const Value* length = divideUp(count, groupSize);
    const Registers total = hold(accumulators_.identity());
    forEachInBox(box, 1, [&](Coordinates at) {
      locateRows(at);
      accumulators_.reset();
      repeat(length, [&](const Value* k) {
        const Value* offset = b.add(b.mul(item, length), k);
        at[0] = b.add(box.first[0], b.min(offset, b.sub(count, 1)));
        state_.when(b.lt(offset, count), [&] { element(at); });
      });
      const Values row = joinItems(divideUp(count, length), groupSize);
      state_.when(b.eq(item, 0), [&] { assign(total, join(valuesOf(total), row)); });
    });
    return valuesOf(total);
  }

  void store(const Coordinates& position, const Values& partial) {
    SlotAccess target(b, *kernel_.layout.find(Role::PartialsOut));
    b.branch(
        b.ne(field(offsetof(Boxes, isLast), "is_last"), 0),
        [&] { return storeAccumulators(position, partial), Values(); },
        [&] { return target.store(target.index(position), partial), Values(); });
  }

  void storeAccumulators(const Coordinates& position, const Values& partial) {
    const Values cells = accumulators_.finish(partial);
    const Slot* vacancies = kernel_.layout.find(Role::Vacancies);
    unsigned first = 0;
    unsigned number = 0;
    for (const Slot& slot : kernel_.layout.slots) {
      if (slot.role != Role::Accumulator) continue;
      const unsigned end = first + slot.leaves.size();
      SlotAccess target(b, slot);
      target.store(target.index(position), llvm::ArrayRef(cells).slice(first, end - first));
      b.when(accumulators_.isVacant(partial, first, end), [&] {
        b.access(Op::Atomic, vacancies->buffer, 0U,
                 {b.constant(Scalar::U64, number), b.constant(Scalar::U32, 1)}, 1,
                 ir::AtomicKind::Or);
      });
      first = end;
      ++number;
    }
  }

  const Kernel& kernel_;
  ir::Builder& b;
  BodyLowering body_;
  State& state_;
  Accumulators accumulators_;
};

ir::Function lowerTermFold(const Kernel& kernel, llvm::function_ref<void(TermFold&)> action) {
  ir::Function function = kernel.emptyFunction();
  ir::Builder builder(kernel.context);
  function.body = builder.block([&] {
    TermFold fold(kernel, builder);
    action(fold);
    return Values();
  });
  return function;
}

}  // namespace

ir::Function lowerTerms(const Kernel& kernel, uint64_t elementCost) {
  return lowerTermFold(kernel, [&](TermFold& fold) { fold.alone(elementCost); });
}

ir::Function lowerGroupTerms(const Kernel& kernel, uint32_t groupSize, uint64_t elementCost) {
  ir::Function function =
      lowerTermFold(kernel, [&](TermFold& fold) { fold.together(groupSize, elementCost); });
  function.group = {groupSize, 1, 1};
  return function;
}

ir::Function lowerJoin(const Kernel& kernel) {
  return lowerTermFold(kernel, std::mem_fn(&TermFold::partials));
}

ir::Function lowerElement(const Kernel& kernel, unsigned axes) {
  return lowerTermFold(kernel, [&](TermFold& fold) { fold.oneElement(axes); });
}

bool takesElementsAsTerms(const Kernel& kernel) {
  bool result = false;
  lowerTermFold(kernel, [&](TermFold& fold) { result = fold.takesElementsAsTerms(); });
  return result;
}

}  // namespace brcc::lower
