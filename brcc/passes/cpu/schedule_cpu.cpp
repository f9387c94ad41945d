// The CPU forms: a call runs the units [begin, end). See Note [Forms] in brook/abi.h.
#include <llvm/ADT/STLExtras.h>

#include "ir/launch.h"
#include "ir/rewriter.h"
#include "passes/cpu/split_barriers.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kRank = brook::abi::kMaxRank;

class CpuScheduler : public Rewriter {
public:
  CpuScheduler(Builder& builder, const Function& function)
      : Rewriter(builder), function_(function), launch_(builder.context()) {}

  void schedule() {
    const Value* begin = b.pure(Op::Begin, Scalar::U64, {});
    const Value* units = b.constant(Scalar::U64, 1);
    for (unsigned axis = 0; axis < kRank; ++axis) {
      const bool isDivided = function_.isGrouped() && axis < function_.group.size();
      counts_.push_back(b.div(launch_.size(axis), isDivided ? function_.group[axis] : 1));
      units = b.mul(units, wide(counts_.back()));
    }
    const Value* end = b.min(b.pure(Op::End, Scalar::U64, {}), units);
    const auto task = [&] { return b.div(begin, launch_.grain()); };

    for (const Instruction* instruction : function_.body.body) {
      if (instruction->op == Op::Tally || instruction->op == Op::Reserve)
        openCursor(*instruction, task());
    }
    walkRows(begin, end);
    for (const Instruction* instruction : function_.body.body) {
      if (instruction->op != Op::Tally) continue;
      b.store(instruction->memory, instruction->fields, task(),
              wide(b.load(cursors_[instruction].pushes, zero())));
    }
  }

private:
  /// A task's pushes so far, and where the first of them goes.
  struct Cursor {
    const Memory* pushes;
    const Value* first;
  };

  const Value* wide(const Value* value) { return b.convert(value, Scalar::U64); }
  const Value* zero() { return b.constant(Scalar::U64, 0); }

  void openCursor(const Instruction& use, const Value* task) {
    Cursor& cursor = cursors_[&use];
    cursor.pushes = b.context().array(Memory::Kind::Shared, "pushes", Scalar::U32, 1);
    cursor.first = b.load(use.memory, use.fields, task)[0];
    b.store(cursor.pushes, zero(), b.constant(Scalar::U32, 0));
  }

  Values coordinatesOf(const Value* unit) {
    // Most calls start at the beginning, and the smallest of them would notice three divisions.
    return b.branch(
        b.eq(unit, 0), [&] { return Values(kRank, b.constant(Scalar::U32, 0)); },
        [&] {
          Values at;
          for (const Value* count : counts_) {
            at.push_back(
                b.convert(at.size() + 1 < kRank ? b.rem(unit, wide(count)) : unit, Scalar::U32));
            unit = b.div(unit, wide(count));
          }
          return at;
        });
  }

  void walkRows(const Value* begin, const Value* end) {
    Values start = coordinatesOf(begin);
    start.push_back(begin);
    b.loop(start, [&](Values at) {
      const Value* unit = at.pop_back_val();
      b.breakIf(b.le(end, unit), {});
      const Value* length =
          b.convert(b.min(wide(b.sub(counts_[0], at[0])), b.sub(end, unit)), Scalar::U32);
      runRow(at, length);

      at[0] = b.constant(Scalar::U32, 0);
      const Value* carry = b.boolean(true);
      for (unsigned axis = 1; axis < kRank; ++axis) {
        const Value* next = b.add(at[axis], b.convert(carry, Scalar::U32));
        carry = b.eq(next, counts_[axis]);
        at[axis] = b.select(carry, 0, next);
      }
      at.push_back(b.add(unit, wide(length)));
      return at;
    });
  }

  void runRow(Values at, const Value* length) {
    if (function_.isGrouped()) {
      return b.repeat(at[0], b.add(at[0], length), [&](const Value* x) {
        at[0] = x;
        runGroup(b, function_, at);
      });
    }
    for (unsigned axis = 0; axis < kRank; ++axis) at[axis] = b.add(launch_.origin(axis), at[axis]);
    b.sweep(at[0], length, [&](const Value* x) {
      position_ = at;
      position_[0] = x;
      inlineBlock(function_.body);
    });
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Position)
      return bind(instruction.results, position_[instruction.immediate]);
    if (!cursors_.contains(&instruction)) return copy(instruction);
    // Instances of a sweep reach an atomic in order, so the pushes come out in order.
    const Cursor cursor = cursors_[&instruction];
    const Value* before =
        b.access(Op::Atomic, cursor.pushes, 0U, {zero(), map(instruction.operands[0])}, 1,
                 static_cast<uint64_t>(AtomicKind::Add))[0];
    if (instruction.op == Op::Reserve) bind(instruction.results, b.add(cursor.first, wide(before)));
  }

  const Function& function_;
  LaunchValues launch_;
  /// The number of units along each axis.
  Values counts_;
  Values position_;
  llvm::DenseMap<const Instruction*, Cursor> cursors_;
};

}  // namespace

void scheduleForCpu(Function& function, const Target& /*target*/) {
  Builder builder(*function.context);
  function.body =
      builder.block([&] { return CpuScheduler(builder, function).schedule(), Values(); });
}

}  // namespace brcc::passes
