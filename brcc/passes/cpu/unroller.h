// Replaces loops of a known length by their turns, for the passes that gain from that.
#pragma once

#include "ir/ir.h"

namespace brcc::passes {

using IsCandidate = llvm::function_ref<bool(const ir::Instruction& loop)>;
using IsShort = llvm::function_ref<bool(const ir::Instruction& loop, unsigned turns)>;

/// Goes from the outer loops inward, and counts the turns only of a candidate.
void unrollLoops(ir::Function& function, IsCandidate isCandidate, IsShort isShort);

}  // namespace brcc::passes
