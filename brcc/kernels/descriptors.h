// Writes compiled kernels as C++: the constant data that brook/abi.h describes.
#pragma once

#include "kernels/compiled_kernel.h"
#include "kernels/debug_forms.h"

namespace brcc {

struct CompiledModule {
  struct Level {
    /// What its symbols start with.
    std::string prefix;
    std::string assembly;
  };

  std::string gpuSource;
  std::string lanesSource;
  /// In the order of brook::abi::Entry::native.
  std::vector<std::optional<Level>> levels;
  bool fastMath;
  bool isChecked;
  /// Of each kernel, by its id.
  llvm::StringMap<brook::abi::Digest> digests;
  DebugForms debug = {};
};

/// Each kernel's descriptor is `scope::ID`. `files` has the names of the source files.
std::string printDescriptors(llvm::StringRef scope, const CompiledModule& module,
                             llvm::ArrayRef<const CompiledKernel*> kernels,
                             const Diagnostics& files);

}  // namespace brcc
