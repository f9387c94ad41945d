// The entry points of an operator. Its body is one step: it joins an accumulator with the element
// after it.
#include <llvm/ADT/STLExtras.h>

#include "ir/launch.h"
#include "lower/body.h"
#include "lower/entries.h"
#include "lower/group_tree.h"

namespace brcc::lower {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;
using sema::Role;

/// A wider element has joins enough to overlap, and too few registers for more.
constexpr size_t kMostLeavesInFours = 2;

class Fold {
public:
  Fold(const Kernel& kernel, ir::Builder& builder)
      : kernel_(kernel),
        b(builder),
        body_(builder, kernel),
        launch_(kernel.context),
        input_(builder, *kernel.layout.find(Role::Input)),
        target_(builder, *kernel.layout.find(Role::Accumulator)),
        scalars_(valueScalars(*kernel.layout.find(Role::Accumulator)->type)) {
    b.setLocation(kernel.function.location);
    // What a step reports belongs to no element.
    row_ = body_.position();
    body_.state().setPosition({zero(), zero(), zero(), zero()});
  }

  /// An instance folds each run of its position from left to right, and then the runs.
  void alone() {
    const Value* x = b.id(Op::Position, 0);
    const Value* inside = b.min(x, b.sub(launch_.size(0), 1));
    const Value* pitch = launch_.foldPitch();
    const Value* step = launch_.foldStep();
    const Value* count = launch_.foldCount();
    const auto pair = [&](const Value* first) {
      const Values earlier = input_.load(first);
      return join(earlier, input_.load(b.add(first, step)));
    };
    // Lanes that are a known distance apart get wide loads.
    const auto apart = [&] {
      const Value* isHalving = b.bitAnd(b.eq(pitch, 2), b.eq(count, 2));
      return b.branch(
          scalars_.size() <= kMostLeavesInFours ? isHalving : b.boolean(false),
          [&] { return foldRows(startOf(inside, 2), pair); },
          [&] { return foldRows(startOf(inside), [&](auto* first) { return foldRow(first); }); },
          ir::Hint::Shortcut);
    };
    const auto sideBySide = [&] {
      return foldRun(startOf(b.min(x, lastReadable()), 1), step, count);
    };
    const Value* isSideBySide = b.bitAnd(b.eq(pitch, 1), b.eq(launch_.foldRows(), 1));
    store(x, b.branch(isSideBySide, sideBySide, apart, ir::Hint::Shortcut));
  }

  /// A work-group shares the run. Each item folds a part of it, and a tree joins the parts.
  void together(uint32_t groupSize) {
    const Value* x = b.id(Op::GroupId, 0);
    const Value* item = b.id(Op::LocalId, 0);
    const auto step = [&](const Values& x, const Values& y) { return join(x, y); };
    const auto mayReorder = [&] {
      const auto muted = body_.observer().mute();
      return commutes(b, scalars_, step);
    };
    const auto [part, parts] = mayReorder() ? foldInterleaved(startOf(x), item, groupSize)
                                            : foldConsecutive(startOf(x), item, groupSize);
    const Values whole = joinGroup(b, part, parts, groupSize, step);
    b.when(b.eq(item, 0), [&] { store(x, whole); });
  }

  /// Joins two unknown values of the accumulator's type, whose leaves it adds to `parameters`.
  Values step(Values& parameters) {
    const Values earlier = unknownValues(b, scalars_);
    Values later = unknownValues(b, scalars_);
    parameters = earlier;
    parameters.append(later);
    const std::vector<Scalar> wanted = valueScalars(*kernel_.layout.find(Role::Input)->type);
    for (auto [value, scalar] : llvm::zip_equal(later, wanted)) value = b.convert(value, scalar);
    return join(earlier, later);
  }

private:
  /// What an item has folded, and how many items have folded anything.
  struct Parts {
    Values own;
    const Value* count;
  };

  const Value* wide(const Value* value) { return b.convert(value, Scalar::U64); }

  const Value* zero() { return b.constant(Scalar::U32, 0); }

  const Value* startOf(const Value* x) { return startOf(x, launch_.foldPitch()); }
  const Value* startOf(const Value* x, ir::Operand pitch) {
    Coordinates at = row_;
    at[0] = zero();
    return b.add(input_.index(at), b.mul(wide(x), pitch));
  }

  /// In a group's run. It clamps, since a lane that has nothing to fold loads all the same.
  Values elementOf(const Value* start, const Value* k) {
    return input_.load(b.add(start, wide(b.min(k, b.sub(launch_.foldCount(), 1)))));
  }

