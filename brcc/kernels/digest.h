// Says what a kernel is. See Note [Digests] in brook/abi.h.
#pragma once

#include "kernels/compiled_kernel.h"

namespace brcc {

/// A hash of its interface, its code and `settings`, and of nothing else in its file. `forGpu` is
/// what `compileForGpu` gave.
brook::abi::Digest digestOf(const CompiledKernel& kernel, std::vector<codegen::EntryPoint> forGpu,
                            llvm::StringRef settings);

}  // namespace brcc
