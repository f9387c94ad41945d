// A stencil is often a short loop over its taps. Each tap has an interior of its own, which the
// loop would work out again for every vector. Unrolled, the offsets are constants and the interiors
// are found once for a row.
#include "passes/cpu/unroller.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr unsigned kMostTurns = 25;
constexpr uint64_t kMostUnrolledCost = 2000;

bool readsBuffer(const Instruction& loop) {
  bool reads = false;
  walk(loop, [&](const Instruction& each) {
    reads |= each.op == Op::Load && each.memory->kind == Memory::Kind::Buffer;
  });
  return reads;
}

bool isShort(const Instruction& loop, unsigned turns) {
  return turns <= kMostTurns && turns * costOf(loop.blocks[0]) <= kMostUnrolledCost;
}

}  // namespace

void unrollStencils(Function& function, const Target& /*target*/) {
  // Once for each axis of a 3D stencil, since the cost of an outer loop is known only then.
  for (int round = 0; round < 3; ++round) unrollLoops(function, readsBuffer, isShort);
}

}  // namespace brcc::passes
