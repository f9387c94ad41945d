// A stencil is often a short loop over its taps. Each tap has an interior of its own, which the
// loop would work out again for every vector. Unrolled, the offsets are constants and the interiors
// are found once for a row. The updates of a deposit then show which are neighbours.
#include "passes/cpu/unroller.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kMostTurns = 25;
constexpr uint64_t kMostUnrolledCost = 2000;
/// A deposit has two or three turns on each axis.
constexpr unsigned kMostDepositTurns = 3;
constexpr uint64_t kMostDepositCost = 500;

bool accessesBuffer(const Instruction& loop, Op op) {
  bool found = false;
  walk(loop, [&](const Instruction& each) {
    found |= each.op == op && each.memory->kind == Memory::Kind::Buffer;
  });
  return found;
}

bool isCandidate(const Instruction& loop) {
  return accessesBuffer(loop, Op::Load) || accessesBuffer(loop, Op::Atomic);
}

bool isShort(const Instruction& loop, unsigned turns) {
  const uint64_t cost = turns * costOf(loop.blocks[0]);
  return accessesBuffer(loop, Op::Load) ? turns <= kMostTurns && cost <= kMostUnrolledCost
                                        : turns <= kMostDepositTurns && cost <= kMostDepositCost;
}

}  // namespace

void unrollStencils(Function& function, const Target& /*target*/) {
  // Once for each axis of a 3D stencil, since the cost of an outer loop is known only then.
  for (int round = 0; round < 3; ++round) unrollLoops(function, isCandidate, isShort);
}

}  // namespace brcc::passes
