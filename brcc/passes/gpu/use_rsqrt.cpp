// A GPU has one instruction for 1 / sqrt(x), which rounds differently from the two operations.
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

class RsqrtRewriter : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const Instruction& instruction) override {
    const Instruction* root =
        instruction.op == Op::Div ? instruction.operands[1]->resultOf(Op::Sqrt) : nullptr;
    if (!root || root->operands[0]->scalar() != Scalar::F32) return copy(instruction);
    bind(instruction.results,
         b.mul(map(instruction.operands[0]), b.unary(Op::Rsqrt, map(root->operands[0]))));
  }
};

}  // namespace

void useRsqrt(Function& function, const Target& target) {
  if (!target.fastMath) return;
  Builder builder(*function.context);
  RsqrtRewriter(builder).run(function);
}

}  // namespace brcc::passes
