// A call to a math library spills every vector register, which costs more than exp, log, sin or
// cos themselves. So these, and the fmod that old programs use for indices, become arithmetic.
//
// The polynomials interpolate at Chebyshev nodes, and their error is under 0.3 units in the last
// place. test/programs/math_accuracy.br holds the results to OpenCL's bounds.
#include <cmath>
#include <numbers>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;
using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

constexpr int kFractionBits = 23;
constexpr int kBias = 127;
/// ln 2 in two parts. The first is short enough that its product with an exponent is exact.
// NOLINTNEXTLINE(modernize-use-std-numbers): only its first bits.
constexpr double kLn2High = 0.693359375;
constexpr double kLn2Low = ln2 - kLn2High;

/// (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2, highest power first.
constexpr double kExpTerms[] = {0.00139261761, 0.00836317307, 0.0416665547, 0.16666577, 0.5};
/// (log(1 + f) - f) / f^2 for 1 + f in [sqrt(1/2), sqrt(2)].
constexpr double kLogTerms[] = {-0.0767364148, 0.127226728,  -0.131275557,
                                0.14204856,    -0.166266456, 0.200012345,
                                -0.250007812,  0.3333333,    -0.499999976};

/// (sin(r) - r) / r^3 and (cos(r) - 1) / r^2, in r^2, for |r| <= pi / 4.
constexpr double kSinTerms[] = {-0.000195868828, 0.0083327436, -0.166666646};
constexpr double kCosTerms[] = {2.44624445e-05, -0.00138875788, 0.0416666505, -0.5};
/// pi / 2 as a sum. The products of all but the last part with a whole number of 12 bits are exact.
constexpr double kHalfPiParts[] = {0x1.922p+0, -0x1.2aep-18, -0x1.deap-31, 0x1.184p-44,
                                   0x1.a62634p-58};
constexpr double kLargestReducedAngle = 4096;

