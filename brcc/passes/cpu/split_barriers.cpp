// Runs a work-group without a thread for each instance.
//
// The code between two barriers becomes one sweep over the group. Branches and loops that hold a
// barrier are uniform, so they stay outside the sweeps and run once. A value that one sweep leaves
// to a later one is spilled to an array with a cell for each instance.
#include "passes/cpu/split_barriers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include "analysis/dependence.h"
#include "ir/launch.h"
#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Lanes past the end of a row may load this many cells beyond it.
constexpr uint64_t kSpillPadding = brook::abi::kMaxLanes;
/// An index that is computed again, not spilled, is still known to be contiguous when it is used.
constexpr unsigned kMostRecomputedSteps = 8;

class Splitter : public Rewriter {
public:
  Splitter(Builder& builder, const Function& function, llvm::ArrayRef<const Value*> groupId)
      : Rewriter(builder),
        group_(function.group),
        groupId_(groupId),
        varying_(analysis::varyingInGroup(function)),
        hasBarriers_(llvm::any_of(function.body.body,
                                  [](auto* each) { return contains(*each, Op::Barrier); })) {}

  /// Splits a block outside the sweeps. Its yields go to `targets`: the varying ones through
  /// their spill arrays, and the uniform ones as the result.
  Values split(const Block& block, const Values& targets) {
    for (const Instruction* instruction : block.body) splitOne(*instruction);
    return handOver(block.yields, targets);
  }

  /// A lane past the end of the group gathers like any other, with an index that may have been
  /// clamped before it was spilled. So its cell must hold an index that is in range.
  void clearPadding() {
    if (group_[0] % brook::abi::kMaxLanes == 0) return;
    const Value* first = b.constant(Scalar::U64, groupSize());
    b.repeat(first, b.add(first, kSpillPadding), [&](const Value* cell) {
      for (const Memory* array : llvm::make_second_range(spills_))
        b.store(array, cell, b.constant(array->fields[0].scalar, 0));
    });
  }

private:
  class Sweep;

  uint64_t groupSize() const { return uint64_t{group_[0]} * group_[1] * group_[2]; }
  bool isOutside(const Value* value) const { return !value->definer || outside_.contains(value); }

  void splitOne(const Instruction& instruction) {
    if (instruction.op == Op::Barrier) return flush({}, {});
    if (instruction.op == Op::BreakIf) {
      const Values results =
          handOver(llvm::ArrayRef(instruction.operands).drop_front(), *loopResults_);
      return b.breakIf(uniform(instruction.operands[0]), results);
    }
    if (contains(instruction, Op::Barrier)) {
      return instruction.op == Op::If ? splitIf(instruction) : splitLoop(instruction);
    }
    if (isPure(instruction.op) && place(instruction)) return;
    pending_.push_back(&instruction);
  }

  /// Computes a pure instruction outside the sweeps, or notes that each can compute it when needed.
  bool place(const Instruction& instruction) {
    const Value* result = instruction.results[0];
    const bool isOwn = instruction.op == Op::Position || instruction.op == Op::LocalId;
    if (!isOwn && llvm::all_of(instruction.operands, [&](auto* each) { return isOutside(each); })) {
      visit(instruction);
      outside_.insert(result);
      return true;
    }
    unsigned steps = 1;
    for (const Value* operand : instruction.operands) {
      if (isOutside(operand)) continue;
      steps += recomputed_.contains(operand) ? recomputed_[operand] : kMostRecomputedSteps;
    }
    if (steps > kMostRecomputedSteps || instruction.op == Op::Math) return false;
    recomputed_[result] = steps;
    return true;
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::GroupId) return copy(instruction);
    bind(instruction.results, groupId_[instruction.axis()]);
  }

  Values uniformOf(const Values& values) const {
    return Values(
        llvm::make_filter_range(values, [&](auto* each) { return !varying_.holdsFor(each); }));
  }

  void define(const Values& old, const Values& fresh) {
    const Values uniform = uniformOf(old);
    bind(uniform, fresh);
    outside_.insert(uniform.begin(), uniform.end());
  }

  Values handOver(llvm::ArrayRef<const Value*> sources, const Values& targets) {
    Values from;
    Values to;
    for (const auto [source, target] : llvm::zip_equal(sources, targets)) {
      if (!varying_.holdsFor(target)) continue;
      from.push_back(source);
      to.push_back(target);
    }
    flush(from, to);
    Values results;
    for (const auto [source, target] : llvm::zip(sources, targets)) {
      if (!varying_.holdsFor(target)) results.push_back(uniform(source));
    }
    return results;
  }

  void splitIf(const Instruction& branch) {
    flush({}, {});
    const auto arm = [&](size_t i) { return split(branch.blocks[i], branch.results); };
    define(branch.results,
           b.branch(uniform(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); }));
  }

  void splitLoop(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    const Values initial = handOver(loop.operands, body.parameters);
    const Values* outer = std::exchange(loopResults_, &loop.results);
    define(loop.results, b.loop(initial, [&](const Values& parameters) {
      define(body.parameters, parameters);
      return split(body, body.parameters);
    }));
    loopResults_ = outer;
  }

  const Memory* spillOf(const Value* value) {
    const Memory*& array = spills_[value];
    if (!array) {
      array = b.context().array(Memory::Kind::Shared, "spill", inMemory(value->scalar()),
                                groupSize() + kSpillPadding);
    }
    return array;
  }

  /// An instance's array, as a column of one that the group shares.
  const Memory* sharedCopyOf(const Memory& array) {
    const Memory*& copy = sharedCopies_[&array];
    if (!copy) {
      copy = b.context().array(Memory::Kind::Shared, array.name, array.fields[0].scalar,
                               array.count * groupSize() + kSpillPadding);
    }
    return copy;
  }

  /// A uniform value outside the sweeps, where the first instance speaks for all.
  const Value* uniform(const Value* value);
  /// Sweeps over the pending instructions, and then copies `from` to the spill arrays of `to`.
  void flush(const Values& from, const Values& to);

  std::array<uint32_t, 3> group_;
  llvm::ArrayRef<const Value*> groupId_;
  analysis::Dependence varying_;
  bool hasBarriers_;
  std::vector<const Instruction*> pending_;
  llvm::DenseSet<const Value*> outside_;
  /// The number of operations that it takes to compute each again.
  llvm::DenseMap<const Value*, unsigned> recomputed_;
  llvm::MapVector<const Value*, const Memory*> spills_;
  llvm::DenseMap<const Memory*, const Memory*> sharedCopies_;
  const Values* loopResults_ = nullptr;
};

