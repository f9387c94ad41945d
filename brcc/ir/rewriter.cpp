#include "ir/rewriter.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::ir {

void Rewriter::run(Function& function) {
  function.body = b.block([&] { return inlineBlock(function.body); });
}

Values Rewriter::inlineBlock(const Block& block) {
  for (const Instruction* instruction : block.body) visit(*instruction);
  return mapAll(block.yields);
}

void Rewriter::visit(const Instruction& instruction) {
  b.setLocation(instruction.location);
  rewrite(instruction);
}

const Value* Rewriter::map(const Value* old) {
  const Value* fresh = values_.lookup(old);
  return fresh ? fresh : old;
}

Values Rewriter::mapAll(llvm::ArrayRef<const Value*> old) {
  Values fresh;
  for (const Value* value : old) fresh.push_back(map(value));
  return fresh;
}

void Rewriter::bind(llvm::ArrayRef<const Value*> old, llvm::ArrayRef<const Value*> fresh) {
  for (const auto [from, to] : llvm::zip_equal(old, fresh)) values_[from] = to;
}

void Rewriter::copy(const Instruction& old) {
  if (old.op == Op::Loop) return copyLoop(old);
  const Values operands = mapAll(old.operands);
  const Type type = old.results.empty() ? Type{Scalar::Bool, 0} : old.results[0]->type;
  switch (old.op) {
  case Op::If:
    return bind(old.results, b.branch(
                                 operands[0], [&] { return inlineBlock(old.blocks[0]); },
                                 [&] { return inlineBlock(old.blocks[1]); }, old.attribute));
  case Op::BreakIf: return b.breakIf(operands[0], llvm::ArrayRef(operands).drop_front());
  case Op::Sweep:
    return b.sweep(operands[0], operands[1], [&](const Value* position) {
      bind(old.blocks[0].parameters, position);
      inlineBlock(old.blocks[0]);
    });
  case Op::Barrier: return b.barrier();
  case Op::Observe: return b.observe(operands, old.memory);
  case Op::Splat: return bind(old.results, b.splat(operands[0], type.lanes));
  case Op::LaneIndex: return bind(old.results, b.laneIndex(type.lanes));
  case Op::Shuffle: return bind(old.results, b.shuffle(operands, old.picks()));
  default:
    if (!old.memory) return bind(old.results, b.pure(old.op, type.scalar, operands, old.attribute));
    bind(old.results,
         b.access(old.op, old.memory, old.fields, operands, type.lanes, old.attribute));
  }
}

/// Parameters that never change are replaced by their first values.
void Rewriter::copyLoop(const Instruction& loop) {
  const Block& body = loop.blocks[0];
  Values parameters;
  Values initial;
  Values next;
  for (const auto [parameter, first, yield] :
       llvm::zip(body.parameters, loop.operands, body.yields)) {
    if (yield == parameter || yield == first) {
      bind(parameter, map(first));
    } else {
      parameters.push_back(parameter);
      initial.push_back(map(first));
      next.push_back(yield);
    }
  }
  bind(loop.results, b.loop(initial, [&](const Values& fresh) {
    bind(parameters, fresh);
    for (const Instruction* instruction : body.body) visit(*instruction);
    return mapAll(next);
  }));
}

}  // namespace brcc::ir
