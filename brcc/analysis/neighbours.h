// Atomics of a widened function that update neighbouring elements, as a deposit on a grid does.
#pragma once

#include "ir/ir.h"

namespace brcc::analysis {

struct Neighbours {
  const ir::Instruction* left;
  const ir::Instruction* right;
};

/// Pairs in which the right index is the left one plus 1, except perhaps where either is clamped or
/// wraps. No instruction is in two pairs. Only those are taken that `isWanted` accepts.
std::vector<Neighbours> findNeighbours(const ir::Block& block, ir::InstructionTest isWanted);

}  // namespace brcc::analysis
