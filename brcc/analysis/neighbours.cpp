#include "analysis/neighbours.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace brcc::analysis {
namespace {

using namespace ir;

constexpr unsigned kDeepestSum = 16;
constexpr size_t kMostTerms = 16;

bool isUniform(const Value* value) {
  return value->isConstant() || !value->isVector() || value->resultOf(Op::Splat);
}

/// An index as a sum of values and a constant, with its clamps and conversions left out.
struct Sum {
  void add(const Value* value, unsigned depth) {
    if (value->isConstant()) {
      constant += value->asSigned();
      return;
    }
    const Instruction* step = value->kind == Value::Kind::Result ? value->definer : nullptr;
    if (!step || depth == kDeepestSum || terms.size() >= kMostTerms || !isPure(step->op) ||
        step->operands.empty() || !isInteger(step->operands[0]->scalar())) {
      return terms.push_back(value->id);
    }
    const Value* first = step->operands.front();
    const Value* last = step->operands.back();
    const bool bounds = llvm::is_contained({Op::Min, Op::Max, Op::And, Op::Rem}, step->op);
    if (step->op == Op::Convert || (bounds && isUniform(last))) {
      add(first, depth + 1);
    } else if (bounds && step->op != Op::Rem && isUniform(first)) {
      add(last, depth + 1);
    } else if (step->op == Op::Add) {
      add(first, depth + 1);
      add(last, depth + 1);
    } else if (step->op == Op::Sub && last->isConstant()) {
      add(first, depth + 1);
      constant -= last->asSigned();
    } else {
      terms.push_back(value->id);
    }
  }

  std::vector<unsigned> terms;
  uint64_t constant = 0;
};

}  // namespace

std::vector<Neighbours> findNeighbours(const Block& block, InstructionTest isWanted) {
  std::vector<Neighbours> found;
  std::map<std::tuple<const Memory*, std::vector<unsigned>, uint64_t>, const Instruction*> single;
  for (const Instruction* each : block.body) {
    if (each->op == Op::BreakIf) single.clear();
    if (each->op != Op::AtomicLanes || !isWanted(*each)) continue;
    Sum index;
    index.add(each->operands[0], 0);
    index.add(each->operands[1], 0);
    llvm::sort(index.terms);
    if (auto left = single.extract({each->memory, index.terms, index.constant - 1})) {
      found.push_back({left.mapped(), each});
    } else if (auto right = single.extract({each->memory, index.terms, index.constant + 1})) {
      found.push_back({each, right.mapped()});
    } else {
      single.try_emplace({each->memory, index.terms, index.constant}, each);
    }
  }
  return found;
}

}  // namespace brcc::analysis
