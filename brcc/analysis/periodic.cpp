#include "analysis/periodic.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace brcc::analysis {

using namespace ir;

std::optional<Periodic> Periodic::match(const Instruction& instruction, uint64_t step,
                                        IsValue isPosition, IsValue isInvariant) {
  if (instruction.op != Op::And && instruction.op != Op::Rem) return std::nullopt;
  const Value* sum = instruction.operands[0];
  const Value* constant = instruction.operands[1];
  if (!sum->isVector() || !isInteger(sum->scalar()) || bitsOf(sum->scalar()) != 32 ||
      !constant->isConstant()) {
    return std::nullopt;
  }
  Periodic found;
  found.mask_ = instruction.op == Op::And ? constant->payload : constant->payload - 1;
  found.isSignedRemainder_ = instruction.op == Op::Rem && isSigned(sum->scalar());
  const bool divides =
      found.mask_ < step && (instruction.op == Op::And || llvm::isPowerOf2_64(constant->payload));
  if (!divides || !found.trace(sum, isPosition, isInvariant) || !found.position_)
    return std::nullopt;
  return found;
}

bool Periodic::trace(const Value* value, IsValue isPosition, IsValue isInvariant) {
  constexpr size_t kMostSteps = 16;
  if (isPosition(value)) return std::exchange(position_, value) == nullptr;
  if (isInvariant(value)) return true;
  if (value->kind != Value::Kind::Result || ++visits_ > kMostSteps) return false;
  const Instruction& step = *value->definer;
  const bool adds =
      llvm::is_contained({Op::Add, Op::Sub, Op::Convert, Op::Splat, Op::LaneIndex}, step.op);
  if (!adds || !isInteger(value->scalar()) || bitsOf(value->scalar()) < 32) return false;
  for (const auto [i, operand] : llvm::enumerate(step.operands)) {
    const Value* before = position_;
    if (!isInteger(operand->scalar()) || !trace(operand, isPosition, isInvariant)) return false;
    if (step.op == Op::Sub && i == 1 && position_ != before) return false;
  }
  steps_.push_back(&step);
  return true;
}

const Value* Periodic::sumAt(Builder& b, const Value* position, Map map) const {
  llvm::SmallDenseMap<const Value*, const Value*> made{{position_, position}};
  for (const Instruction* step : steps_) {
    const Values operands(llvm::map_range(step->operands, [&](const Value* each) {
      return made.contains(each) ? made[each] : map(each);
    }));
    const Type type = step->results[0]->type;
    const Value* result = step->op == Op::LaneIndex ? b.laneIndex(type.lanes)
                          : step->op == Op::Splat   ? b.splat(operands[0], type.lanes)
                                                    : b.pure(step->op, type.scalar, operands);
    made[step->results[0]] = result;
  }
  return made[steps_.back()->results[0]];
}

const Value* Periodic::repeats(Builder& b, const Value* first, const Value* last, Map map) const {
  if (!isSignedRemainder_) return b.boolean(true);
  const Value* least = sumAt(b, first, map);
  // A row has fewer than 2^32 elements, so a sum that wraps on the way ends below its start.
  return b.unary(Op::All, b.bitAnd(b.le(0, least), b.le(least, sumAt(b, last, map))));
}

const Value* Periodic::at(Builder& b, const Value* position, Map map) const {
  return b.bitAnd(sumAt(b, position, map), mask_);
}

}  // namespace brcc::analysis