/// Rewrites instructions for one instance of the group.
class Splitter::Sweep : public Rewriter {
public:
  Sweep(Splitter& splitter, std::array<const Value*, 3> local)
      : Rewriter(splitter.b), splitter_(splitter), local_(local) {
    const auto& group = splitter.group_;
    const Value* row = b.mul(b.add(b.mul(local[2], group[1]), local[1]), group[0]);
    cell_ = b.add(b.convert(row, Scalar::U64), b.convert(local[0], Scalar::U64));
  }

  /// Makes a value from before this sweep usable in it.
  const Value* fetch(const Value* value) {
    if (map(value) != value) return map(value);
    if (splitter_.isOutside(value)) {
      bind(value, splitter_.map(value));
    } else if (splitter_.recomputed_.contains(value)) {
      for (const Value* operand : value->definer->operands) fetch(operand);
      visit(*value->definer);
    } else {
      const Value* cell = splitter_.varying_.holdsFor(value) ? cell_ : b.constant(Scalar::U64, 0);
      bind(value, b.convert(b.load(splitter_.spillOf(value), cell), value->scalar()));
    }
    return map(value);
  }

  void spill(const Value* value, const Value* target) {
    b.store(splitter_.spillOf(target), cell_, b.convert(value, inMemory(value->scalar())));
  }

  void run(const Instruction& instruction) {
    llvm::DenseSet<const Instruction*> inside;
    walk(instruction, [&](const Instruction& each) { inside.insert(&each); });
    forEachUse(instruction, [&](const Value* use) {
      if (!inside.contains(use->definer)) fetch(use);
    });
    visit(instruction);
    // Dead code removal drops the spills that nothing loads.
    for (const Value* result : instruction.results) spill(map(result), result);
  }

private:
  const Value* localId(unsigned axis) {
    return axis < local_.size() ? local_[axis] : b.constant(Scalar::U32, 0);
  }

  const Value* position(unsigned axis) {
    const Value* corner =
        b.mul(splitter_.groupId_[axis], axis < local_.size() ? splitter_.group_[axis] : 1);
    const Value* first = b.add(LaunchValues(b.context()).origin(axis), corner);
    return b.add(first, localId(axis));
  }

  void rewrite(const Instruction& instruction) override {
    switch (instruction.op) {
    case Op::GroupId: return bind(instruction.results, splitter_.groupId_[instruction.axis()]);
    case Op::LocalId: return bind(instruction.results, localId(instruction.axis()));
    case Op::Position: return bind(instruction.results, position(instruction.axis()));
    default: break;
    }
    const Memory* memory = instruction.memory;
    if (!memory || memory->kind != Memory::Kind::Private || !splitter_.hasBarriers_)
      return copy(instruction);
    Values operands = mapAll(instruction.operands);
    operands[0] = b.add(b.mul(operands[0], splitter_.groupSize()), cell_);
    bind(instruction.results, b.access(instruction.op, splitter_.sharedCopyOf(*memory),
                                       instruction.fields, operands, instruction.results.size()));
  }

  Splitter& splitter_;
  std::array<const Value*, 3> local_;
  const Value* cell_;
};

const Value* Splitter::uniform(const Value* value) {
  const Value* zero = b.constant(Scalar::U32, 0);
  return Sweep(*this, {zero, zero, zero}).fetch(value);
}

void Splitter::flush(const Values& from, const Values& to) {
  if (pending_.empty() && from.empty()) return;
  const auto extent = [&](size_t axis) { return b.constant(Scalar::U32, group_[axis]); };
  const Value* zero = b.constant(Scalar::U32, 0);
  b.repeat(zero, extent(2), [&](const Value* z) {
    b.repeat(zero, extent(1), [&](const Value* y) {
      b.sweep(zero, extent(0), [&](const Value* x) {
        Sweep sweep(*this, {x, y, z});
        for (const Instruction* instruction : pending_) sweep.run(*instruction);
        Values values;
        for (const Value* source : from) values.push_back(sweep.fetch(source));
        for (const auto [value, target] : llvm::zip(values, to)) sweep.spill(value, target);
      });
    });
  });
  pending_.clear();
}

}  // namespace

void runGroup(Builder& builder, const Function& function, llvm::ArrayRef<const Value*> groupId) {
  // The spills are known only once the body is built, and their padding is cleared before it runs.
  Splitter splitter(builder, function, groupId);
  Block body = builder.block([&] { return splitter.split(function.body, {}); });
  splitter.clearPadding();
  builder.branch(builder.boolean(true), std::move(body), Block());
}

}  // namespace brcc::passes
