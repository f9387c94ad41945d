// Support that only the compiled part of the library needs.
#ifndef BROOK_STDLIB_SUPPORT_INTERNAL_H
#define BROOK_STDLIB_SUPPORT_INTERNAL_H

#include <stdint.h>

#include "brook/stdlib/support.h"

namespace brook::stdlib {

/// Throws "FUNCTION: 'PARAMETER' " and then the formatted text.
[[noreturn]] void refuse(Name name, const char* format, ...) __attribute__((format(printf, 2, 3)));

/// Throws unless `input` has `count` elements, as the parameter `model` has.
void requireCount(Name name, const stream& input, int count, const char* model,
                  const abi::ElementType* required = nullptr);

/// The one field of a scalar or vector type. Throws for a struct.
abi::Field numberField(Name name, const stream& input);

/// The same for one that can be added up.
abi::Field summableField(Name name, const stream& input);

inline bool isSignedInteger(abi::Scalar scalar) {
  using enum abi::Scalar;
  return scalar == Char || scalar == Short || scalar == Int || scalar == Long;
}

/// The number of components of a stream of float to float4. Throws for any other.
unsigned floatWidth(Name name, const stream& input);

/// `lengths` as a 1D stream. Throws unless it gives each row of `rows` a length that fits.
stream checkedLengths(Name rowsName, const stream& rows, const stream& lengths);

/// Calls `visit` with a zero of the float type that has `width` components.
template <class Visitor>
void withFloatType(unsigned width, Visitor visit) {
  switch (width) {
  case 1: return visit(float());
  case 2: return visit(float2());
  case 3: return visit(float3());
  default: return visit(float4());
  }
}

/// Calls `visit` with a zero of the unsigned type that has `bytes` bytes.
template <class Visitor>
void withUnsignedType(unsigned bytes, Visitor visit) {
  switch (bytes) {
  case 1: return visit(uchar());
  case 2: return visit(ushort());
  case 4: return visit(uint());
  default: return visit(ulong());
  }
}

/// Calls `visit` with a zero that adds as a number of `field` does. Signed integers wrap, so they
/// add as unsigned ones do.
template <class Visitor>
void withSumType(abi::Field field, Visitor visit) {
  if (field.scalar == abi::Scalar::Float) return visit(float());
  if (field.scalar == abi::Scalar::Double) return visit(double());
  withUnsignedType(detail::builtinType(field.scalar, 1)->size, visit);
}

/// A scratch stream whose element i has the bytes of element `positions[i]` of `items`.
stream gatherElements(const stream& items, const stream& positions);

}  // namespace brook::stdlib

#endif
