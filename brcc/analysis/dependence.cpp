#include "analysis/dependence.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::analysis {
namespace {

using namespace ir;

using Edges = llvm::DenseMap<const Value*, Values>;

void connect(Edges& edges, const Value* from, const Values& to) { edges[from].append(to); }

void connectEach(Edges& edges, llvm::ArrayRef<const Value*> from, const Values& to) {
  for (const auto [source, target] : llvm::zip_equal(from, to)) edges[source].push_back(target);
}

// A loop's parameters do not depend on its exits. Those that have left no longer look at them, so
// a counter stays uniform in a loop that instances leave at different times. Its results do not.
void addEdges(Edges& edges, const Instruction& instruction) {
  if (instruction.op == Op::Loop) {
    const Block& body = instruction.blocks[0];
    connectEach(edges, instruction.operands, body.parameters);
    connectEach(edges, body.yields, body.parameters);
    for (const Instruction* exit : body.body) {
      if (exit->op != Op::BreakIf) continue;
      connect(edges, exit->operands[0], instruction.results);
      connectEach(edges, llvm::ArrayRef(exit->operands).drop_front(), instruction.results);
    }
    return;
  }
  for (const Value* operand : instruction.operands) connect(edges, operand, instruction.results);
  for (const Block& block : instruction.blocks)
    connectEach(edges, block.yields, instruction.results);
}

}  // namespace

Dependence::Dependence(const Block& body, Test isSource, Test isOpaque) {
  Edges edges;
  Values work;
  walk(body, [&](const Instruction& instruction) {
    if (!isOpaque || !isOpaque(instruction)) addEdges(edges, instruction);
    if (!isSource(instruction)) return;
    work.append(instruction.op == Op::Sweep ? instruction.blocks[0].parameters
                                            : instruction.results);
  });
  while (!work.empty()) {
    const Value* value = work.pop_back_val();
    if (dependent_.insert(value).second) work.append(edges[value]);
  }
}

bool Dependence::steers(const Instruction& control) const {
  if (control.op != Op::Loop) return holdsFor(control.operands[0]);
  return llvm::any_of(control.blocks[0].body, [&](const Instruction* each) {
    return each->op == Op::BreakIf && steers(*each);
  });
}

bool isPerInstance(const Instruction& instruction) {
  return instruction.op == Op::Atomic ||
         (instruction.op == Op::Load && instruction.memory->kind == Memory::Kind::Private);
}

Dependence varyingInGroup(const Function& function) {
  return Dependence(function.body, [&](const Instruction& instruction) {
    if (instruction.op != Op::Position && instruction.op != Op::LocalId)
      return isPerInstance(instruction);
    return instruction.axis() < function.group.size() && function.group[instruction.axis()] > 1;
  });
}

}  // namespace brcc::analysis
