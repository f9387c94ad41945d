#include "analysis/affine.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace brcc::analysis {
namespace {

using namespace ir;

/// Every whole number up to this is a float.
constexpr int64_t kExactFloats = 1 << 24;
/// No sum of a few numbers below this overflows an i64.
constexpr int64_t kSmall = int64_t{1} << 56;

bool isWideInteger(Scalar scalar) { return isInteger(scalar) && bitsOf(scalar) == 64; }

}  // namespace

Affine AffineAnalysis::position() {
  const Value* zero = b.constant(Scalar::I64, 0);
  return {zero, zero, b.constant(Scalar::I64, kSmall), b.boolean(true)};
}

void AffineAnalysis::requireAtLeast(Affine& fact, Operand least) {
  fact.first = b.max(fact.first, b.sub(least, fact.offset));
}

void AffineAnalysis::requireAtMost(Affine& fact, Operand most) {
  fact.last = b.min(fact.last, b.sub(most, fact.offset));
}

void AffineAnalysis::requireSmall(Affine& fact, const Value* number) {
  const Value* shifted = b.convert(b.add(number, kSmall), Scalar::U64);
  fact.holds = b.bitAnd(fact.holds, b.le(shifted, 2 * kSmall));
}

/// Keeps the positions at which the value neither wraps nor rounds in that type.
void AffineAnalysis::requireExactIn(Affine& fact, Scalar scalar) {
  if (isWideInteger(scalar)) return;
  const unsigned bits = bitsOf(scalar);
  requireAtLeast(fact, isFloat(scalar)    ? -kExactFloats
                       : isSigned(scalar) ? llvm::minIntN(bits)
                                          : 0);
  requireAtMost(fact, isFloat(scalar) ? kExactFloats : llvm::maxIntN(bits + !isSigned(scalar)));
}

/// Before a 64-bit integer is compared or narrowed, congruence has to become equality.
void AffineAnalysis::makeExact(Affine& fact, Scalar scalar) {
  if (!isWideInteger(scalar)) return;
  requireSmall(fact, fact.offset);
  if (!isSigned(scalar)) requireAtLeast(fact, 0);
}

/// A uniform number as an i64. For a float, the fact then holds only if it is a small whole one.
const Value* AffineAnalysis::whole(Affine& fact, const Value* uniform) {
  if (!isFloat(uniform->scalar())) return b.convert(uniform, Scalar::I64);
  const Value* raised = b.select(b.lt(-kExactFloats, uniform), uniform, -kExactFloats);
  const Value* limited = b.select(b.lt(raised, kExactFloats), raised, kExactFloats);
  const Value* number = b.pure(Op::ConvertInRange, Scalar::I64, limited);
  fact.holds = b.bitAnd(fact.holds, b.eq(b.convert(number, uniform->scalar()), uniform));
  return number;
}

std::optional<Affine> AffineAnalysis::derive(const Instruction& instruction, Affine fact,
                                             llvm::ArrayRef<const Value*> uniform) {
  const size_t at = llvm::find(uniform, nullptr) - uniform.begin();
  const Scalar from = instruction.operands[at]->scalar();
  const Scalar to = instruction.results[0]->scalar();
  const auto require = [&](const Value* condition) {
    fact.holds = b.bitAnd(fact.holds, condition);
  };
  switch (instruction.op) {
  case Op::Add: fact.offset = b.add(fact.offset, whole(fact, uniform[1 - at])); break;
  case Op::Sub:
    if (at != 0) return std::nullopt;
    fact.offset = b.sub(fact.offset, whole(fact, uniform[1]));
    break;
  case Op::Mul: require(b.eq(uniform[1 - at], 1)); return fact;
  case Op::MulAdd:
    if (at != 2) {
      require(b.eq(uniform[1 - at], 1));
      fact.offset = b.add(fact.offset, whole(fact, uniform[2]));
    } else {
      // The product must be exact too, since the operation may or may not round it.
      const Value* factor = whole(fact, uniform[0]);
      const Value* product = b.mul(factor, whole(fact, uniform[1]));
      require(b.bitAnd(b.le(-kExactFloats, product), b.le(product, kExactFloats)));
      fact.offset = b.add(fact.offset, product);
    }
    break;
  case Op::Min:
  case Op::Max: {
    makeExact(fact, from);
    const Value* bound = whole(fact, uniform[1 - at]);
    if (isWideInteger(from)) requireSmall(fact, bound);
    if (from == Scalar::U64) require(b.le(0, bound));
    instruction.op == Op::Min ? requireAtMost(fact, bound) : requireAtLeast(fact, bound);
    return fact;
  }
  case Op::Resize: require(b.eq(uniform[1], uniform[2])); return fact;
  case Op::Floor:
  case Op::Ceil:
  case Op::Trunc: return fact;
  case Op::Convert:
  case Op::Coordinate:
    if (!isWideInteger(to)) makeExact(fact, from);
    if (isFloat(from) && to == Scalar::U64) requireAtLeast(fact, 0);
    break;
  default: return std::nullopt;
  }
  requireExactIn(fact, to);
  return fact;
}

const Value* AffineAnalysis::covers(const Affine& fact, const Value* x, unsigned lanes) {
  const Value* inside = fact.holds;
  if (!fact.first->isConstant(0)) inside = b.bitAnd(inside, b.le(fact.first, x));
  if (!fact.last->isConstant(kSmall))
    inside = b.bitAnd(inside, b.le(x, b.sub(fact.last, lanes - 1)));
  return inside;
}

}  // namespace brcc::analysis
