#include "sema/variable_use.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;

/// The argument of a built-in that it writes to, or null.
const Expr* targetOf(const Expr& call) {
  if (writesSecondArgument(call.builtin)) return call.operands[1];
  return isAtomic(call.builtin) || call.builtin == Builtin::Push ? call.operands[0] : nullptr;
}

// Note [Reads before writes]
// The body is walked in the order of its text. A write to any part of a variable, under any
// condition, counts as setting it for all that follows. Only a loop can bring a later write before
// a read, and only if the read may be skipped in the first turn: `if (i > 0) use(previous)`. So a
// write pardons such reads of its loop. An update like `sum += x` sets nothing, as it reads first.
class Walker {
public:
  void statement(const Stmt& stmt) {
    switch (stmt.kind) {
    case Stmt::Kind::Declare:
      if (stmt.variable->storage == Variable::Storage::Local && !stmt.variable->initializer) {
        locals_[stmt.variable].outerLoops = loops_.size();
      }
      return;
    case Stmt::Kind::Initialize: return expression(*stmt.variable->initializer);
    case Stmt::Kind::Loop: return loop(stmt);
    case Stmt::Kind::Continue:
      if (!loops_.empty()) loops_.back().mayHaveContinued = true;
      return;
    default: break;
    }
    if (stmt.value) expression(*stmt.value);
    const llvm::SaveAndRestore enter(guards_, guards_ + (stmt.kind != Stmt::Kind::Block));
    for (const Stmt* child : stmt.children) statement(*child);
  }

  void report(const Function& function, Diagnostics& diagnostics) const {
    const auto has = [&](Role role) { return [=](const Variable* p) { return p->role == role; }; };
    // The one output of a kernel that has other effects may be there only to give it a range.
    const bool needsRange = llvm::count_if(function.parameters, has(Role::Output)) == 1 &&
                            (llvm::any_of(function.parameters, has(Role::Scatter)) ||
                             !function.calls.empty() || function.prints || function.asserts);
    for (const Variable* parameter : function.parameters) {
      if (parameter->role == Role::Vout && !pushed_.contains(parameter)) {
        diagnostics.report(parameter->location, Diag::NeverWritten, "vout", parameter->name,
                           "pushed");
      } else if (!written_.contains(parameter) &&
                 (parameter->role == Role::Scatter ||
                  (parameter->role == Role::Output && !needsRange))) {
        diagnostics.report(parameter->location, Diag::NeverWritten, "output", parameter->name,
                           "written");
      }
    }
    for (const auto& [variable, local] : locals_) {
      if (!local.earlyRead.isValid()) continue;
      diagnostics.report(local.earlyRead, Diag::ReadBeforeSet, variable->name);
      diagnostics.report(variable->location, Diag::DeclaredHere, variable->name);
    }
  }

private:
  struct Local {
    /// The loops around its declaration, each turn of which makes it anew.
    size_t outerLoops = 0;
    bool isSet = false;
    Location earlyRead;
    /// The loop in which a write would pardon that read, or null.
    const Stmt* pardoningLoop = nullptr;
  };

  struct OpenLoop {
    const Stmt* stmt;
    unsigned guards;
    bool mayHaveContinued = false;
  };

  struct OpenAssignment {
    const Variable* target;
    unsigned guards;
    bool isUpdate = false;
  };

  void loop(const Stmt& stmt) {
    const llvm::SaveAndRestore enter(guards_, guards_ + 1);
    loops_.push_back({&stmt, guards_});
    if (stmt.value && !stmt.testsLast) expression(*stmt.value);
    statement(*stmt.children[0]);
    if (stmt.step) expression(*stmt.step);
    if (stmt.value && stmt.testsLast) expression(*stmt.value);
    loops_.pop_back();
  }

