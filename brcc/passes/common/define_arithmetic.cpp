// After this pass no integer is divided by 0 or by -1, and no float is converted to an integer that
// cannot hold it. OpenCL C takes shift counts modulo the width by itself, and the printer does
// signed arithmetic in unsigned types.
#include <llvm/Support/MathExtras.h>

#include <cmath>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// The greatest number of that type below `bound`.
double below(double bound, Scalar scalar) {
  return scalar == Scalar::F32 ? std::nextafter(static_cast<float>(bound), 0.0F)
                               : std::nextafter(bound, 0.0);
}

class ArithmeticDefiner : public Rewriter {
public:
  ArithmeticDefiner(Builder& builder, bool dividesInDoubles)
      : Rewriter(builder), dividesInDoubles_(dividesInDoubles) {}

private:
  void rewrite(const Instruction& instruction) override {
    if (!isPure(instruction.op) || instruction.operands.empty()) return copy(instruction);
    const Value* x = map(instruction.operands[0]);
    const Scalar to = instruction.results[0]->scalar();
    if ((instruction.op == Op::Div || instruction.op == Op::Rem) && isInteger(to)) {
      bind(instruction.results, divide(instruction.op, x, map(instruction.operands[1])));
    } else if (instruction.op == Op::Convert && isFloat(x->scalar()) && isInteger(to)) {
      bind(instruction.results, saturate(x, to));
    } else if (instruction.op == Op::Coordinate) {
      // The greatest number below a half carries every half over, and changes no whole number.
      bind(instruction.results, truncateClamped(b.add(x, below(0.5, x->scalar())), to));
    } else {
      copy(instruction);
    }
  }

  const Value* divide(Op op, const Value* x, const Value* y) {
    const Scalar scalar = x->scalar();
    if (const Instruction* uniform = y->resultOf(Op::Splat)) y = uniform->operands[0];
    const Value* isZero = b.eq(y, 0);
    const Value* isMinusOne = isSigned(scalar) ? b.eq(y, -1) : b.boolean(false);
    const Value* divisor = b.select(b.bitOr(isZero, isMinusOne), 1, y);
    const Value* result = nullptr;
    // No CPU divides vectors of integers, but a quotient of doubles has the same whole part.
    if (x->isVector() && !y->isConstant() && bitsOf(scalar) == 32 && dividesInDoubles_) {
      result = b.pure(Op::ConvertInRange, scalar, divideAsDoubles(x, divisor));
      if (op == Op::Rem) result = b.sub(x, b.mul(result, divisor));
    } else {
      result = b.binary(op, x, divisor);
    }
    if (op == Op::Rem) return result;
    return b.select(isZero, 0, b.select(isMinusOne, b.unary(Op::Neg, x), result));
  }

  const Value* divideAsDoubles(const Value* x, const Value* y) {
    x = b.convert(x, Scalar::F64);
    y = b.convert(y, Scalar::F64);
    // This lifts an exact quotient above the rounding errors, and no other to the next whole
    // number.
    constexpr double kJustOverOne = 1 + 0x1p-40;
    return y->isVector() ? b.div(x, y) : b.mul(x, b.div(kJustOverOne, y));
  }

  static double endOf(Scalar integer) {
    return std::ldexp(1.0, static_cast<int>(bitsOf(integer) - isSigned(integer)));
  }

  /// NaN gives the least value, and what is too great gives nearly the greatest.
  const Value* truncateClamped(const Value* x, Scalar to) {
    const double least = isSigned(to) ? -endOf(to) : 0;
    const double most = below(endOf(to), x->scalar());
    x = b.select(b.lt(least, x), x, least);
    return b.pure(Op::ConvertInRange, to, b.select(b.lt(x, most), x, most));
  }

  const Value* saturate(const Value* x, Scalar to) {
    const uint64_t greatest = llvm::maxUIntN(bitsOf(to) - isSigned(to));
    const Value* number = isSigned(to) ? b.select(b.eq(x, x), x, 0) : x;
    return b.select(b.le(endOf(to), x), greatest, truncateClamped(number, to));
  }

  bool dividesInDoubles_;
};

}  // namespace

void defineArithmetic(Function& function, const Target& target) {
  Builder builder(*function.context);
  ArithmeticDefiner(builder, target.hasDoubles && !target.fastMath).run(function);
}

}  // namespace brcc::passes
