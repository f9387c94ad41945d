#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "support/diagnostics.h"
#include "support/kernel_source.h"
#include "syntax/ast.h"

namespace brcc::syntax {

/// Parses each declaration by itself, so that an error in one does not spread. A shared declaration
/// that is beyond the grammar is left out without an error, since it may be host code, and
/// its names become obstacles.
Unit parse(const KernelSource& source, llvm::ArrayRef<std::string> builtinTypes,
           Diagnostics& diagnostics);

}  // namespace brcc::syntax
