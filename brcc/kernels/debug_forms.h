// The machine code that `-g` adds. See Note [Debugging] in brook/abi.h.
#pragma once

#include <deque>

#include "codegen/native.h"
#include "kernels/compiled_kernel.h"

namespace brcc {

struct DebugForms {
  std::vector<std::string> assemblies;
  /// By the symbol of an entry, the members of brook::abi::Entry::debug. One that is null is empty.
  std::map<std::string, std::array<std::string, brook::abi::kLevelCount>> functions;
};

/// `levels` are among codegen::hostLevels, and `files` has the names of the source files.
DebugForms compileDebugForms(std::deque<CompiledKernel>& kernels,
                             llvm::ArrayRef<const codegen::Level*> levels, bool fastMath,
                             const Diagnostics& files);

}  // namespace brcc
