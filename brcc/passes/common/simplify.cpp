#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {

void simplify(ir::Function& function, const Target& /*target*/) {
  // The builder does the folding. A second round sees the branches that dead code kept too costly
  // to flatten, and the loop parameters that only the first round showed to be constant.
  for (int round = 0; round < 2; ++round) {
    ir::Builder builder(*function.context);
    ir::Rewriter(builder).run(function);
    removeDeadCode(function);
  }
}

}  // namespace brcc::passes