  void expression(const Expr& expr) {
    // A stream that others write must be declared a scatter even where it is only read.
    if (expr.variable && expr.variable->role == Role::Scatter) written_.insert(expr.variable);
    switch (expr.kind) {
    case Kind::Variable: return read(*expr.variable, expr.location);
    case Kind::OldValue: return read(*assignment_->target, expr.location);
    case Kind::Assign:
    case Kind::Exchange: return assignment(expr);
    case Kind::Call:
    case Kind::Builtin: return call(expr);
    case Kind::Logical:
    case Kind::Conditional:
    case Kind::Select: {
      expression(*expr.operands[0]);
      const llvm::SaveAndRestore enter(guards_, guards_ + 1);
      for (const Expr* arm : llvm::drop_begin(expr.operands)) expression(*arm);
      return;
    }
    default: break;
    }
    // `(void)unused;` reads nothing.
    if (expr.type->isVoid() && expr.operands.size() == 1 && rootOf(*expr.operands[0])) return;
    for (const Expr* operand : expr.operands) expression(*operand);
  }

  void subscriptsOf(const Expr& place) {
    const bool hasBase = !place.variable;
    if (hasBase) subscriptsOf(*place.operands[0]);
    for (const Expr* index : llvm::drop_begin(place.operands, hasBase)) expression(*index);
  }

  void assignment(const Expr& expr) {
    subscriptsOf(*expr.operands[0]);
    OpenAssignment open{rootOf(*expr.operands[0]), guards_};
    const llvm::SaveAndRestore enter(assignment_, &open);
    expression(*expr.operands[1]);
    written_.insert(open.target);
    if (!open.isUpdate) set(*open.target);
  }

  void call(const Expr& expr) {
    const auto isTarget = [&](size_t i) {
      if (!expr.function) return expr.operands[i] == targetOf(expr);
      const Variable& parameter = *expr.function->parameters[i];
      return parameter.isCopiedOut() || parameter.role == Role::Scatter;
    };
    for (const auto [i, argument] : llvm::enumerate(expr.operands)) {
      isTarget(i) ? subscriptsOf(*argument) : expression(*argument);
    }
    for (const auto [i, argument] : llvm::enumerate(expr.operands)) {
      if (!isTarget(i)) continue;
      const bool pushes = expr.function ? expr.function->parameters[i]->role == Role::Vout
                                        : expr.builtin == Builtin::Push;
      (pushes ? pushed_ : written_).insert(rootOf(*argument));
      set(*rootOf(*argument));
    }
  }

  /// The outermost loop that runs several turns in one life of a local, or null.
  const OpenLoop* loopOf(const Local& local) const {
    return local.outerLoops < loops_.size() ? &loops_[local.outerLoops] : nullptr;
  }

  void read(const Variable& variable, Location where) {
    if (assignment_ && assignment_->target == &variable && assignment_->guards == guards_) {
      assignment_->isUpdate = true;
    }
    auto* const found = locals_.find(&variable);
    if (found == locals_.end() || found->second.isSet || found->second.earlyRead.isValid()) return;
    Local& local = found->second;
    local.earlyRead = where;
    const OpenLoop* loop = loopOf(local);
    if (loop && (loop->guards != guards_ || loop->mayHaveContinued))
      local.pardoningLoop = loop->stmt;
  }

  void set(const Variable& variable) {
    auto* const found = locals_.find(&variable);
    if (found == locals_.end()) return;
    Local& local = found->second;
    local.isSet = true;
    const OpenLoop* loop = loopOf(local);
    if (loop && loop->stmt == local.pardoningLoop) local.earlyRead = {};
  }

  llvm::MapVector<const Variable*, Local> locals_;
  llvm::DenseSet<const Variable*> written_;
  llvm::DenseSet<const Variable*> pushed_;
  std::vector<OpenLoop> loops_;
  OpenAssignment* assignment_ = nullptr;
  /// How many branches and loops enclose what is being walked.
  unsigned guards_ = 0;
};

}  // namespace

void checkVariableUse(const Function& function, Diagnostics& diagnostics) {
  Walker walker;
  walker.statement(*function.body);
  walker.report(function, diagnostics);
}

}  // namespace brcc::sema
