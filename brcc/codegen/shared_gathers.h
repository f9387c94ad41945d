// A gather in lanes is a load and an insertion for each lane and field, so a few of them outweigh
// all the rest of a kernel. Where they are many and most of the work, they become calls of
// functions that they share. So does each fmod beside them, which counts as a gather of no fields.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "ir/ir.h"

namespace brcc::codegen {

struct SharedGathers {
  /// For each gather, what its function holds: the arithmetic of its index, and then itself.
  llvm::DenseMap<const ir::Instruction*, std::vector<const ir::Instruction*>> bodies;
  /// That arithmetic, which nothing else needs.
  llvm::DenseSet<const ir::Instruction*> moved;
};

/// Those in the innermost loops stay inline, if they are few.
SharedGathers chooseSharedGathers(const ir::Function& function);

}  // namespace brcc::codegen
