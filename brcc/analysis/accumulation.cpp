#include "analysis/accumulation.h"

#include <llvm/ADT/DenseSet.h>

namespace brcc::analysis {

using namespace ir;

Accumulated findAccumulated(const Function& function) {
  if (llvm::none_of(function.body.body,
                    [](const Instruction* each) { return contains(*each, Op::Atomic); }))
    return Accumulated();
  llvm::DenseSet<const Value*> used;
  for (const Instruction* instruction : function.body.body)
    forEachUse(*instruction, [&](const Value* value) { used.insert(value); });

  Accumulated found;
  llvm::DenseSet<const Memory*> others;
  walk(function.body, [&](const Instruction& access) {
    if (!access.memory || access.memory->kind != Memory::Kind::Buffer) return;
    if (access.memory->whole) return void(others.insert(access.memory->uncut()));
    if (access.op != Op::Atomic) return void(others.insert(access.memory));
    const AtomicKind kind = access.atomicKind();
    const bool accumulates = !used.contains(access.results[0]) && kind != AtomicKind::Exchange &&
                             kind != AtomicKind::CompareExchange;
    if (!accumulates || found.try_emplace(access.memory, kind).first->second != kind)
      others.insert(access.memory);
  });
  for (const Memory* memory : others) found.erase(memory);
  return found;
}

}  // namespace brcc::analysis
