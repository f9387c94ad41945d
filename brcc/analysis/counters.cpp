#include "analysis/counters.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::analysis {
namespace {

using namespace ir;

/// Whether it is a number of 32 bits that starts from a constant, not negative, and rises by 1.
bool isCounter(const Instruction& loop, const Value* value) {
  const Block& body = loop.blocks[0];
  const size_t index = llvm::find(body.parameters, value) - body.parameters.begin();
  if (index == body.parameters.size() || value->isVector() || !isInteger(value->scalar()) ||
      bitsOf(value->scalar()) != 32) {
    return false;
  }
  const Value* first = loop.operands[index];
  const Instruction* next = body.yields[index]->resultOf(Op::Add);
  return first->isConstant() && first->asSigned() >= 0 && next && next->operands[0] == value &&
         next->operands[1]->isConstant(1);
}

/// What an index was before it was raised to 0 and made unsigned.
const Value* unraised(const Value* index) {
  if (const Instruction* conversion = index->resultOf(Op::Convert)) index = conversion->operands[0];
  const Instruction* raised = index->resultOf(Op::Max);
  return raised && raised->operands[1]->isConstant(0) ? raised->operands[0] : index;
}

}  // namespace

bool isLastOfAxis(const Value* value) {
  const Instruction* last = value->resultOf(Op::Sub);
  return last && last->operands[0]->kind == Value::Kind::Argument &&
         last->operands[1]->isConstant(1);
}

std::vector<CounterClamp> findCounterClamps(const Instruction& loop) {
  std::vector<CounterClamp> found;
  if (loop.op != Op::Loop) return found;
  const llvm::ArrayRef<Instruction*> fromExit =
      llvm::ArrayRef(loop.blocks[0].body).drop_until([](const Instruction* each) {
        return each->op == Op::BreakIf;
      });
  const Instruction* leaves =
      fromExit.empty() ? nullptr : fromExit[0]->operands[0]->resultOf(Op::Not);
  const Instruction* stays = leaves ? leaves->operands[0]->resultOf(Op::Lt) : nullptr;
  if (!stays || !isCounter(loop, stays->operands[0])) return found;

  const Value* counter = stays->operands[0];
  for (const Instruction* instruction : fromExit) {
    walk(*instruction, [&](const Instruction& each) {
      if (each.op != Op::Min || each.results[0]->type != Type{Scalar::U32}) return;
      for (const size_t i : {0, 1}) {
        if (unraised(each.operands[i]) == counter && isLastOfAxis(each.operands[1 - i]))
          found.push_back({each.results[0], counter, stays->operands[1], each.operands[1 - i]});
      }
    });
  }
  return found;
}

}  // namespace brcc::analysis
