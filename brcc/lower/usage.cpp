#include "lower/usage.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::lower {
namespace {

using Kind = sema::Expr::Kind;

bool mayChangeOperand(const sema::Expr& expr, size_t index) {
  switch (expr.kind) {
  case Kind::Assign:
  case Kind::Exchange: return index == 0;
  case Kind::Builtin:
    return index == 0 ? sema::isAtomic(expr.builtin) : sema::writesSecondArgument(expr.builtin);
  case Kind::Call: {
    const sema::Variable& parameter = *expr.function->parameters[index];
    return parameter.isCopiedOut() || parameter.role == sema::Role::Scatter ||
           parameter.storage == sema::Variable::Storage::Shared;
  }
  default: return false;
  }
}

class UsageFinder {
public:
  explicit UsageFinder(const sema::Variable& variable) : variable_(variable) {}

  void visit(const sema::Stmt& stmt, bool isInLoop) {
    isInLoop |= stmt.kind == sema::Stmt::Kind::Loop;
    if (stmt.kind == sema::Stmt::Kind::Initialize) visit(*stmt.variable->initializer, isInLoop);
    for (const sema::Expr* expr : {stmt.value, stmt.step}) {
      if (expr) visit(*expr, isInLoop);
    }
    for (const sema::Stmt* child : stmt.children) visit(*child, isInLoop);
  }

  void visit(const sema::Expr& expr, bool isInLoop) {
    use.mayBeReread |= isInLoop && expr.variable == &variable_;
    for (const auto [index, operand] : llvm::enumerate(expr.operands)) {
      if (sema::rootOf(*operand) == &variable_) {
        use.mayChange |= mayChangeOperand(expr, index);
        use.mayBeReread |= expr.kind == Kind::Call && !operand->type->isNumeric();
      }
      visit(*operand, isInLoop);
    }
  }

  Usage use;

private:
  const sema::Variable& variable_;
};

}  // namespace

Usage usageOf(const sema::Variable& variable, const sema::Stmt& stmt) {
  UsageFinder finder(variable);
  finder.visit(stmt, /*isInLoop=*/false);
  return finder.use;
}

Usage usageOf(const sema::Variable& variable, const sema::Expr& expr) {
  UsageFinder finder(variable);
  finder.visit(expr, /*isInLoop=*/false);
  return finder.use;
}

}  // namespace brcc::lower
