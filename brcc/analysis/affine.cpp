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

/// A longer stride would load too much that no lane wants.
constexpr int64_t kLongestStride = 4;
/// A shorter period leaves few vectors that do not wrap.
constexpr int64_t kShortestPeriod = 32;

bool isWideInteger(Scalar scalar) { return isInteger(scalar) && bitsOf(scalar) == 64; }

}  // namespace

Affine AffineAnalysis::position() {
  const Value* zero = b.constant(Scalar::I64, 0);
  return {zero, zero, b.constant(Scalar::I64, kSmall), b.boolean(true)};
}

const Value* AffineAnalysis::divideDown(const Value* number, int64_t divisor) {
  if (llvm::isPowerOf2_64(divisor)) return b.shr(number, llvm::Log2_64(divisor));
  return b.div(b.select(b.lt(number, 0), b.sub(number, divisor - 1), number), divisor);
}

void AffineAnalysis::requireAtLeast(Affine& fact, Operand least) {
  if (fact.stride > 0) {
    const Value* distance = b.add(b.sub(least, fact.offset), fact.stride - 1);
    fact.first = b.max(fact.first, divideDown(distance, fact.stride));
  } else {
    fact.last = b.min(fact.last, divideDown(b.sub(fact.offset, least), -fact.stride));
  }
}

void AffineAnalysis::requireAtMost(Affine& fact, Operand most) {
  if (fact.stride > 0) {
    fact.last = b.min(fact.last, divideDown(b.sub(most, fact.offset), fact.stride));
  } else {
    const Value* distance = b.add(b.sub(fact.offset, most), -fact.stride - 1);
    fact.first = b.max(fact.first, divideDown(distance, -fact.stride));
  }
}

/// A factor that is not a constant has to be 1. Says whether the stride is still short enough.
bool AffineAnalysis::scale(Affine& fact, const Value* factor) {
  if (!factor->isConstant()) {
    fact.holds = b.bitAnd(fact.holds, b.eq(factor, 1));
    fact.isGuess = true;
    return true;
  }
  const int64_t number = whole(fact, factor)->asSigned();
  if (number == 0 || number < -kLongestStride || number > kLongestStride) return false;
  fact.stride *= number;
  fact.offset = b.mul(fact.offset, number);
  return std::abs(fact.stride) <= kLongestStride;
}

/// A periodic stencil adds its offset, and perhaps the period once, to keep the sum from being
/// negative. This keeps the period in which most of a row of that length then lies.
void AffineAnalysis::takePeriod(Affine& fact, const Value* period) {
  const Value* start = b.select(b.le(period, b.mul(fact.offset, 2)), period, 0);
  fact.offset = b.sub(fact.offset, start);
  requireAtLeast(fact, 0);
  requireAtMost(fact, b.sub(period, 1));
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
    if (at == 0) {
      fact.offset = b.sub(fact.offset, whole(fact, uniform[1]));
    } else {
      fact.stride = -fact.stride;
      fact.offset = b.sub(whole(fact, uniform[0]), fact.offset);
    }
    break;
  case Op::Mul:
    if (!scale(fact, uniform[1 - at])) return std::nullopt;
    if (!uniform[1 - at]->isConstant()) return fact;
    break;
  case Op::Shl:
    if (at != 0 || !uniform[1]->isConstant() || uniform[1]->payload > kLongestStride ||
        !scale(fact, b.shl(1, uniform[1]))) {
      return std::nullopt;
    }
    break;
  case Op::Rem:
  case Op::And: {
    // A mask on the bare position mostly picks from a short table, over and over.
    const bool isMask = instruction.op == Op::And;
    if (isWideInteger(from) || (isMask ? fact.offset->isConstant(0) : at != 0)) return std::nullopt;
    const Value* period = b.add(whole(fact, uniform[1 - at]), isMask ? 1 : 0);
    if (isMask) require(b.eq(b.bitAnd(period, b.sub(period, 1)), 0));
    require(b.le(period->isConstant() ? kShortestPeriod : 1, period));
    takePeriod(fact, period);
    return fact;
  }
  case Op::MulAdd:
    if (at != 2) {
      if (!scale(fact, uniform[1 - at])) return std::nullopt;
      if (uniform[1 - at]->isConstant()) requireExactIn(fact, to);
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
  case Op::Wrap: require(b.bitAnd(b.eq(uniform[2], 1), b.eq(uniform[3], 0))); return fact;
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