  void store(const Value* x, const Values& values) {
    Coordinates at = row_;
    at[0] = x;
    target_.store(target_.index(at), values);
  }

  Values join(const Values& earlier, const Values& later) {
    State& state = body_.state();
    const size_t registers = state.registerCount();
    std::vector<Binding> bindings;
    Place accumulator;
    for (const Slot& slot : kernel_.layout.slots) {
      if (!slot.variable) continue;
      Binding& binding = bindings.emplace_back(Binding{{}, &slot});
      if (slot.role == Role::Gather) continue;
      const Values values = slot.role == Role::Constant ? SlotAccess(b, slot).constant()
                            : slot.role == Role::Input  ? later
                                                        : earlier;
      binding.place = state.temporary(*slot.type, slot.name, values);
      if (slot.role == Role::Accumulator) accumulator = binding.place;
    }
    body_.run(kernel_.function, bindings);
    body_.reporter().finishRun();
    Values joined = state.read(accumulator);
    state.dropRegisters(registers);
    return joined;
  }

  Values joinIf(const Value* condition, const Values& earlier, ir::Builder::Body later) {
    return b.branch(condition, [&] { return join(earlier, later()); }, [&] { return earlier; });
  }

  Values repeat(const Values& seed, const Value* first, const Value* end,
                llvm::function_ref<Values(const Values&, const Value*)> turn) {
    return b.loop(followedBy(seed, first), [&](Values carried) {
      const Value* k = carried.pop_back_val();
      b.breakIf(b.le(end, k), carried);
      carried = turn(carried, k);
      return followedBy(carried, b.add(k, 1));
    });
  }

  /// Joins `seed` with next(k) for each k in [first, end).
  Values foldRange(const Values& seed, const Value* first, const Value* end,
                   llvm::function_ref<Values(const Value*)> next) {
    return repeat(seed, first, end,
                  [&](const Values& carried, const Value* k) { return join(carried, next(k)); });
  }

  /// Stands for the result before element 0.
  Values nothing() {
    return Values(llvm::map_range(scalars_, [&](Scalar each) { return b.constant(each, 0); }));
  }

  Values joinUnlessFirst(const Value* k, const Values& earlier, const Values& later) {
    return b.branch(b.eq(k, 0), [&] { return later; }, [&] { return join(earlier, later); });
  }

  /// As foldRange, but element 0 takes the place of the seed, so that `next` is built only once.
  Values foldFrom(const Values& seed, const Value* first, const Value* end,
                  llvm::function_ref<Values(const Value*)> next) {
    return repeat(seed, first, end, [&](const Values& carried, const Value* k) {
      return joinUnlessFirst(k, carried, next(k));
    });
  }

  /// How far lanes may load along x, at a pitch of 1. Short rows that follow each other, and are
  /// followed by another run, let lanes that have no position load widely with the rest.
  const Value* lastReadable() {
    constexpr unsigned kFurtherLanes = brook::abi::kMaxLanes - 1;
    const Value* width = launch_.size(0);
    const Value* length = b.mul(wide(width), wide(launch_.foldCount()));
    Coordinates first{zero(), zero(), zero(), zero()};
    Coordinates second = first;
    second[1] = b.constant(Scalar::U32, 1);
    const Value* runsOn = b.bitAnd(b.eq(launch_.foldStep(), wide(width)),
                                   b.eq(b.sub(input_.index(second), input_.index(first)), length));
    const Value* hasRoom =
        b.bitAnd(b.le(kFurtherLanes, length), b.lt(b.add(row_[1], 1), launch_.size(1)));
    return b.add(b.sub(width, 1),
                 b.select(b.bitAnd(runsOn, hasRoom), b.constant(Scalar::U32, kFurtherLanes), 0));
  }

  Values foldRows(const Value* start, llvm::function_ref<Values(const Value*)> foldAt) {
    return foldFrom(nothing(), zero(), launch_.foldRows(), [&](const Value* row) {
      return foldAt(b.add(start, b.mul(wide(row), launch_.foldRowStep())));
    });
  }

  /// Where it can, each lane loads four neighbours at once. See passes/cpu/merge_columns.cpp.
  Values foldRow(const Value* first) {
    const Value* step = launch_.foldStep();
    const Value* count = launch_.foldCount();
    Values begun = b.branch(
        scalars_.size() == 1 ? b.eq(step, 1) : b.boolean(false),
        [&] { return followedBy(foldNeighbours(first), b.bitAnd(count, -4)); },
        [&] { return followedBy(nothing(), zero()); }, ir::Hint::Shortcut);
    const Value* done = begun.pop_back_val();
    return foldFrom(begun, done, count, [&](const Value* k) {
      return input_.load(b.add(first, b.mul(wide(k), step)));
    });
  }

