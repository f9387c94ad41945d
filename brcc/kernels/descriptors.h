// Writes compiled kernels as C++: the constant data that brook/abi.h describes.
#pragma once

#include "kernels/compiled_kernel.h"
#include "kernels/debug_forms.h"

namespace brcc {

struct CompiledModule {
  struct Kernel {
    brook::abi::Digest digest = 0;
    /// What stands for CompiledKernel::stem in the symbols of its machine code, in the order of
    /// brook::abi::Entry::native. Empty for a level that is left out.
    std::array<std::string, brook::abi::kLevelCount> stems;
  };

  std::string gpuSource;
  std::string lanesSource;
  bool fastMath;
  bool isChecked;
  /// The machine code, by what the symbols of each object start with.
  std::map<std::string, std::string> assemblies = {};
  /// By their ids.
  llvm::StringMap<Kernel> kernels = {};
  DebugForms debug = {};
};

/// Each kernel's descriptor is `scope::ID`. `files` has the names of the source files.
std::string printDescriptors(llvm::StringRef scope, const CompiledModule& module,
                             llvm::ArrayRef<const CompiledKernel*> kernels,
                             const Diagnostics& files);

}  // namespace brcc
