#include "analysis/dependence.h"
#include "passes/passes.h"

namespace brcc::passes {

void checkBarriers(const ir::Function& function, Diagnostics& diagnostics) {
  if (!function.isGrouped()) return;
  const analysis::Dependence varying = analysis::varyingInGroup(function);
  ir::walk(function.body, [&](const ir::Instruction& control) {
    if (control.blocks.empty() || !varying.steers(control)) return;
    ir::walk(control, [&](const ir::Instruction& inside) {
      if (inside.op == ir::Op::Barrier) diagnostics.report(inside.location, Diag::DivergentBarrier);
    });
  });
}

}  // namespace brcc::passes
