// A GPU hides the latency of a load only behind other loads, and drivers leave even short loops
// rolled. Unrolled, a loop over memory also loses most of its clamps. The driver does the work, so
// the source stays short.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "passes/cpu/unroller.h"
#include "passes/gpu/lean.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr uint64_t kMostUnrolledCost = 1200;

bool isCandidate(const Instruction& loop) {
  return contains(loop, Op::Load) && !contains(loop, Op::Barrier);
}

void mark(Block& block, const llvm::DenseSet<const Instruction*>& loops) {
  for (Instruction* instruction : block.body) {
    if (loops.contains(instruction)) instruction->attribute = Hint::Unrolled;
    for (Block& nested : instruction->blocks) mark(nested, loops);
  }
}

}  // namespace

void askToUnroll(Function& function) {
  if (llvm::none_of(function.body.body, [](auto* each) { return contains(*each, Op::Loop); }))
    return;
  llvm::DenseSet<const Instruction*> loops;
  Function trial = function;
  unrollLoops(trial, isCandidate, [&](const Instruction& loop, unsigned turns) {
    if (turns * costOf(loop.blocks[0]) <= kMostUnrolledCost) loops.insert(&loop);
    return false;
  });
  mark(function.body, loops);
}

}  // namespace brcc::passes
