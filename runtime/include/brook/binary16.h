// The element types half to half4. Many programs have a `half` of their own, so only <brook/half.h>
// makes these global.
#ifndef BROOK_BINARY16_H
#define BROOK_BINARY16_H

#include <stdint.h>

#include "brook/element_traits.h"

namespace brook::binary16 {

/// An IEEE binary16 number. It converts to and from float, with the bits that kernels give.
struct half {
  half() = default;
  /// Rounds to the nearest, and ties to even.
  constexpr half(float value) : bits(encode(__builtin_bit_cast(uint32_t, value))) {}

  constexpr operator float() const {
    const uint32_t size = bits & 0x7FFFU;
    const uint32_t bias = (size < kInfinity ? 112U : 224U) << 23;
    const float number = size < 0x400 ? static_cast<float>(size) * 0x1p-24F
                                      : __builtin_bit_cast(float, (size << 13) + bias);
    return bits >> 15 ? -number : number;
  }

  constexpr half& operator+=(float other) { return *this = *this + other; }
  constexpr half& operator-=(float other) { return *this = *this - other; }
  constexpr half& operator*=(float other) { return *this = *this * other; }
  constexpr half& operator/=(float other) { return *this = *this / other; }

  uint16_t bits;

private:
  static constexpr uint32_t kInfinity = 0x7C00;

  static constexpr uint16_t encode(uint32_t word) {
    const uint32_t size = word & 0x7FFFFFFFU;
    // Below the normal range, a sum with a half has the last place of a subnormal.
    const uint32_t rounded =
        size > 0x7F800000   ? kInfinity | 0x200
        : size > 0x47800000 ? kInfinity
        : size < 0x38800000
            ? __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, size) + 0.5F) - 0x3F000000
            : (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    return static_cast<uint16_t>((word >> 16 & 0x8000) | rounded);
  }
};

struct half2 {
  half x, y;
  half2() = default;
  constexpr half2(float all) : x(all), y(all) {}
  constexpr half2(half x_, half y_) : x(x_), y(y_) {}
  constexpr half2(float2 v) : x(v.x), y(v.y) {}
  constexpr operator float2() const { return {x, y}; }
};

struct half3 {
  half x, y, z;
  half3() = default;
  constexpr half3(float all) : x(all), y(all), z(all) {}
  constexpr half3(half x_, half y_, half z_) : x(x_), y(y_), z(z_) {}
  constexpr half3(float3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator float3() const { return {x, y, z}; }
};

struct half4 {
  half x, y, z, w;
  half4() = default;
  constexpr half4(float all) : x(all), y(all), z(all), w(all) {}
  constexpr half4(half x_, half y_, half z_, half w_) : x(x_), y(y_), z(z_), w(w_) {}
  constexpr half4(float4 v) : x(v.x), y(v.y), z(v.z), w(v.w) {}
  constexpr operator float4() const { return {x, y, z, w}; }
};

}  // namespace brook::binary16

namespace brook {

#define BROOK_HALVES(Type, Width)                                                            \
  template <>                                                                                \
  struct ElementTraits<binary16::Type> : detail::BuiltinTraits<abi::Scalar::Half, Width> {}; \
  template <>                                                                                \
  struct detail::NumberTraits<binary16::Type> : ElementTraits<binary16::Type> {};

BROOK_HALVES(half, 1)
BROOK_HALVES(half2, 2)
BROOK_HALVES(half3, 3)
BROOK_HALVES(half4, 4)

#undef BROOK_HALVES

}  // namespace brook

#endif
