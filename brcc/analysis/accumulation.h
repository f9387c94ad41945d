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

/// Whether an instance does little but accumulate at indices that it has loaded. Updates take turns
/// anyway, so lanes would only add the work of taking them apart.
bool onlyCounts(const ir::Function& function);

}  // namespace brcc::analysis
