#include "lsp/meanings.h"

#include "kernels/kernel_unit.h"
#include "sema/tree.h"
#include "source/outline.h"

namespace brcc::lsp {

Meanings findMeanings(const PreprocessedSource& source, Diagnostics& diagnostics) {
  const Outline outline = outlineSource(source, diagnostics);
  const KernelUnit kernels(outline.kernelSource, {}, diagnostics);
  Meanings meanings;
  for (const sema::Function& function : kernels.program().functions) {
    for (const sema::Expr* call : function.calls)
      meanings.callees.emplace(call->location, call->function->location);
  }
  for (const sema::Variable& variable : kernels.program().variables) {
    if (variable.type && !variable.type->isError())
      meanings.types.emplace(variable.location, variable.type->name);
  }
  return meanings;
}

}  // namespace brcc::lsp
