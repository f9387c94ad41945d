// Takes the LLVM IR that Clang makes of our OpenCL C to machine code.
#pragma once

#include "codegen/native.h"

namespace brcc::codegen {

/// An object file, or its assembly text. May run on several threads at once.
std::string optimizeAndEmit(llvm::Module& module, const Level& level, NativeOutput output,
                            PassLog* log);
std::string emitUnoptimized(llvm::Module& module, const Level& level,
                            llvm::function_ref<void(llvm::Module&)> describe);

}  // namespace brcc::codegen
