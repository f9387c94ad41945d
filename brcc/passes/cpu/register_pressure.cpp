#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// A constant or a splat can be had from memory at no cost, so it need not stay in a register.
uint64_t bytesHeld(const Value* value) {
  if (!value->isVector() || value->isConstant() || value->resultOf(Op::Splat)) return 0;
  return uint64_t{value->type.lanes} * std::max(bytesOf(value->scalar()), 4U);
}

uint64_t pressureIn(const Instruction& loop) {
  const Block& body = loop.blocks[0];
  llvm::DenseSet<const Instruction*> inside;
  walk(loop, [&](const Instruction& each) { inside.insert(&each); });

  llvm::DenseSet<const Value*> live;
  uint64_t bytes = 0;
  const auto keep = [&](const Value* value) {
    bytes += live.insert(value).second ? bytesHeld(value) : 0;
  };
  // What comes from outside is needed again in the next turn.
  for (const Instruction* instruction : body.body) {
    forEachUse(*instruction, [&](const Value* use) {
      if (!inside.contains(use->definer)) keep(use);
    });
  }
  llvm::for_each(body.yields, keep);

  uint64_t most = bytes;
  for (const Instruction* instruction : llvm::reverse(body.body)) {
    forEachUse(*instruction, keep);
    walk(*instruction, [&](const Instruction& each) {
      for (const Value* result : each.results) bytes -= live.erase(result) ? bytesHeld(result) : 0;
    });
    most = std::max(most, bytes);
  }
  return most;
}

}  // namespace

uint64_t registerPressure(const Function& function) {
  uint64_t most = 0;
  walk(function.body, [&](const Instruction& loop) {
    // A loop that carries no vector is a sweep, whose turns overlap however much they spill.
    if (loop.op != Op::Loop || llvm::none_of(loop.operands, std::mem_fn(&Value::isVector))) return;
    const bool isInnermost =
        llvm::none_of(loop.blocks[0].body, [](auto* each) { return contains(*each, Op::Loop); });
    if (isInnermost) most = std::max(most, pressureIn(loop));
  });
  return most;
}

}  // namespace brcc::passes
