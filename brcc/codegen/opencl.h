// Prints scheduled functions as one OpenCL C program. See Note [Forms] in brook/abi.h.
#pragma once

#include "codegen/dialect.h"

namespace brcc::codegen {

struct EntryPoint {
  /// Unique in the program.
  std::string symbol;
  ir::Function function;
};

/// The extensions that a function cannot do without.
struct Needs {
  bool doubles = false;
  bool longAtomics = false;
};
Needs needsOf(const ir::Function& function);

std::string printProgram(llvm::ArrayRef<EntryPoint> entries, Dialect dialect);

}  // namespace brcc::codegen
