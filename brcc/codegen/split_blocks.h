// Several passes of LLVM's back end take time that is quadratic in the length of a basic block, and
// the unrolled rounds of a hash function are one block of many thousand instructions.
#pragma once

namespace llvm {
class Function;
}

namespace brcc::codegen {

/// Cuts very long blocks into pieces. That comes last, because the optimiser would sink the
/// instructions back into one piece.
void splitLongBlocks(llvm::Function& function);

}  // namespace brcc::codegen
