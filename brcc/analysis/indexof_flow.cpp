#include "analysis/indexof_flow.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace brcc::analysis {
namespace {

using namespace ir;

bool isSingle(const Value* value) { return value->scalar() == Scalar::F32; }

bool variesAlongRow(const Instruction& instruction) {
  const bool isPlace = instruction.op == Op::Position || instruction.op == Op::LocalId;
  return isPlace ? instruction.axis() == 0 : isPerInstance(instruction);
}

}  // namespace

const Instruction* positionBehind(const Value* value) {
  const Instruction* conversion = isSingle(value) ? value->resultOf(Op::Convert) : nullptr;
  if (!conversion) return nullptr;
  const Instruction* position = conversion->operands[0]->resultOf(Op::Position);
  return position ? position : conversion->operands[0]->resultOf(Op::Resize);
}

bool keepsWhole(const Instruction& instruction) {
  if (instruction.op == Op::Math) {
    return isSingle(instruction.results[0]) && instruction.mathFunction() == MathFunction::Fmod;
  }
  return llvm::is_contained({Op::Add, Op::Sub, Op::Mul, Op::MulAdd, Op::Fma, Op::Div, Op::Neg,
                             Op::Abs, Op::Min, Op::Max, Op::Select, Op::Floor, Op::Ceil, Op::Trunc},
                            instruction.op) &&
         isSingle(instruction.results[0]);
}

std::optional<int64_t> constantDivisor(const Instruction& instruction) {
  if (instruction.op != Op::Mul || !instruction.operands[1]->isConstant()) return std::nullopt;
  int exponent = 0;
  const bool isPowerOfTwo = std::frexp(instruction.operands[1]->asDouble(), &exponent) == 0.5;
  if (!isPowerOfTwo || exponent > 0 || exponent < -30) return std::nullopt;
  return int64_t{2} << -exponent;
}

IndexofFlow::IndexofFlow(const Block& body) : alongRow_(body, variesAlongRow) {
  Values positions;
  walk(body, [&](const Instruction& instruction) {
    connect(instruction);
    if (instruction.op == Op::Convert && positionBehind(instruction.results[0])) {
      positions.push_back(instruction.results[0]);
    }
  });
  derived_ = closure(positions, users_);
  Values starts;
  llvm::copy_if(derived_, std::back_inserter(starts),
                [&](const Value* value) { return startsIrregularity(value); });
  irregular_ = closure(starts, users_);
  findUses(body);
}

IndexofFlow::Set IndexofFlow::closure(Values start, const Edges& edges) {
  Set reached;
  while (!start.empty()) {
    const Value* value = start.pop_back_val();
    if (reached.insert(value).second) start.append(edges.lookup(value));
  }
  return reached;
}

void IndexofFlow::connect(const Instruction& instruction) {
  const auto connectEach = [&](llvm::ArrayRef<const Value*> from, const Values& to) {
    for (const auto [source, user] : llvm::zip_equal(from, to)) {
      if (!isSingle(source)) continue;
      users_[source].push_back(user);
      sources_[user].push_back(source);
    }
  };
  if (instruction.op == Op::If) {
    for (const Block& arm : instruction.blocks) connectEach(arm.yields, instruction.results);
  } else if (instruction.op == Op::Loop) {
    const Block& body = instruction.blocks[0];
    connectEach(instruction.operands, body.parameters);
    connectEach(body.yields, body.parameters);
    for (const Instruction* exit : body.body) {
      if (exit->op != Op::BreakIf) continue;
      connectEach(llvm::ArrayRef(exit->operands).drop_front(), instruction.results);
    }
  } else if (keepsWhole(instruction)) {
    for (const Value* operand : instruction.operands) connectEach(operand, instruction.results);
  }
}

bool IndexofFlow::startsIrregularity(const Value* value) const {
  if (!varies(value) || positionBehind(value)) return false;
  const Values sources = sources_.lookup(value);
  if (llvm::any_of(sources, [&](auto* each) { return varies(each) && !isDerived(each); })) {
    return true;
  }
  const Instruction& definer = *value->definer;
  if (definer.op == Op::Loop) return false;
  if (definer.op == Op::If) return varies(definer.operands[0]);
  if (llvm::count_if(definer.operands, [&](auto* each) { return varies(each); }) != 1) return true;
  switch (definer.op) {
  case Op::Mul:
  case Op::MulAdd:
  case Op::Fma:
    return constantDivisor(definer) || varies(definer.operands[1]) ||
           (varies(definer.operands[0]) && !definer.operands[1]->isConstant());
  case Op::Div:
  case Op::Math:
  case Op::Abs:
  case Op::Select: return true;
  default: return false;
  }
}

size_t IndexofFlow::comparedSide(const Instruction& comparison) const {
  return varies(comparison.operands[1]) || !isDerived(comparison.operands[0]);
}

void IndexofFlow::findUses(const Block& body) {
  Set indices;
  walk(body, [&](const Instruction& each) {
    if (each.op == Op::Coordinate) indices.insert(each.operands[0]);
  });
  Values taken;
  walk(body, [&](const Instruction& each) {
    bool takes =
        (each.op == Op::Coordinate || each.op == Op::Convert) && isDerived(each.operands[0]);
    if (isComparison(each.op)) {
      const Value* compared = each.operands[comparedSide(each)];
      const Value* bound = each.operands[1 - comparedSide(each)];
      // An irregular float is mostly no position at all, unless it is an index too.
      takes = isDerived(compared) && !varies(bound) &&
              (!isIrregular(compared) || indices.contains(compared));
    }
    if (!takes) return;
    uses_.insert(&each);
    taken.append(each.operands);
  });
  needed_ = closure(taken, sources_);
}

}  // namespace brcc::analysis
