#include "analysis/accumulation.h"

#include <llvm/ADT/DenseSet.h>

#include "analysis/dependence.h"

namespace brcc::analysis {

using namespace ir;

Accumulated findAccumulated(const Function& function) {
  const auto hasAtomics = [](const Instruction* each) {
    return contains(*each, Op::Atomic) || contains(*each, Op::AtomicLanes);
  };
  if (llvm::none_of(function.body.body, hasAtomics)) return Accumulated();
  llvm::DenseSet<const Value*> used;
  for (const Instruction* instruction : function.body.body)
    forEachUse(*instruction, [&](const Value* value) { used.insert(value); });

  Accumulated found;
  llvm::DenseSet<const Memory*> others;
  walk(function.body, [&](const Instruction& access) {
    if (!access.memory || access.memory->kind != Memory::Kind::Buffer) return;
    if (access.memory->whole) return void(others.insert(access.memory->uncut()));
    if (access.op != Op::Atomic && access.op != Op::AtomicLanes)
      return void(others.insert(access.memory));
    const AtomicKind kind = access.atomicKind();
    const bool accumulates = !used.contains(access.results[0]) && kind != AtomicKind::Exchange &&
                             kind != AtomicKind::CompareExchange;
    if (!accumulates || found.try_emplace(access.memory, kind).first->second != kind)
      others.insert(access.memory);
  });
  for (const Memory* memory : others) found.erase(memory);
  return found;
}

bool onlyCounts(const Function& function) {
  // What it takes to convert an index, test it and clamp it.
  constexpr uint64_t kCostOfIndexing = 12;
  const Accumulated accumulated = findAccumulated(function);
  if (accumulated.empty() || function.isGrouped()) return false;
  const Dependence byData(function.body,
                          [](const Instruction& each) { return each.op == Op::Load; });
  uint64_t updates = 0;
  uint64_t branches = 0;
  uint64_t indexing = 0;
  bool hasOtherWork = false;
  walk(function.body, [&](const Instruction& each) {
    if (each.op == Op::If) {
      ++branches;
    } else if (accumulated.contains(each.memory)) {
      ++updates;
    } else if (isPure(each.op)) {
      const Scalar scalar = each.results[0]->scalar();
      hasOtherWork |= !isInteger(scalar) && scalar != Scalar::Bool;
      indexing += byData.holdsFor(each.results[0]);
    } else {
      hasOtherWork |= each.op != Op::Load;
    }
  });
  // Each update has a test of its index. A core may not foresee any other branch.
  return !hasOtherWork && branches <= updates && indexing <= kCostOfIndexing * updates;
}

}  // namespace brcc::analysis
