// A GPU has no use for the special cases that give a CPU's lanes wide loads. For SSE, which few
// machines are left with, they are not worth their compile time.
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

class ShortcutDropper : public ir::Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const ir::Instruction& instruction) override {
    if (!instruction.has(ir::Hint::Shortcut)) return copy(instruction);
    bind(instruction.results, inlineBlock(instruction.blocks[1]));
  }
};

}  // namespace

void dropShortcuts(ir::Function& function, const Target& /*target*/) {
  ir::Builder builder(*function.context);
  ShortcutDropper(builder).run(function);
}

}  // namespace brcc::passes
