#include <llvm/Support/SaveAndRestore.h>

#include <set>

#include "sema/checker.h"
#include "sema/constants.h"
#include "sema/control_flow.h"
#include "sema/variable_use.h"

namespace brcc::sema {
namespace {

using Kind = Stmt::Kind;
using SyntaxKind = syntax::Stmt::Kind;

}  // namespace

Stmt* Checker::makeStmt(Kind kind, Location location, const Expr* value) {
  Stmt& stmt = program_.statements.emplace_back();
  stmt.kind = kind;
  stmt.location = location;
  stmt.value = value;
  return &stmt;
}

void Checker::body(Function& function, const syntax::Function& syntax) {
  if (syntax.hasSyntaxErrors) return;
  function_ = &function;
  Scope parameters{scope_, {}};
  const llvm::SaveAndRestore enter(scope_, &parameters);
  for (const Variable* parameter : function.parameters) {
    declare({parameter->name, parameter->location}, parameter);
  }
  function.body = statement(*syntax.body);
  // What could not be checked is missing from the tree, and may have been the write.
  if (analyzer_.diagnostics_.hasErrors()) return;
  checkVariableUse(function, analyzer_.diagnostics_);
  if (!function.returnType->isVoid() && reachesEnd(*function.body)) {
    error(function.location, Diag::MissingReturn, function.name);
  }
}

Stmt* Checker::block(llvm::ArrayRef<const syntax::Stmt*> statements, Location location) {
  Scope scope{scope_, {}};
  const llvm::SaveAndRestore enter(scope_, &scope);
  Stmt* block = makeStmt(Kind::Block, location);
  for (const syntax::Stmt* stmt : statements) {
    if (stmt->declaration) {
      declaration(*stmt->declaration, &block->children);
    } else {
      block->children.push_back(statement(*stmt));
    }
  }
  return block;
}

const Stmt* Checker::statement(const syntax::Stmt& stmt) {
  const auto misplaced = [&](const char* word, const char* why) {
    return makeStmt(Kind::Expression, stmt.location,
                    error(stmt.location, Diag::Misplaced, word, why));
  };
  switch (stmt.kind) {
  case SyntaxKind::Block: {
    Stmt* checked = block(stmt.children, stmt.location);
    checked->end = stmt.end;
    return checked;
  }
  case SyntaxKind::Declaration: return block(&stmt, stmt.location);
  case SyntaxKind::Using:
    if (stmt.import) addImport(*stmt.import);
    return makeStmt(Kind::Block, stmt.location);
  case SyntaxKind::Expression:
    if (stmt.value->kind == syntax::Expr::Kind::Name && stmt.value->text == "discard" &&
        !lookUp({"discard", stmt.location})) {
      return makeStmt(Kind::Discard, stmt.location);
    }
    return makeStmt(Kind::Expression, stmt.location, discarded(*stmt.value));
  case SyntaxKind::If: {
    Stmt* branch = makeStmt(Kind::If, stmt.location, condition(*stmt.value));
    for (const syntax::Stmt* arm : stmt.children) {
      const llvm::SaveAndRestore enter(mayRun_, mayRunIf(*branch->value, branch->children.empty()));
      branch->children.push_back(statement(*arm));
    }
    return branch;
  }
  case SyntaxKind::While:
  case SyntaxKind::DoWhile:
  case SyntaxKind::For: return loop(stmt);
  case SyntaxKind::Switch: return switchStatement(stmt);
  case SyntaxKind::Case:
    return misplaced(stmt.value ? "case" : "default",
                     "must stand directly in the body of a switch");
  case SyntaxKind::Break:
    if (loopDepth_ + switchDepth_ == 0) return misplaced("break", "is not in a loop or a switch");
    return makeStmt(Kind::Break, stmt.location);
  case SyntaxKind::Continue:
    if (loopDepth_ == 0) return misplaced("continue", "is not in a loop");
    return makeStmt(Kind::Continue, stmt.location);
  case SyntaxKind::Return: return returnStatement(stmt);
  }
  llvm_unreachable("unknown statement");
}

/// An expression that is a statement, in which a comma only separates.
const Expr* Checker::discarded(const syntax::Expr& expr) {
  if (expr.kind != syntax::Expr::Kind::Comma) return value(expr);
  const Exprs parts{discarded(*expr.operands[0]), discarded(*expr.operands[1])};
  return make(Expr::Kind::Comma, expr.location, parts[1]->type, parts);
}

const Stmt* Checker::loop(const syntax::Stmt& stmt) {
  Scope scope{scope_, {}};
  const llvm::SaveAndRestore enter(scope_, &scope);
  Stmt* whole = makeStmt(Kind::Block, stmt.location);
  if (stmt.kind == SyntaxKind::For) {
    const syntax::Stmt& start = *stmt.children.front();
    if (start.declaration) {
      declaration(*start.declaration, &whole->children);
    } else {
      whole->children.push_back(statement(start));
    }
  }
  Stmt* loop = makeStmt(Kind::Loop, stmt.location, stmt.value ? condition(*stmt.value) : nullptr);
  loop->step = stmt.step ? discarded(*stmt.step) : nullptr;
  loop->testsLast = stmt.kind == SyntaxKind::DoWhile;
  const llvm::SaveAndRestore inside(loopDepth_, loopDepth_ + 1);
  loop->children.push_back(statement(*stmt.children.back()));
  whole->children.push_back(loop);
  return whole;
}

const Stmt* Checker::switchStatement(const syntax::Stmt& stmt) {
  const Expr* selector = value(*stmt.value);
  if (!selector->isError() && !(selector->type->isIntegral() && selector->type->isScalar())) {
    selector =
        error(stmt.value->location, Diag::BadOperand, "switch", "an integer", selector->type->name);
  }
  const Type* type = types_.numeric(promote(selector->type->scalar));
  Stmt* result = makeStmt(Kind::Switch, stmt.location, convert(selector, type));

  Scope scope{scope_, {}};
  const llvm::SaveAndRestore enter(scope_, &scope);
  const llvm::SaveAndRestore inside(switchDepth_, switchDepth_ + 1);
  const syntax::Stmt* body = stmt.children.front();
  std::set<std::optional<int64_t>> labels;
  for (const syntax::Stmt* child :
       body->kind == SyntaxKind::Block ? body->children : stmt.children) {
    if (child->declaration) {
      declaration(*child->declaration, &result->children);
    } else if (child->kind != SyntaxKind::Case) {
      result->children.push_back(statement(*child));
    } else {
      const auto number =
          child->value ? constantInteger(*child->value, "a case label") : std::nullopt;
      if (child->value && !number) continue;
      const Expr* label =
          number ? convert(integer(*number, Scalar::Long, child->location), type) : nullptr;
      if (!labels.insert(label ? evaluateInteger(*label) : std::nullopt).second) {
        error(child->location, Diag::DuplicateCase);
      }
      result->children.push_back(makeStmt(Kind::Case, child->location, label));
    }
  }
  return result;
}

const Stmt* Checker::returnStatement(const syntax::Stmt& stmt) {
  const Type* type = function_->returnType;
  const bool isList = stmt.value && stmt.value->kind == syntax::Expr::Kind::List;
  if (isList && !type->isVoid()) {
    return makeStmt(Kind::Return, stmt.location, initializer(*stmt.value, type));
  }
  const Expr* result = stmt.value ? value(*stmt.value) : nullptr;
  if (!result && !type->isVoid() && !type->isError()) {
    error(stmt.location, Diag::BadReturn, function_->name, "must return a value");
  } else if (result && type->isVoid() && !result->type->isVoid() && !result->isError()) {
    error(stmt.location, Diag::BadReturn, function_->name, "is void, so it cannot return a value");
  } else if (result) {
    result = convert(result, type);
  }
  return makeStmt(Kind::Return, stmt.location, result);
}

}  // namespace brcc::sema
