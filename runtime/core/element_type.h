#ifndef BROOK_CORE_ELEMENT_TYPE_H
#define BROOK_CORE_ELEMENT_TYPE_H

#include <span>
#include <string>

#include "brook/abi.h"

namespace brook::detail {

unsigned sizeOf(abi::Scalar scalar);

inline std::span<const abi::Field> fieldsOf(const abi::ElementType& type) {
  return {type.fields, type.fieldCount};
}

/// Types match by structure, whatever their names, and by size alone if either is opaque.
bool matches(const abi::ElementType& a, const abi::ElementType& b);

/// Whether the type is float, float2, float3 or float4.
bool isFloatVector(const abi::ElementType& type);

/// The type as messages name it.
std::string describe(const abi::ElementType& type);

}  // namespace brook::detail

#endif
