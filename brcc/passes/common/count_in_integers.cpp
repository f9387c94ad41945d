// BrookGPU had no integers, so its loops count in floats: `for (j = 0; j < n; j += 1) a[j]`. Each
// turn then rounds and clamps a float, on the units that the real work needs. Such a counter is
// always a whole number, so an integer can stand in for it.
#include <llvm/ADT/STLExtras.h>

#include <cmath>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Adding 1 to this float gives it again, so a counter stops here.
constexpr int kLastFloatCount = 1 << 24;

bool isCounter(const Value* parameter, const Value* first, const Value* next) {
  const Instruction* step = next->resultOf(Op::Add);
  return parameter->scalar() == Scalar::F32 && first->isConstant() &&
         !std::signbit(first->asDouble()) && first->asDouble() < kLastFloatCount &&
         std::trunc(first->asDouble()) == first->asDouble() && step &&
         step->operands[0] == parameter && step->operands[1]->isConstant() &&
         step->operands[1]->asDouble() == 1;
}

bool isUsedAsIndex(const Value* counter, const Block& body) {
  bool isUsed = false;
  walk(body, [&](const Instruction& each) {
    isUsed |= each.op == Op::Coordinate && each.operands[0] == counter;
  });
  return isUsed;
}

class CounterRewriter : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Loop) return rewriteLoop(instruction);
    const auto& operands = instruction.operands;
    const Value* count = operands.empty() ? nullptr : counts_.lookup(operands[0]);
    if (!count) return copy(instruction);

    const Scalar to = instruction.results.empty() ? Scalar::Bool : instruction.results[0]->scalar();
    const bool isToWord = isInteger(to) && bitsOf(to) >= 32;
    if (instruction.op == Op::Coordinate || (instruction.op == Op::Convert && isToWord)) {
      bind(instruction.results, b.convert(count, to));
    } else if (instruction.op == Op::Lt && !operands[1]->definer) {
      // The conversion makes a negative bound and NaN 0, and no count is below those either.
      bind(instruction.results,
           b.lt(count, b.convert(b.unary(Op::Ceil, operands[1]), Scalar::U32)));
    } else {
      copy(instruction);
    }
  }

  /// Adds an integer beside each counter that is used as an index.
  /// The float goes as dead code if nothing else uses it.
  void rewriteLoop(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    Values initial = mapAll(loop.operands);
    Values counters;
    for (const auto [parameter, first, next] :
         llvm::zip(body.parameters, loop.operands, body.yields)) {
      if (!isCounter(parameter, first, next) || !isUsedAsIndex(parameter, body)) continue;
      counters.push_back(parameter);
      initial.push_back(b.convert(first, Scalar::U32));
    }
    bind(loop.results, b.loop(initial, [&](const Values& parameters) {
      const auto counts = llvm::ArrayRef(parameters).take_back(counters.size());
      bind(body.parameters, llvm::ArrayRef(parameters).drop_back(counters.size()));
      for (const auto [counter, count] : llvm::zip(counters, counts)) counts_[counter] = count;
      Values next = inlineBlock(body);
      for (const Value* count : counts) next.push_back(b.min(b.add(count, 1), kLastFloatCount));
      return next;
    }));
  }

  llvm::DenseMap<const Value*, const Value*> counts_;
};

}  // namespace

void countInIntegers(Function& function, const Target& /*target*/) {
  Builder builder(*function.context);
  CounterRewriter(builder).run(function);
}

}  // namespace brcc::passes
