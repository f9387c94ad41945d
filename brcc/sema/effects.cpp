#include "sema/effects.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;

bool isEffect(const Expr& builtin) {
  return builtin.type->isVoid() || writesSecondArgument(builtin.builtin) ||
         isAtomic(builtin.builtin);
}

/// Whether it can discard, or wait for its group. A barrier gives no value, so it is a statement.
bool actsOnInstance(const Stmt* stmt) {
  return stmt->kind == Stmt::Kind::Discard ||
         (stmt->kind == Stmt::Kind::Expression && stmt->value->type->isVoid() &&
          stmt->value->kind != Kind::Call) ||
         llvm::any_of(stmt->children, actsOnInstance);
}

bool onlyReturns(const Function& kernel) {
  const auto isWritable = [](const Variable* parameter) {
    return parameter->isCopiedOut() || parameter->role == Role::Scatter ||
           parameter->storage == Variable::Storage::Shared;
  };
  // An empty kernel is a hook that does nothing on purpose.
  return llvm::none_of(kernel.parameters, isWritable) && !reaches(kernel, [](const Function& each) {
           return !each.body || each.body->children.empty() || each.prints || each.asserts ||
                  actsOnInstance(each.body);
         });
}

std::string explain(const Expr& expr) {
  if (expr.kind == Kind::Binary && expr.op == Operator::Equal && rootOf(*expr.operands[0])) {
    return "; '==' compares, and '=' assigns";
  }
  if (expr.kind == Kind::Call && expr.type->isVoid()) {
    return ", since '" + expr.function->name + "' changes only its own copies of its arguments; " +
           "declare its result 'out'";
  }
  return ", since its value is not used";
}

void checkDropped(const Expr& expr, Diagnostics& diagnostics) {
  if (expr.kind == Kind::Comma && expr.operands.size() == 2) {
    for (const Expr* operand : expr.operands) checkDropped(*operand, diagnostics);
  } else if (onlyGivesValue(expr)) {
    diagnostics.report(expr.location, Diag::NoEffect, explain(expr));
  }
}

void checkStatement(const Stmt& stmt, Diagnostics& diagnostics) {
  if (stmt.kind == Stmt::Kind::Expression) checkDropped(*stmt.value, diagnostics);
  if (stmt.step) checkDropped(*stmt.step, diagnostics);
  for (const Stmt* child : stmt.children) checkStatement(*child, diagnostics);
}

}  // namespace

bool onlyGivesValue(const Expr& expr) {
  switch (expr.kind) {
  case Kind::Invalid:
  case Kind::Assign:
  case Kind::Exchange: return false;
  case Kind::Call: return onlyReturns(*expr.function);
  case Kind::Builtin: return !isEffect(expr);
  // With one operand it is a cast to void, which drops a value on purpose.
  case Kind::Comma: return expr.operands.size() == 2 && onlyGivesValue(*expr.operands[1]);
  case Kind::Convert:
  case Kind::Logical: return onlyGivesValue(*expr.operands.back());
  case Kind::Conditional:
    return onlyGivesValue(*expr.operands[1]) && onlyGivesValue(*expr.operands[2]);
  default: return true;
  }
}

void checkEffects(const Function& function, Diagnostics& diagnostics) {
  checkStatement(*function.body, diagnostics);
}

}  // namespace brcc::sema
