// Prints scheduled functions as one OpenCL C program. See Note [Forms] in brook/abi.h.
#pragma once

#include <optional>

#include "codegen/dialect.h"

namespace brcc::codegen {

struct EntryPoint {
  /// Unique in the program.
  std::string symbol;
  ir::Function function;
  /// What stands in for it on a device without doubles, if only the passes brought those in.
  std::optional<ir::Function> withoutDoubles = std::nullopt;

  /// The other two are parts of a chain in the GPU form. See Note [Steps] in brook/abi.h.
  enum class Shape : uint8_t { Whole, Element, Fed };
  Shape shape = Shape::Whole;
  /// The inputs that a chain supplies.
  std::vector<const ir::Memory*> fed = {};
};

/// The extensions that a function cannot do without.
struct Needs {
  bool doubles = false;
  bool longAtomics = false;
};
Needs needsOf(const ir::Function& function);

/// The bytes of its shared or its private arrays.
uint32_t arrayBytes(const ir::Function& function, ir::Memory::Kind kind);

std::string printProgram(llvm::ArrayRef<EntryPoint> entries, Dialect dialect);

}  // namespace brcc::codegen
