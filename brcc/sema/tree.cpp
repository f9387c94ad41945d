#include "sema/tree.h"

#include <llvm/ADT/SetVector.h>

namespace brcc::sema {

using Kind = Expr::Kind;

bool isAtomic(Builtin builtin) {
  return llvm::is_contained(
      {Builtin::AtomicAdd, Builtin::AtomicAnd, Builtin::AtomicCompareExchange,
       Builtin::AtomicExchange, Builtin::AtomicMax, Builtin::AtomicMin, Builtin::AtomicOr},
      builtin);
}

const Variable* rootOf(const Expr& place) {
  switch (place.kind) {
  case Kind::Variable:
  case Kind::Element: return place.variable;
  case Kind::Member:
  case Kind::Index:
  case Kind::Swizzle: return rootOf(*place.operands[0]);
  default: return nullptr;
  }
}

bool reaches(const Function& function, llvm::function_ref<bool(const Function&)> holds) {
  llvm::SetVector<const Function*> found;
  found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next) {
    if (holds(*found[next])) return true;
    for (const Expr* call : found[next]->calls) found.insert(call->function);
  }
  return false;
}

}  // namespace brcc::sema
