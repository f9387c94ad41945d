// What host code needs to know about the kernel side. Types are spelt as in host C++.
#pragma once

#include <string>
#include <vector>

#include "brook/abi.h"
#include "support/location.h"

namespace brcc {

namespace sema {
struct Function;
struct Type;
}  // namespace sema

struct ParameterSignature {
  /// Empty if a prototype leaves it out.
  std::string name;
  brook::abi::Role role;
  /// "float4", "unsigned int", "Parcel", or "T" in a template.
  std::string type;
  /// One for each bracket of a gather or a scatter; 0 where no size is given.
  std::vector<uint64_t> sizes;
  Location location;
};

struct TemplateParameterSignature {
  enum class Kind : uint8_t { Type, Integer, Kernel };

  Kind kind;
  std::string name;
};

/// One declaration of a kernel or a reduce function, or one instance of a template.
struct KernelSignature {
  /// In full, as the names of types are: "sim::step".
  std::string name;
  Location location;
  /// Index into KernelSource::declarations.
  size_t declaration = 0;
  /// "void" for every kernel that the host can call.
  std::string returnType;
  std::vector<ParameterSignature> parameters;
  std::vector<TemplateParameterSignature> templateParameters;
  /// Set in an instance, whose parameters have these substituted.
  std::vector<std::string> templateArguments;
  bool isReduce = false;
  bool isStatic = false;
  bool isDefinition = false;
  /// Whether several kernels of this name look as if the host could call them, so that none can be.
  bool isOverloaded = false;
  /// False too for one that returns a value, takes a `shared` array, or has nothing to run over.
  bool isHostCallable = false;
  /// For a host-callable definition or instance: a C++ expression for its `brook::abi::Kernel`,
  /// valid after the text of KernelUnit::generateDescriptors.
  std::string descriptor;
  /// For kernels/interface.h. Null for a template or a prototype.
  const sema::Function* function = nullptr;
};

/// A struct that kernels could use, laid out as they expect.
struct RecordSignature {
  struct Member {
    std::string name;
    uint32_t offset;
  };

  /// The tag, or the typedef's name if it has none.
  std::string name;
  /// Index into KernelSource::declarations.
  size_t declaration = 0;
  uint32_t size = 0;
  /// Empty if host code outside the struct may not name them.
  std::vector<Member> members;
  std::vector<brook::abi::Field> fields;
  /// Whether a kernel depends on this layout, so that the host's must be checked against it.
  bool isUsedByKernels = false;
  /// For kernels/interface.h.
  const sema::Type* type = nullptr;
  /// Whether `struct` may stand before the name.
  bool hasTag = false;
};

}  // namespace brcc