  static Values followedBy(Values values, const Value* last) {
    values.push_back(last);
    return values;
  }

  /// Folds a run of consecutive elements from left to right, as far as it has whole fours.
  Values foldNeighbours(const Value* first) {
    const Value* fours = b.shr(launch_.foldCount(), 2);
    return repeat(nothing(), zero(), fours, [&](const Values& carried, const Value* k) {
      std::array<Values, 4> four;
      for (auto [i, element] : llvm::enumerate(four))
        element = input_.load(b.add(first, b.add(b.mul(wide(k), 4), i)));
      Values folded = joinUnlessFirst(k, carried, four[0]);
      for (const Values& element : llvm::drop_begin(four)) folded = join(folded, element);
      return folded;
    });
  }

  Values foldRun(const Value* first, const Value* step, const Value* count) {
    return foldRange(input_.load(first), b.constant(Scalar::U32, 1), count, [&](const Value* k) {
      return input_.load(b.add(first, b.mul(wide(k), step)));
    });
  }

  /// As foldRun, but four elements are joined with each other first. Their loads can then overlap,
  /// and only one join in four waits for the accumulator.
  Values foldInFours(const Value* first, const Value* step, const Value* count) {
    const auto element = [&](const Value* k) {
      return input_.load(b.add(first, b.mul(wide(k), step)));
    };
    const auto pair = [&](const Value* k) {
      const Values earlier = element(k);
      return join(earlier, element(b.add(k, 1)));
    };
    const auto four = [&](const Value* index) {
      const Value* k = b.add(b.mul(index, 4), 1);
      const Values earlier = pair(k);
      return join(earlier, pair(b.add(k, 2)));
    };
    const Value* fours = b.div(b.sub(count, 1), 4);
    const Values most = foldRange(input_.load(first), b.constant(Scalar::U32, 0), fours, four);
    return foldRange(most, b.add(b.mul(fours, 4), 1), count, element);
  }

  /// Item i takes the elements i, i + groupSize and so on, so that neighbours load neighbours.
  Parts foldInterleaved(const Value* start, const Value* item, uint32_t groupSize) {
    const Value* count = launch_.foldCount();
    const Value* rows = b.max(b.div(count, groupSize), 1);
    const Value* first = b.add(start, wide(b.min(item, b.sub(count, 1))));
    const Value* stride = b.constant(Scalar::U64, groupSize);
    const Values own = scalars_.size() <= kMostLeavesInFours ? foldInFours(first, stride, rows)
                                                             : foldRun(first, stride, rows);
    const Value* last = b.add(b.mul(rows, groupSize), item);
    return {joinIf(b.lt(last, count), own, [&] { return elementOf(start, last); }),
            b.min(count, groupSize)};
  }

  /// Each item takes one stretch of the run, which keeps the order.
  Parts foldConsecutive(const Value* start, const Value* item, uint32_t groupSize) {
    const Value* count = launch_.foldCount();
    const auto divideUp = [&](ir::Operand by) { return b.add(b.div(b.sub(count, 1), by), 1); };
    const Value* length = divideUp(groupSize);
    const Value* first = b.mul(item, length);
    return {foldRange(elementOf(start, first), b.add(first, 1), b.min(b.add(first, length), count),
                      [&](const Value* k) { return elementOf(start, k); }),
            divideUp(length)};
  }

  const Kernel& kernel_;
  ir::Builder& b;
  BodyLowering body_;
  ir::LaunchValues launch_;
  SlotAccess input_;
  SlotAccess target_;
  std::vector<Scalar> scalars_;
  /// The position of the instance.
  Coordinates row_;
};

}  // namespace

ir::Function lowerFold(const Kernel& kernel) {
  ir::Function function = kernel.emptyFunction();
  ir::Builder builder(kernel.context);
  function.body = builder.block([&] { return Fold(kernel, builder).alone(), Values(); });
  return function;
}

ir::Function lowerGroupFold(const Kernel& kernel, uint32_t groupSize) {
  ir::Function function = kernel.emptyFunction();
  function.group = {groupSize, 1, 1};
  ir::Builder builder(kernel.context);
  function.body =
      builder.block([&] { return Fold(kernel, builder).together(groupSize), Values(); });
  return function;
}

ir::Block lowerStep(const Kernel& kernel) {
  ir::Builder builder(kernel.context);
  Values parameters;
  ir::Block step = builder.block([&] { return Fold(kernel, builder).step(parameters); });
  step.parameters = std::move(parameters);
  return step;
}

}  // namespace brcc::lower
