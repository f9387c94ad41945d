// LLVM hoists arithmetic by itself, but not a division or a branch, and the resizing of an input
// has both. Done here, it happens once for a row and not once for each vector.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Moves the invariant instructions of a block in a loop to the end of `before`. That includes the
/// arms of its branches, since a test there can make an interior only if its bounds lie outside.
void hoistFrom(Block& block, llvm::DenseSet<const Instruction*>& staying,
               std::vector<Instruction*>& before) {
  std::vector<Instruction*> rest;
  for (Instruction* instruction : block.body) {
    if (instruction->op == Op::If && !instruction->has(Hint::Likely)) {
      for (Block& arm : instruction->blocks) hoistFrom(arm, staying, before);
    }
    // A vector that is held across the loop takes registers, and a load may rely on the loop's
    // test.
    bool isInvariant = isPure(instruction->op) && !instruction->results[0]->isVector();
    for (const Value* operand : instruction->operands)
      isInvariant &= !staying.contains(operand->definer);
    (isInvariant ? before : rest).push_back(instruction);
    if (!isInvariant) staying.insert(instruction);
  }
  block.body = std::move(rest);
}

void hoistIn(Block& block) {
  std::vector<Instruction*> body;
  for (Instruction* instruction : block.body) {
    llvm::for_each(instruction->blocks, hoistIn);
    if (instruction->op == Op::Loop) {
      llvm::DenseSet<const Instruction*> staying{instruction};
      hoistFrom(instruction->blocks[0], staying, body);
    }
    body.push_back(instruction);
  }
  block.body = std::move(body);
}

}  // namespace

void hoistInvariants(Function& function, const Target& /*target*/) { hoistIn(function.body); }

}  // namespace brcc::passes
