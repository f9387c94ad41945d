// LLVM hoists arithmetic by itself, but not a division or a branch, and the resizing of an input
// has both. Done here, it happens once for a row and not once for each vector.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Moves the invariant instructions of a loop's own block to the end of `before`.
void hoistFrom(Instruction& loop, std::vector<Instruction*>& before) {
  llvm::DenseSet<const Instruction*> staying{&loop};
  std::vector<Instruction*> rest;
  for (Instruction* instruction : loop.blocks[0].body) {
    // A vector that is held across the loop takes registers, and a load may rely on the loop's
    // test.
    bool isInvariant = isPure(instruction->op) && !instruction->results[0]->isVector();
    for (const Value* operand : instruction->operands)
      isInvariant &= !staying.contains(operand->definer);
    (isInvariant ? before : rest).push_back(instruction);
    if (!isInvariant) staying.insert(instruction);
  }
  loop.blocks[0].body = std::move(rest);
}

void hoistIn(Block& block) {
  std::vector<Instruction*> body;
  for (Instruction* instruction : block.body) {
    llvm::for_each(instruction->blocks, hoistIn);
    if (instruction->op == Op::Loop) hoistFrom(*instruction, body);
    body.push_back(instruction);
  }
  block.body = std::move(body);
}

}  // namespace

void hoistInvariants(Function& function, const Target& /*target*/) { hoistIn(function.body); }

}  // namespace brcc::passes
