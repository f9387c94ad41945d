#include "base/element_type.h"

#include <iterator>

#include "base/fail.h"

namespace brook::detail {
namespace {

constexpr unsigned kMaxWidth = 4;

struct ScalarInfo {
  const char* names[kMaxWidth];
  unsigned size;
};

// In the order of abi::Scalar.
constexpr ScalarInfo kScalars[] = {
    {{"bool", "bool2", "bool3", "bool4"}, 1},
    {{"char", "char2", "char3", "char4"}, 1},
    {{"uchar", "uchar2", "uchar3", "uchar4"}, 1},
    {{"short", "short2", "short3", "short4"}, 2},
    {{"ushort", "ushort2", "ushort3", "ushort4"}, 2},
    {{"int", "int2", "int3", "int4"}, 4},
    {{"uint", "uint2", "uint3", "uint4"}, 4},
    {{"long", "long2", "long3", "long4"}, 8},
    {{"ulong", "ulong2", "ulong3", "ulong4"}, 8},
    {{"float", "float2", "float3", "float4"}, 4},
    {{"double", "double2", "double3", "double4"}, 8},
    {{"fixed", "fixed2", "fixed3", "fixed4"}, 1},
    {{"shortfixed", "shortfixed2", "shortfixed3", "shortfixed4"}, 2},
    {{"half", "half2", "half3", "half4"}, 2},
};
constexpr size_t kScalarCount = std::size(kScalars);
static_assert(kScalarCount == static_cast<size_t>(abi::Scalar::Half) + 1);

struct BuiltinTypes {
  constexpr BuiltinTypes() {
    for (size_t scalar = 0; scalar < kScalarCount; ++scalar) {
      for (unsigned width = 1; width <= kMaxWidth; ++width) {
        abi::Field& field = fields[scalar][width - 1];
        field = {static_cast<abi::Scalar>(scalar), static_cast<uint8_t>(width), 0};
        types[scalar][width - 1] = {kScalars[scalar].names[width - 1],
                                    kScalars[scalar].size * width, 1, &field};
      }
    }
  }
  abi::Field fields[kScalarCount][kMaxWidth] = {};
  abi::ElementType types[kScalarCount][kMaxWidth] = {};
};

constexpr BuiltinTypes kBuiltins;

/// Null for a struct. One with a single field has the same structure, but another name.
const abi::ElementType* asBuiltin(const abi::ElementType& type) {
  if (type.fieldCount != 1) return nullptr;
  const abi::ElementType* builtin = builtinType(type.fields[0].scalar, type.fields[0].width);
  return &type == builtin || std::string_view(type.name) == builtin->name ? builtin : nullptr;
}

}  // namespace

const abi::ElementType* builtinType(abi::Scalar scalar, unsigned width) {
  return &kBuiltins.types[static_cast<size_t>(scalar)][width - 1];
}

const abi::ElementType* findBuiltinType(std::string_view name) {
  for (const auto& widths : kBuiltins.types) {
    for (const abi::ElementType& type : widths)
      if (name == type.name) return &type;
  }
  return nullptr;
}

unsigned sizeOf(abi::Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].size; }

bool isFloatVector(const abi::ElementType& type) {
  return asBuiltin(type) && type.fields[0].scalar == abi::Scalar::Float;
}

std::string describe(const abi::ElementType& type) {
  return type.fieldCount ? type.name : concat(type.name, " (", type.size, " bytes)");
}

const abi::ElementType& TypeTable::keep(const abi::ElementType& type) {
  if (const abi::ElementType* builtin = asBuiltin(type)) return *builtin;
  for (auto [known, end] = byName_.equal_range(std::string_view(type.name)); known != end;
       ++known) {
    const abi::ElementType& copy = known->second.type;
    if (copy.fieldCount == type.fieldCount && matches(copy, type)) return copy;
  }
  const std::span<const abi::Field> fields = fieldsOf(type);
  auto& [name, copy] = *byName_.emplace(type.name, Copy{{fields.begin(), fields.end()}});
  copy.type = {name.c_str(), type.size, type.fieldCount, copy.fields.data()};
  return copy.type;
}

}  // namespace brook::detail
