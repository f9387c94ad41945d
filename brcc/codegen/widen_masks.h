#pragma once

namespace llvm {
class Function;
}

namespace brcc::codegen {

/// Computes masks in lanes as wide as the numbers that were compared. For processors without
/// registers for masks, after the last pass that would narrow them again.
void widenMasks(llvm::Function& function);

}  // namespace brcc::codegen
