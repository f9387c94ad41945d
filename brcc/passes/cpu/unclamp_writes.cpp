// An index is clamped before it is used, and a scatter's is also tested. Without lanes, only an
// instance that passes the test gets to the write, and its clamp does nothing.
#include <llvm/ADT/STLExtras.h>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

class Unclamper : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::If) return enter(instruction);
    if (instruction.op != Op::Atomic && instruction.op != Op::Store) return copy(instruction);
    Values operands = mapAll(instruction.operands);
    operands[0] = unclamped(instruction.operands[0]);
    bind(instruction.results,
         b.access(instruction.op, instruction.memory, instruction.fields, operands,
                  instruction.results.empty() ? 0 : 1, instruction.attribute));
  }

  void enter(const Instruction& branch) {
    const auto taken = [&] {
      const size_t known = below_.size();
      assume(branch.operands[0]);
      Values results = inlineBlock(branch.blocks[0]);
      below_.truncate(known);
      return results;
    };
    bind(branch.results, b.branch(
                             map(branch.operands[0]), taken,
                             [&] { return inlineBlock(branch.blocks[1]); }, branch.attribute));
  }

  void assume(const Value* condition, unsigned depth = 0) {
    if (const Instruction* test = condition->resultOf(Op::Lt)) {
      below_.emplace_back(test->operands[0], test->operands[1]);
    } else if (const Instruction* both = condition->resultOf(Op::And); both && depth < kDeepest) {
      for (const Value* each : both->operands) assume(each, depth + 1);
    }
  }

  const Value* unclamped(const Value* index, unsigned depth = 0) {
    if (below_.empty() || depth == kDeepest) return map(index);
    if (const Instruction* clamp = index->resultOf(Op::Min)) {
      for (const size_t i : {0, 1}) {
        const Instruction* last = clamp->operands[1 - i]->resultOf(Op::Sub);
        if (last && last->operands[1]->isConstant(1) &&
            llvm::is_contained(below_, std::pair(clamp->operands[i], last->operands[0]))) {
          return map(clamp->operands[i]);
        }
      }
    }
    for (const Op op : {Op::Add, Op::Mul, Op::Convert}) {
      const Instruction* step = index->resultOf(op);
      if (!step || index->scalar() != Scalar::U64) continue;
      Values operands;
      for (const Value* each : step->operands) operands.push_back(unclamped(each, depth + 1));
      return b.pure(op, Scalar::U64, operands);
    }
    return map(index);
  }

  /// Enough for the tests and the index of four axes.
  static constexpr unsigned kDeepest = 8;

  /// Pairs of which the first is known to be less than the second.
  llvm::SmallVector<std::pair<const Value*, const Value*>> below_;
};

}  // namespace

void unclampWrites(Function& function, const Target& /*target*/) {
  Builder builder(*function.context);
  Unclamper(builder).run(function);
}

}  // namespace brcc::passes
