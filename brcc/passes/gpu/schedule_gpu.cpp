// The GPU form: the work-item's global id gives the position. See Note [Forms] in brook/abi.h.
#include <llvm/ADT/STLExtras.h>

#include "ir/launch.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr uint32_t kPushGroupSize = 256;

bool isCursorUse(const Instruction* instruction) {
  return instruction->op == Op::Tally || instruction->op == Op::Reserve;
}

class GpuScheduler : public Rewriter {
public:
  GpuScheduler(Builder& builder, Function& function)
      : Rewriter(builder), function_(function), launch_(builder.context()) {}

  void schedule(bool hasFourthAxis) {
    const llvm::ArrayRef<Instruction*> all = function_.body.body;
    // The whole group takes part in a scan, so all up to the last one runs even past the end of a
    // row. That part only counts pushes, and has no effects.
    const size_t scanned = llvm::find_if(llvm::reverse(all), isCursorUse).base() - all.begin();
    const bool isExact = function_.isGrouped();
    if (scanned != 0) function_.group = {kPushGroupSize, 1, 1};

    const Value* outer = b.id(Op::GlobalId, 2);
    const Value* w = hasFourthAxis ? b.div(outer, launch_.size(2)) : b.constant(Scalar::U32, 0);
    offsets_ = {b.id(Op::GlobalId, 0), b.id(Op::GlobalId, 1),
                b.sub(outer, b.mul(w, launch_.size(2))), w};
    isInside_ =
        isExact ? b.boolean(true)
                : b.bitAnd(b.lt(offsets_[0], launch_.size(0)), b.lt(offsets_[1], launch_.size(1)));
    for (const Instruction* instruction : all.take_front(scanned)) visit(*instruction);
    b.when(isInside_, [&] {
      for (const Instruction* instruction : all.drop_front(scanned)) visit(*instruction);
    });
  }

private:
  void rewrite(const Instruction& instruction) override {
    const auto groupExtent = [&] {
      const unsigned axis = instruction.axis();
      return axis < function_.group.size() ? function_.group[axis] : 1;
    };
    switch (instruction.op) {
    case Op::Position: {
      const unsigned axis = instruction.axis();
      const bool mayOverrun = axis == 0 && !isInside_->isConstant() && function_.isGrouped();
      const Value* offset =
          mayOverrun ? b.min(offsets_[0], b.sub(launch_.size(0), 1)) : offsets_[axis];
      return bind(instruction.results, b.add(launch_.origin(axis), offset));
    }
    case Op::LocalId:
      return bind(instruction.results, b.rem(offsets_[instruction.axis()], groupExtent()));
    case Op::GroupId:
      return bind(instruction.results, b.div(offsets_[instruction.axis()], groupExtent()));
    case Op::Tally:
    case Op::Reserve: return useCursor(instruction);
    default: copy(instruction);
    }
  }

  /// The sum of the counts of this item and of those before it in the group.
  const Value* scan(const Value* count, const Value* item) {
    const Memory* sums =
        b.context().array(Memory::Kind::Shared, "sums", Scalar::U32, kPushGroupSize);
    return b.loop({count, b.constant(Scalar::U32, 1)}, [&](Values carried) {
      const Value* sum = carried[0];
      const Value* distance = carried[1];
      b.breakIf(b.le(kPushGroupSize, distance), sum);
      b.store(sums, item, sum);
      b.barrier();
      const Value* earlier = b.load(sums, b.sub(b.max(item, distance), distance));
      b.barrier();
      return Values{b.add(sum, b.select(b.le(distance, item), earlier, 0)),
                    b.add(distance, distance)};
    })[0];
  }

  void useCursor(const Instruction& instruction) {
    const auto wide = [&](const Value* value) { return b.convert(value, Scalar::U64); };
    const Value* groupsInRow = b.add(b.div(b.sub(launch_.size(0), 1), kPushGroupSize), 1);
    const Value* row =
        b.add(b.mul(wide(b.id(Op::GlobalId, 2)), wide(launch_.size(1))), wide(offsets_[1]));
    const Value* task =
        b.add(b.mul(row, wide(groupsInRow)), wide(b.div(offsets_[0], kPushGroupSize)));
    const Value* item = b.rem(offsets_[0], kPushGroupSize);
    const Value* count = b.select(isInside_, map(instruction.operands[0]), 0);
    const Value* sum = scan(count, item);
    if (instruction.op == Op::Reserve) {
      const Value* cursor = b.load(instruction.memory, instruction.fields, task)[0];
      return bind(instruction.results, b.add(cursor, wide(b.sub(sum, count))));
    }
    b.when(b.eq(item, kPushGroupSize - 1),
           [&] { b.store(instruction.memory, instruction.fields, task, wide(sum)); });
  }

  Function& function_;
  LaunchValues launch_;
  /// The position, less the origin.
  std::array<const Value*, brook::abi::kMaxRank> offsets_{};
  const Value* isInside_ = nullptr;
};

void schedule(Function& function, bool hasFourthAxis) {
  Builder builder(*function.context);
  function.body = builder.block(
      [&] { return GpuScheduler(builder, function).schedule(hasFourthAxis), Values(); });
}

}  // namespace

void scheduleForGpu(Function& function, const Target& /*target*/) { schedule(function, true); }

void scheduleLeanForGpu(Function& function, const Target& /*target*/) { schedule(function, false); }

}  // namespace brcc::passes
