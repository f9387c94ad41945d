#ifndef BROOK_BASE_ELEMENT_TYPE_H
#define BROOK_BASE_ELEMENT_TYPE_H

#include <span>
#include <string>

#include "brook/abi.h"

namespace brook::detail {

unsigned sizeOf(abi::Scalar scalar);

inline std::span<const abi::Field> fieldsOf(const abi::ElementType& type) {
  return {type.fields, type.fieldCount};
}

/// Types match by structure, whatever their names, and by size alone if either is opaque.
inline bool matches(const abi::ElementType& a, const abi::ElementType& b) {
  if (a.size != b.size) return false;
  if (a.fieldCount != b.fieldCount) return a.fieldCount == 0 || b.fieldCount == 0;
  for (uint32_t index = 0; index < a.fieldCount; ++index) {
    const abi::Field& x = a.fields[index];
    const abi::Field& y = b.fields[index];
    if (x.scalar != y.scalar || x.width != y.width || x.offset != y.offset) return false;
  }
  return true;
}

/// Whether the type is float, float2, float3 or float4.
bool isFloatVector(const abi::ElementType& type);

/// The type as messages name it.
std::string describe(const abi::ElementType& type);

}  // namespace brook::detail

#endif
