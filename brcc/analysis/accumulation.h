// Finds the buffers that a kernel only accumulates into. See Note [Accumulated scatters] in
// brook/abi.h.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "ir/ir.h"

namespace brcc::analysis {

/// For each such buffer, the one kind of its atomics.
using Accumulated = llvm::DenseMap<const ir::Memory*, ir::AtomicKind>;

/// The function has no dead code.
Accumulated findAccumulated(const ir::Function& function);

}  // namespace brcc::analysis
