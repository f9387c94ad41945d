#include "lower/arithmetic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <numbers>

#include "lower/layout.h"

namespace brcc::lower {
namespace {

using ir::MathFunction;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;
using sema::Builtin;
using sema::Operator;

/// The layout of a float or a double.
struct Format {
  explicit Format(Scalar scalar)
      : bits(ir::integerOf(ir::bitsOf(scalar), true)),
        fraction(scalar == Scalar::F32 ? 23 : 52),
        bias(scalar == Scalar::F32 ? 127 : 1023) {}

  Scalar bits;
  int fraction;
  int bias;
};

constexpr std::pair<Builtin, MathFunction> kMathFunctions[] = {
#define MATH_FUNCTION(name, spelling, arguments) {Builtin::name, MathFunction::name},
#include "ir/math_functions.def"
#undef MATH_FUNCTION
};

constexpr unsigned kByteBits = 8;
constexpr unsigned kByteMax = 255;

}  // namespace

/// Where zero absorbs, a factor becomes zero if the other is. The product can then still be fused.
std::pair<const Value*, const Value*> Arithmetic::factors(const Value* x, const Value* y) {
  const auto isOrdinary = [](const Value* each) {
    return each->isConstant() && std::isfinite(each->asDouble()) && each->asDouble() != 0;
  };
  if (!rules_.zeroAbsorbs || followsHost || !ir::isFloat(x->scalar()) || x == y || isOrdinary(x) ||
      isOrdinary(y)) {
    return {x, y};
  }
  return {b.select(b.eq(y, 0), 0, x), b.select(b.eq(x, 0), 0, y)};
}

const Value* Arithmetic::multiply(const Value* x, const Value* y) {
  std::tie(x, y) = factors(x, y);
  return b.mul(x, y);
}

const Value* Arithmetic::binary(Operator op, const Value* x, const Value* y) {
  switch (op) {
  case Operator::Add: return b.add(x, y);
  case Operator::Subtract: return b.sub(x, y);
  case Operator::Multiply: return multiply(x, y);
  case Operator::Divide: return b.div(x, y);
  case Operator::Remainder:
    return ir::isFloat(x->scalar()) ? b.math(MathFunction::Fmod, {x, y}) : b.rem(x, y);
  case Operator::ShiftLeft: return b.shl(x, y);
  case Operator::ShiftRight: return b.shr(x, y);
  case Operator::LogicalAnd:
  case Operator::BitAnd: return b.bitAnd(x, y);
  case Operator::LogicalOr:
  case Operator::BitOr: return b.bitOr(x, y);
  case Operator::BitXor: return b.binary(Op::Xor, x, y);
  case Operator::Equal: return b.eq(x, y);
  case Operator::NotEqual: return b.ne(x, y);
  case Operator::Less: return b.lt(x, y);
  case Operator::LessEqual: return b.le(x, y);
  case Operator::Greater: return b.lt(y, x);
  case Operator::GreaterEqual: return b.le(y, x);
  default: llvm_unreachable("not a binary operator");
  }
}

const Value* Arithmetic::mulAdd(const Value* x, const Value* y, const Value* z) {
  std::tie(x, y) = factors(x, y);
  return fuses() && ir::isFloat(x->scalar()) ? b.mulAdd(x, y, z) : b.add(b.mul(x, y), z);
}

Values Arithmetic::convert(llvm::ArrayRef<const Value*> values, const sema::Type& to) {
  if (!to.isNumeric()) return Values(values);
  Values converted;
  for (size_t i = 0; i < to.width; ++i) {
    converted.push_back(b.convert(values[std::min(i, values.size() - 1)], valueScalar(to.scalar)));
  }
  return converted;
}

Values Arithmetic::bitcast(llvm::ArrayRef<const Value*> values, const sema::Type& to) {
  const Scalar scalar = valueScalar(to.scalar);
  const unsigned fromBits = ir::bitsOf(values[0]->scalar());
  const unsigned toBits = ir::bitsOf(scalar);
  const Scalar wide = ir::integerOf(std::max({fromBits, toBits, 32U}), false);
  const auto source = [&](unsigned bit) {
    return b.convert(b.bitcast(values[bit / fromBits], ir::unsignedOf(values[0]->scalar())), wide);
  };
  Values result;
  for (unsigned first = 0; first < to.width * toBits; first += toBits) {
    const Value* bits = b.shr(source(first), first % fromBits);
    for (unsigned bit = fromBits; bit < toBits; bit += fromBits) {
      bits = b.bitOr(bits, b.shl(source(first + bit), bit));
    }
    result.push_back(fromBits == toBits
                         ? b.bitcast(values[first / fromBits], scalar)
                         : b.bitcast(b.convert(bits, ir::unsignedOf(scalar)), scalar));
  }
  return result;
}

const Value* Arithmetic::dot(const Values& x, const Values& y) {
  const Value* sum = multiply(x[0], y[0]);
  for (size_t i = 1; i < x.size(); ++i) sum = mulAdd(x[i], y[i], sum);
  return sum;
}

/// The sum of squares is in range for all but extreme vectors. Those, and zero, take a second
/// path, on which a power of two scales them without rounding.
Values Arithmetic::measure(Builtin builtin, const Values& x) {
  const bool isLength = builtin != Builtin::Normalize;
  const auto finish = [&](Values vector, const Value* length) {
    if (isLength) return Values{length};
    for (const Value*& each : vector) each = b.div(each, length);
    return vector;
  };
  if (x.size() == 1) return finish(x, b.unary(Op::Abs, x[0]));

  const Scalar scalar = x[0]->scalar();
  const Format format(scalar);
  const Value* squares = dot(x, x);
  // From this biased exponent up, a square that underflows is too small to change the sum. Adding
  // one to the exponent makes the bits of infinity negative, so one comparison tests both ends.
  const int64_t one = int64_t{1} << format.fraction;
  const int64_t least = (format.fraction + 4) * one;
  const Value* isInRange = b.le(least + one, b.add(b.bitcast(squares, format.bits), one));
  const auto scaled = [&] {
    const auto power = [&](int exponent) { return b.constant(scalar, std::ldexp(1.0, exponent)); };
    // Down, four squares of the greatest number must fit. Up, the square of the least must count.
    const int down = format.bias / 2 + 3;
    const int up = format.bias / 2 + 2 * format.fraction - 8;
    // Lanes that are in range come along, and subnormal squares there would be very slow.
    const auto factor = [&](int sign) {
      return b.select(isInRange, 1,
                      b.select(b.lt(squares, 1), power(sign * up), power(-sign * down)));
    };
    Values vector = x;
    for (const Value*& each : vector) each = b.mul(each, factor(1));
    const Value* length = b.unary(Op::Sqrt, dot(vector, vector));
    if (isLength) length = b.mul(length, factor(-1));
    return finish(vector, length);
  };
  Values usual = finish(x, b.unary(Op::Sqrt, squares));
  return b.branch(isInRange, [&] { return usual; }, scaled, ir::Hint::Likely);
}

const Value* Arithmetic::copySign(const Value* magnitude, const Value* sign) {
  const Scalar bits = ir::unsignedOf(sign->scalar());
  const Value* signBit = b.bitAnd(b.bitcast(sign, bits), uint64_t{1} << (ir::bitsOf(bits) - 1));
  return b.bitcast(b.bitOr(b.bitcast(b.unary(Op::Abs, magnitude), bits), signBit), sign->scalar());
}

/// Scales in three steps, since no one power of two spans from the least number to the greatest.
/// Only the last step can round, because the earlier ones stop short of the subnormal range.
const Value* Arithmetic::ldexp(const Value* x, const Value* exponent) {
  const Format format(x->scalar());
  const auto scale = [&](const Value* power) {
    x = b.mul(x, b.bitcast(b.shl(b.add(power, format.bias), format.fraction), x->scalar()));
  };
  const Value* rest = b.convert(exponent, format.bits);
  const int least = 1 - format.bias;
  for (int step = 0; step < 2; ++step) {
    const Value* power =
        b.select(b.lt(rest, least), b.constant(format.bits, least + format.fraction + 1), 0);
    power = b.select(b.lt(format.bias, rest), format.bias, power);
    scale(power);
    rest = b.sub(rest, power);
  }
  scale(b.min(b.max(rest, least), format.bias));
  return x;
}

std::pair<const Value*, const Value*> Arithmetic::split(Builtin builtin, const Value* x) {
  if (builtin == Builtin::Sincos)
    return {b.math(MathFunction::Sin, x), b.math(MathFunction::Cos, x)};
  const Value* magnitude = b.unary(Op::Abs, x);
  if (builtin == Builtin::Modf) {
    const Value* whole = b.unary(Op::Trunc, x);
    return {copySign(b.select(b.eq(magnitude, HUGE_VAL), 0, b.sub(x, whole)), x), whole};
  }
  const Format format(x->scalar());
  const Value* isSubnormal = b.lt(magnitude, std::ldexp(1.0, 1 - format.bias));
  const Value* bits =
      b.bitcast(b.select(isSubnormal, b.mul(x, std::ldexp(1.0, format.fraction)), x), format.bits);
  const int64_t exponentMask = int64_t{2 * format.bias + 1} << format.fraction;
  const Value* exponent =
      b.sub(b.shr(b.bitAnd(bits, exponentMask), format.fraction),
            b.select(isSubnormal, b.constant(format.bits, format.bias - 1 + format.fraction),
                     format.bias - 1));
  const Value* fraction =
      b.bitOr(b.bitAnd(bits, ~exponentMask), int64_t{format.bias - 1} << format.fraction);
  const Value* isOrdinary = b.bitAnd(b.lt(0, magnitude), b.lt(magnitude, HUGE_VAL));
  return {b.select(isOrdinary, b.bitcast(fraction, x->scalar()), x),
          b.select(isOrdinary, exponent, 0)};
}

/// These keep their operand's width, so narrow ones are worked on in the low bits of a u32.
const Value* Arithmetic::bitOperation(Builtin builtin, const Value* x, const Value* y) {
  const Scalar scalar = x->scalar();
  const unsigned width = ir::bitsOf(scalar);
  const Scalar wide = ir::integerOf(std::max(width, 32U), false);
  const Value* bits = b.convert(b.convert(x, ir::unsignedOf(scalar)), wide);
  const Value* result = nullptr;
  switch (builtin) {
  case Builtin::Popcount: result = b.unary(Op::Popcount, bits); break;
  case Builtin::Clz: result = b.sub(b.unary(Op::Clz, bits), ir::bitsOf(wide) - width); break;
  case Builtin::Ctz:
    result = b.min(b.unary(Op::Popcount, b.bitAnd(b.bitNot(bits), b.sub(bits, 1))), width);
    break;
  case Builtin::Rotate: {
    const Value* count = b.convert(y, wide);
    result = b.bitOr(b.shl(bits, b.bitAnd(count, width - 1)),
                     b.shr(bits, b.bitAnd(b.unary(Op::Neg, count), width - 1)));
    break;
  }
  default:
    // Vector units have a widening product of 32 bits, which they find only in this form.
    if (width > 32) return b.binary(Op::MulHi, x, y);
    const Scalar twice = width == 32 ? Scalar::U64 : wide;
    result = b.shr(b.mul(b.convert(x, twice), b.convert(y, twice)), width);
  }
  return b.convert(result, scalar);
}

const Value* Arithmetic::component(Builtin builtin, llvm::ArrayRef<const Value*> arguments) {
  for (const auto& [name, function] : kMathFunctions) {
    if (name == builtin) return b.math(function, arguments);
  }
  const Value* x = arguments[0];
  const Value* y = arguments[std::min<size_t>(1, arguments.size() - 1)];
  const Value* z = arguments.back();
  const Scalar scalar = x->scalar();
  switch (builtin) {
  case Builtin::Abs:
  case Builtin::Fabs:
    if (ir::isFloat(scalar)) return b.unary(Op::Abs, x);
    return ir::isSigned(scalar) ? b.max(x, b.unary(Op::Neg, x)) : x;
  case Builtin::Min:
  case Builtin::Fmin: return b.min(x, y);
  case Builtin::Max:
  case Builtin::Fmax: return b.max(x, y);
  case Builtin::Clamp: return b.min(b.max(x, y), z);
  case Builtin::Saturate: return saturate(x);
  case Builtin::Sign: return b.sub(b.convert(b.lt(0, x), scalar), b.convert(b.lt(x, 0), scalar));
  case Builtin::Floor: return b.unary(Op::Floor, x);
  case Builtin::Ceil: return b.unary(Op::Ceil, x);
  case Builtin::Trunc: return b.unary(Op::Trunc, x);
  case Builtin::Round: {
    // The greatest number below a half carries every half over, and nothing that is less.
    const double belowHalf =
        scalar == Scalar::F32 ? std::nextafter(0.5F, 0.0F) : std::nextafter(0.5, 0.0);
    return b.unary(Op::Trunc, b.add(x, copySign(b.constant(scalar, belowHalf), x)));
  }
  case Builtin::Rint: {
    // From this size on every number is whole, so a sum with it is rounded to one.
    const double whole = std::ldexp(1.0, Format(scalar).fraction);
    const Value* size = b.unary(Op::Abs, x);
    return b.select(b.lt(size, whole), copySign(b.sub(b.add(size, whole), whole), x), x);
  }
  case Builtin::Copysign: return copySign(x, y);
  case Builtin::Hypot: {
    // As in C, an infinity outranks a NaN.
    const Value* larger = b.max(b.unary(Op::Abs, x), b.unary(Op::Abs, y));
    return b.select(b.eq(larger, HUGE_VAL), larger, measure(Builtin::Length, {x, y})[0]);
  }
  case Builtin::Frac:
  case Builtin::Frc: return b.sub(x, b.unary(Op::Floor, x));
  case Builtin::Sqrt: return b.unary(Op::Sqrt, x);
  case Builtin::Rsqrt: return b.div(1, b.unary(Op::Sqrt, x));
  case Builtin::Fma: std::tie(x, y) = factors(x, y); return b.pure(Op::Fma, scalar, {x, y, z});
  case Builtin::Ldexp: return ldexp(x, y);
  case Builtin::Degrees: return b.mul(x, 180 / std::numbers::pi);
  case Builtin::Radians: return b.mul(x, std::numbers::pi / 180);
  case Builtin::Lerp: return mulAdd(z, b.sub(y, x), x);
  case Builtin::Step: return b.convert(b.le(x, y), scalar);
  case Builtin::Smoothstep: {
    const Value* t = saturate(b.div(b.sub(z, x), b.sub(y, x)));
    return b.mul(b.mul(t, t), b.sub(3, b.add(t, t)));
  }
  case Builtin::IsNan: return b.ne(x, x);
  case Builtin::IsInf: return b.eq(b.unary(Op::Abs, x), HUGE_VAL);
  case Builtin::IsFinite: return b.lt(b.unary(Op::Abs, x), HUGE_VAL);
  default: return bitOperation(builtin, x, y);
  }
}

Values Arithmetic::builtin(Builtin builtin, llvm::ArrayRef<Values> arguments) {
  Values x = arguments.front();
  const Values& y = arguments.back();
  switch (builtin) {
  case Builtin::Any:
  case Builtin::All:
    for (const Value* each : llvm::drop_begin(y)) {
      x[0] = b.binary(builtin == Builtin::Any ? Op::Or : Op::And, x[0], each);
    }
    return {x[0]};
  case Builtin::Dot: return {dot(x, y)};
  case Builtin::Distance:
    for (auto [from, to] : llvm::zip(x, y)) from = b.sub(from, to);
    [[fallthrough]];
  case Builtin::Len:
  case Builtin::Length:
  case Builtin::Normalize: return measure(builtin, x);
  case Builtin::Cross: {
    // Never fused, so that cross(v, v) is 0 and exchanging the operands only negates.
    const auto minor = [&](int i, int j) {
      return b.sub(multiply(x[i], y[j]), multiply(x[j], y[i]));
    };
    return {minor(1, 2), minor(2, 0), minor(0, 1)};
  }
  case Builtin::Pack4UByte: {
    const Value* word = b.constant(Scalar::U32, 0);
    for (const auto [i, each] : llvm::enumerate(y)) {
      word = b.bitOr(word, b.shl(toFixed(b, each, kByteMax, Scalar::U32), kByteBits * i));
    }
    return {b.bitcast(word, Scalar::F32)};
  }
  case Builtin::Unpack4UByte: {
    Values bytes;
    for (unsigned i = 0; i < 4; ++i) {
      const Value* byte = b.bitAnd(b.shr(b.bitcast(x[0], Scalar::I32), kByteBits * i), kByteMax);
      bytes.push_back(b.div(b.convert(byte, Scalar::F32), kByteMax));
    }
    return bytes;
  }
  default:
    for (size_t i = 0; i < x.size(); ++i) {
      Values scalars;
      for (const Values& argument : arguments) scalars.push_back(argument[i]);
      x[i] = component(builtin, scalars);
    }
    return x;
  }
}

}  // namespace brcc::lower
