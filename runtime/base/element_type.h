#ifndef BROOK_BASE_ELEMENT_TYPE_H
#define BROOK_BASE_ELEMENT_TYPE_H

#include <map>
#include <span>
#include <string>
#include <vector>

#include "brook/abi.h"
#include "brook/element_traits.h"

namespace brook::detail {

unsigned sizeOf(abi::Scalar scalar);

/// The scalar or vector that kernels call so, or null.
const abi::ElementType* findBuiltinType(std::string_view name);

inline std::span<const abi::Field> fieldsOf(const abi::ElementType& type) {
  return {type.fields, type.fieldCount};
}

/// Whether the type is float, float2, float3 or float4.
bool isFloatVector(const abi::ElementType& type);

/// The type as messages name it.
std::string describe(const abi::ElementType& type);

/// Copies of the types that streams have. An original lies in the program that described it, which
/// may be a plug-in that the stream outlives.
class TypeTable {
public:
  /// An equal type that lasts as long as the table.
  const abi::ElementType& keep(const abi::ElementType& type);

private:
  struct Copy {
    std::vector<abi::Field> fields;
    abi::ElementType type = {};
  };

  std::multimap<std::string, Copy, std::less<>> byName_;
};

}  // namespace brook::detail

#endif
