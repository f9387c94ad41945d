// Unrolling makes constants of a loop's counters, and the builder then folds `exp(-i * i)` in
// doubles. The debugger's form keeps its loops, and must still get those bits.
#pragma once

#include "ir/ir.h"

namespace brcc::passes {

/// Computes in doubles each math function of floats that `unrolled`, another form of the same
/// kernel, has folded away.
void followFolding(ir::Function& function, const ir::Function& unrolled);

}  // namespace brcc::passes
