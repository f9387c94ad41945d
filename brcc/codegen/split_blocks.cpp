#include "codegen/split_blocks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

namespace brcc::codegen {
namespace {

/// A shorter block is left whole, so ordinary kernels are not touched.
constexpr size_t kLongBlock = 1024;
constexpr size_t kPieceLength = 256;

/// Joins the halves by an empty `asm goto`. It costs nothing, and unlike a jump is never merged.
void cutBefore(llvm::Instruction& instruction) {
  llvm::BasicBlock* head = instruction.getParent();
  llvm::BasicBlock* tail = head->splitBasicBlock(&instruction);
  head->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(head);
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false);
  builder.CreateCallBr(type, llvm::InlineAsm::get(type, "", "", /*hasSideEffects=*/true), tail, {});
}

}  // namespace

void splitLongBlocks(llvm::Function& function) {
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : function) {
    if (block.size() < kLongBlock) continue;
    size_t length = 0;
    for (llvm::Instruction& instruction : block) {
      // These come first, and must stay there.
      if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) continue;
      if (++length % kPieceLength == 0) cuts.push_back(&instruction);
    }
  }
  // From the end, so that each cut moves only one piece.
  for (llvm::Instruction* cut : llvm::reverse(cuts)) cutBefore(*cut);
}

}  // namespace brcc::codegen
