// Strength reduction tries every way to regroup the sums that make an address. A row's address has
// a term for each axis, and nothing is gained by taking it apart.
#pragma once

#include <llvm/IR/PassManager.h>

namespace brcc::codegen {

/// Hides from LLVM's analysis how the numbers that enter an innermost loop were computed. It still
/// sees which of them lie a constant apart.
void sealInvariants(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace brcc::codegen
