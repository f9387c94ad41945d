#include "passes/gpu/lean.h"

namespace brcc::passes {

using namespace ir;

LeanRewriter::LeanRewriter(Builder& builder, const LeanCall& call, const analysis::OwnElements& own)
    : Rewriter(builder), own_(own) {
  for (const Value* zero : call.zeros) bind(zero, b.constant(zero->type, 0));
}

const Value* LeanRewriter::position(unsigned axis) {
  return axis + 1 < brook::abi::kMaxRank ? b.id(Op::Position, axis) : b.constant(Scalar::U32, 0);
}

void LeanRewriter::rewrite(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::Position) return bind(instruction.results, position(instruction.axis()));
  if (op == Op::Resize) return bind(instruction.results, map(instruction.operands[0]));
  if (op != Op::Load && op != Op::Store && op != Op::Atomic) return copy(instruction);
  // It may have more elements than the stream, and than 32 bits can count.
  if (instruction.memory->whole) return copy(instruction);
  Values operands = mapAll(instruction.operands);
  operands[0] = b.convert(lowWord(indexOf(instruction)), Scalar::U64);
  bind(instruction.results, b.access(op, instruction.memory, instruction.fields, operands,
                                     instruction.results.empty() ? 0 : 1, instruction.attribute));
}

/// No work-item lies past the end of a row, so an instance's own element needs no clamp.
const Value* LeanRewriter::indexOf(const Instruction& access) {
  const auto* found = own_.find(&access);
  if (found == own_.end()) return map(access.operands[0]);
  analysis::Coordinates element = found->second;
  for (unsigned axis = 0; axis < element.at.size(); ++axis) element.at[axis] = position(axis);
  return element.index(b);
}

const Value* LeanRewriter::lowWord(const Value* index) {
  if (index->scalar() != Scalar::U64) return b.convert(index, Scalar::U32);
  for (const Op op : {Op::Add, Op::Mul}) {
    if (const Instruction* arithmetic = index->resultOf(op)) {
      const Value* first = lowWord(arithmetic->operands[0]);
      return b.binary(op, first, lowWord(arithmetic->operands[1]));
    }
  }
  const Instruction* widening = index->resultOf(Op::Convert);
  const bool isOfWord = widening && widening->operands[0]->scalar() == Scalar::U32;
  return isOfWord ? widening->operands[0] : b.convert(index, Scalar::U32);
}

void assumeLeanCall(Function& function, const LeanCall& call) {
  const analysis::OwnElements own = analysis::findOwnElements(function);
  Builder builder(*function.context);
  LeanRewriter(builder, call, own).run(function);
}

}  // namespace brcc::passes
