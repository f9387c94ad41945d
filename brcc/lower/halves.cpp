#include "lower/halves.h"

namespace brcc::lower {
namespace {

using ir::Scalar;
using ir::Value;

constexpr int kDroppedBits = 13;
/// The difference between the two biases, in a float's exponent.
constexpr int kRebias = (127 - 15) << 23;
constexpr int kSign = 0x8000;
constexpr int kLeastNormal = 0x400;
constexpr int kInfinity = 0x7C00;
constexpr int kQuietNan = 0x7E00;
constexpr int kFloatInfinity = 0x7F800000;
constexpr int kFloatOneHalf = 0x3F000000;

}  // namespace

const Value* fromHalf(ir::Builder& b, const Value* stored) {
  const Value* bits = b.convert(stored, Scalar::I32);
  const Value* size = b.bitAnd(bits, kSign - 1);
  const Value* normal = b.add(b.shl(size, kDroppedBits), kRebias);
  const Value* large = b.select(b.lt(size, kInfinity), normal, b.add(normal, kRebias));
  const Value* small = b.bitcast(b.mul(b.convert(size, Scalar::F32), 0x1p-24), Scalar::I32);
  const Value* sign = b.shl(b.bitAnd(bits, kSign), 16);
  return b.bitcast(b.bitOr(b.select(b.lt(size, kLeastNormal), small, large), sign), Scalar::F32);
}

const Value* toHalf(ir::Builder& b, const Value* value) {
  const Value* bits = b.bitcast(value, Scalar::I32);
  const Value* size = b.bitAnd(bits, INT32_MAX);
  const Value* isOdd = b.bitAnd(b.shr(size, kDroppedBits), 1);
  const Value* nudged = b.add(b.add(size, (1 << (kDroppedBits - 1)) - 1 - kRebias), isOdd);
  const Value* large = b.select(b.lt(kFloatInfinity, size), kQuietNan,
                                b.min(b.shr(nudged, kDroppedBits), kInfinity));
  // A sum with a half has the last place of a subnormal.
  const Value* small =
      b.sub(b.bitcast(b.add(b.bitcast(size, Scalar::F32), 0.5), Scalar::I32), kFloatOneHalf);
  const Value* isSmall = b.lt(size, (kLeastNormal << kDroppedBits) + kRebias);
  const Value* sign = b.bitAnd(b.shr(bits, 16), kSign);
  return b.convert(b.bitOr(b.select(isSmall, small, large), sign), Scalar::U16);
}

}  // namespace brcc::lower