class MathInliner : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::Math || instruction.results[0]->scalar() != Scalar::F32) {
      return copy(instruction);
    }
    const Value* x = map(instruction.operands[0]);
    switch (instruction.mathFunction()) {
    case MathFunction::Exp: return bind(instruction.results, exp(x));
    case MathFunction::Exp2: return bind(instruction.results, exp2(x));
    case MathFunction::Log: return bind(instruction.results, log(x, 1));
    case MathFunction::Log2: return bind(instruction.results, log(x, log2e));
    case MathFunction::Log10: return bind(instruction.results, log(x, log10e));
    case MathFunction::Sin: return bind(instruction.results, wave(MathFunction::Sin, x));
    case MathFunction::Cos: return bind(instruction.results, wave(MathFunction::Cos, x));
    case MathFunction::Fmod:
      return bind(instruction.results, fmod(x, map(instruction.operands[1])));
    default: copy(instruction);
    }
  }

  const Value* polynomial(const Value* x, llvm::ArrayRef<double> terms) {
    const Value* sum = b.constant(Scalar::F32, terms.front());
    for (const double term : terms.drop_front()) sum = b.mulAdd(sum, x, term);
    return sum;
  }

  /// x + x^2 * p(x).
  const Value* series(const Value* x, llvm::ArrayRef<double> terms) {
    return b.mulAdd(polynomial(x, terms), b.mul(x, x), x);
  }

  /// sin or cos, from the angle's distance to the nearest quarter turn.
  const Value* wave(MathFunction function, const Value* x) {
    const Value* angle = b.unary(Op::Abs, x);
    const Value* isSmall = b.lt(angle, kLargestReducedAngle);
    const Value* quarters =
        b.unary(Op::Floor, b.mulAdd(b.select(isSmall, angle, 0), 2 / std::numbers::pi, 0.5));
    const Value* r = angle;
    for (const double part : kHalfPiParts) r = b.mulAdd(quarters, -part, r);
    const Value* square = b.mul(r, r);
    const Value* sine = b.mulAdd(polynomial(square, kSinTerms), b.mul(square, r), r);
    const Value* cosine = b.mulAdd(polynomial(square, kCosTerms), square, 1);

    const bool isSine = function == MathFunction::Sin;
    const Value* quadrant =
        b.add(b.pure(Op::ConvertInRange, Scalar::I32, quarters), isSine ? 0 : 1);
    const Value* size = b.select(b.eq(b.bitAnd(quadrant, 1), 0), sine, cosine);
    const Value* sign = b.shl(quadrant, 30);
    if (isSine) sign = b.binary(Op::Xor, sign, b.bitcast(x, Scalar::I32));
    const Value* usual = b.bitcast(
        b.binary(Op::Xor, b.bitcast(size, Scalar::I32), b.bitAnd(sign, INT32_MIN)), Scalar::F32);
    return b.branch(
        isSmall, [&] { return Values{usual}; }, [&] { return Values{b.math(function, x)}; },
        Hint::Likely)[0];
  }

  /// Unlike min and max, these keep a NaN.
  const Value* limit(const Value* x, double least, double most) {
    x = b.select(b.lt(x, least), least, x);
    return b.select(b.lt(most, x), most, x);
  }

  const Value* nearest(const Value* x, double factor) {
    const Value* whole = b.unary(Op::Floor, b.mulAdd(x, factor, 0.5));
    return b.select(b.lt(-256, whole), whole, -256);
  }

  /// exp(r) * 2^n. Two factors reach the subnormals and infinity, which one cannot.
  const Value* scaledExp(const Value* r, const Value* whole) {
    const Value* n = b.pure(Op::ConvertInRange, Scalar::I32, whole);
    const Value* half = b.shr(n, 1);
    const auto power = [&](const Value* e) {
      return b.bitcast(b.shl(b.add(e, kBias), kFractionBits), Scalar::F32);
    };
    return b.mul(b.mul(b.add(series(r, kExpTerms), 1), power(half)), power(b.sub(n, half)));
  }

  const Value* exp(const Value* x) {
    x = limit(x, -105, 89);
    const Value* n = nearest(x, log2e);
    return scaledExp(b.mulAdd(n, -kLn2Low, b.mulAdd(n, -kLn2High, x)), n);
  }

  const Value* exp2(const Value* x) {
    x = limit(x, -151, 129);
    const Value* n = nearest(x, 1);
    return scaledExp(b.mul(b.sub(x, n), ln2), n);
  }

  /// The natural logarithm times `scale`, of a positive normal number times 2^-shift.
  const Value* logOfNormal(const Value* x, double scale, int shift) {
    const Value* bits = b.bitcast(x, Scalar::I32);
    const Value* rootHalf = b.bitcast(b.constant(Scalar::F32, std::sqrt(0.5)), Scalar::I32);
    const Value* e = b.shr(b.sub(bits, rootHalf), kFractionBits);
    const Value* mantissa = b.bitcast(b.sub(bits, b.shl(e, kFractionBits)), Scalar::F32);
    const Value* small = series(b.sub(mantissa, 1), kLogTerms);
    const Value* exponent = b.convert(b.sub(e, shift), Scalar::F32);
    if (scale == log2e) return b.mulAdd(small, scale, exponent);
    return b.mul(b.mulAdd(exponent, kLn2High, b.mulAdd(exponent, kLn2Low, small)), scale);
  }

  const Value* log(const Value* x, double scale) {
    const double leastNormal = std::numeric_limits<float>::min();
    const Value* usual = logOfNormal(x, scale, 0);
    const auto unusual = [&] {
      const Value* subnormal =
          logOfNormal(b.mul(x, std::ldexp(1.0, kFractionBits)), scale, kFractionBits);
      const Value* positive = b.select(b.lt(x, leastNormal), subnormal, x);
      const Value* other = b.select(b.eq(x, 0), b.constant(Scalar::F32, -HUGE_VAL), NAN);
      return Values{b.select(b.lt(0, x), positive, other)};
    };
    return b.branch(
        b.bitAnd(b.le(leastNormal, x), b.lt(x, HUGE_VAL)), [&] { return Values{usual}; }, unusual,
        Hint::Likely)[0];
  }

  /// While the quotient is below 2^24 its whole part is off by one at most, and the fused
  /// remainder is exact.
  const Value* fmod(const Value* x, const Value* y) {
    const Value* size = b.unary(Op::Abs, x);
    const Value* divisor = b.unary(Op::Abs, y);
    const Value* quotient = b.unary(Op::Trunc, b.div(size, divisor));
    const Value* rest = b.pure(Op::Fma, Scalar::F32, {b.unary(Op::Neg, quotient), divisor, size});
    rest = b.select(b.lt(rest, 0), b.add(rest, divisor),
                    b.select(b.le(divisor, rest), b.sub(rest, divisor), rest));
    const Value* sign = b.bitAnd(b.bitcast(x, Scalar::U32), uint32_t{1} << 31);
    const Value* usual = b.bitcast(b.bitOr(b.bitcast(rest, Scalar::U32), sign), Scalar::F32);
    return b.branch(
        b.bitAnd(b.lt(quotient, 1 << 24), b.lt(divisor, HUGE_VAL)), [&] { return Values{usual}; },
        [&] { return Values{b.math(MathFunction::Fmod, {x, y})}; }, Hint::Likely)[0];
  }
};

}  // namespace

void inlineMath(Function& function, const Target& /*target*/) {
  Builder builder(*function.context);
  MathInliner(builder).run(function);
}

}  // namespace brcc::passes
