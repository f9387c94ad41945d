// The part of `x.h` that declares the structs which kernels use, and what those depend on.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include "host/kernel_objects.h"

namespace brcc {

/// A declaration in a plain header is included from there, and any other is copied. `headerPath` is
/// where the text will lie.
void printSharedCopies(const KernelObjects& objects, const PreprocessedSource& source,
                       const Outline& outline, const HostText& text, llvm::StringRef headerPath,
                       llvm::raw_ostream& out);

}  // namespace brcc
