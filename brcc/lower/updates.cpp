// Walks the statements of a reduce function, and of those that it hands an accumulator to.
#include "lower/updates.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

#include "lower/layout.h"
#include "lower/update_forms.h"

namespace brcc::lower {
namespace {

using sema::Expr;
using sema::Role;
using sema::Stmt;
using Kind = sema::Expr::Kind;

constexpr const char* kOperationNames[] = {"",     "'+'",  "'*'", "'&'", "'|'",        "'^'",
                                           "'||'", "'&&'", "min", "max", "an operator"};

/// The assignment that is all of a statement, or null.
const Expr* soleAssignment(const Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::Block && stmt.children.size() == 1)
    return soleAssignment(*stmt.children[0]);
  const bool assigns = stmt.kind == Stmt::Kind::Expression && stmt.value->kind == Kind::Assign;
  return assigns ? stmt.value : nullptr;
}

bool mayWrite(const Expr* expr, const sema::Variable& variable) {
  if (!expr) return false;
  for (const auto [i, operand] : llvm::enumerate(expr->operands)) {
    const bool isTarget =
        expr->kind == Kind::Call ? expr->function->parameters[i]->isCopiedOut() ||
                                       expr->function->parameters[i]->role == Role::Scatter
        : expr->kind == Kind::Builtin
            ? i == 1 && sema::writesSecondArgument(expr->builtin)
            : i == 0 && (expr->kind == Kind::Assign || expr->kind == Kind::Exchange);
    if ((isTarget && sema::rootOf(*operand) == &variable) || mayWrite(operand, variable))
      return true;
  }
  return false;
}

bool mayWrite(const Stmt& stmt, const sema::Variable& variable) {
  const Expr* value = stmt.kind == Stmt::Kind::Initialize ? stmt.variable->initializer : stmt.value;
  return mayWrite(value, variable) || mayWrite(stmt.step, variable) ||
         llvm::any_of(stmt.children, [&](const Stmt* each) { return mayWrite(*each, variable); });
}

bool mayDiscard(const sema::Function& function) {
  return llvm::any_of(function.calls, [](const Expr* call) { return discards(*call->function); });
}

class Walker {
public:
  Walker(const sema::Function& function, llvm::function_ref<bool(const sema::Function&)> isOperator)
      : function_(function), isOperator_(isOperator), mayHaveLeft_(mayDiscard(function)) {
    for (const sema::Variable* parameter : function.parameters) {
      if (parameter->role != Role::Accumulator) continue;
      CellNames cells(leafCount(*parameter->type));
      for (CellName& cell : cells) {
        cell.first = owners_.size();
        owners_.push_back(parameter);
      }
      scope_.bind(*parameter, std::move(cells));
    }
    updates_.operations.resize(owners_.size());
  }

  std::variant<Updates, Obstacle> run() {
    statement(*function_.body);
    if (obstacle_) return *obstacle_;
    for (const size_t part : certainParts_) updates_.operatorParts[part].isCertain = true;
    return std::move(updates_);
  }

private:
  void obstruct(Location where, std::string cause, std::string advice) {
    if (!obstacle_) obstacle_ = {where, std::move(cause), std::move(advice)};
  }

  void refuseUse(const Expr* expr) {
    const Expr* use = expr ? scope_.firstUse(*expr) : nullptr;
    if (!use) return;
    const std::string& name = use->variable->name;
    obstruct(
        use->location, "'" + name + "' is used outside an update",
        llvm::formatv("use it only in updates such as '{0} += e' or '{0} = max({0}, e)', where "
                      "e uses no accumulator, and work out the rest from the results",
                      name));
  }

  void refuseCondition(const Expr& condition) {
    const Expr* use = scope_.firstUse(condition);
    if (!use) return;
    const std::string& name = use->variable->name;
    obstruct(use->location, "a condition depends on '" + name + "'",
             llvm::formatv("'if (e < {0}) {0} = e;' may have no other statement and no 'else'; to "
                           "keep more with the best term, pass a struct of both to an operator",
                           name));
  }

  /// Walks what may not run for every element.
  void perhaps(llvm::function_ref<void()> walk) {
    const llvm::SaveAndRestore keep(certainParts_);
    walk();
  }

  void statement(const Stmt& stmt) {
    const auto children = [&] {
      for (const Stmt* child : stmt.children) statement(*child);
    };
    if (obstacle_) return;
    switch (stmt.kind) {
    case Stmt::Kind::Block: return children();
    case Stmt::Kind::Initialize: return refuseUse(stmt.variable->initializer);
    case Stmt::Kind::Expression: return effect(*stmt.value);
    case Stmt::Kind::If: return branch(stmt);
    case Stmt::Kind::Return:
    case Stmt::Kind::Discard: mayHaveLeft_ = true; [[fallthrough]];
    default:
      refuseUse(stmt.value);
      perhaps([&] {
        children();
        if (stmt.step) effect(*stmt.step);
      });
    }
  }

  void branch(const Stmt& stmt) {
    if (scope_.firstUse(*stmt.value)) {
      const Expr* assignment =
          stmt.children.size() == 1 ? soleAssignment(*stmt.children[0]) : nullptr;
      if (!assignment) return refuseCondition(*stmt.value);
      UpdateMatcher matcher(scope_, *assignment->operands[0], updates_);
      const auto operation = matcher.assignIf(*stmt.value, *assignment->operands[1]);
      if (!operation) return refuseCondition(*stmt.value);
      return record(matcher.cells()[0], *operation, stmt.location);
    }
    std::set<size_t> afterFirst;
    perhaps([&] {
      statement(*stmt.children[0]);
      afterFirst = certainParts_;
    });
    if (stmt.children.size() > 1) statement(*stmt.children[1]);
    std::erase_if(certainParts_, [&](size_t part) { return !afterFirst.contains(part); });
  }

  /// An expression whose value is not used.
  void effect(const Expr& expr) {
    if (!scope_.firstUse(expr)) return;
    switch (expr.kind) {
    case Kind::Assign:
    case Kind::Exchange: return assignment(expr);
    case Kind::Call: return call(expr);
    case Kind::Convert:
    case Kind::Comma:
      for (const Expr* operand : expr.operands) effect(*operand);
      return;
    case Kind::Logical:
    case Kind::Conditional:
      refuseUse(expr.operands[0]);
      for (const Expr* arm : llvm::drop_begin(expr.operands)) perhaps([&] { effect(*arm); });
      return;
    default: refuseUse(&expr);
    }
  }

  void assignment(const Expr& expr) {
    UpdateMatcher matcher(scope_, *expr.operands[0], updates_);
    if (matcher.cells().empty()) return refuseUse(&expr);
    for (const auto [leaf, cell] : llvm::enumerate(matcher.cells())) {
      const auto operation = matcher.assign(*expr.operands[1], leaf);
      if (!operation) return refuseUse(&expr);
      if (operation != Operation::None) record(cell, *operation, expr.location);
    }
  }

  void record(const CellName& cell, Operation operation, Location where) {
    for (const unsigned offset : cell.offsets()) {
      Operation& known = updates_.operations[cell.first + offset];
      if (known != Operation::None && known != operation) {
        refuseMixture(cell.first, kOperationNames[static_cast<size_t>(known)],
                      kOperationNames[static_cast<size_t>(operation)], where);
      }
      known = operation;
    }
  }

  void refuseMixture(unsigned cell, llvm::StringRef one, llvm::StringRef other, Location where) {
    obstruct(where,
             llvm::formatv("'{0}' is updated by {1} and by {2}", owners_[cell]->name, one, other),
             "give each operation an accumulator of its own");
  }

  void call(const Expr& expr) {
    const sema::Function& callee = *expr.function;
    AccumulatorScope inner;
    std::set<unsigned> given;
    for (const auto [parameter, argument] : llvm::zip(callee.parameters, expr.operands)) {
      CellNames cells = scope_.cellsOf(*argument);
      const bool isHandedOver =
          !cells.empty() && parameter->isCopiedOut() && parameter->type == argument->type &&
          llvm::all_of(cells, [&](auto& cell) { return given.insert(cell.first).second; });
      isHandedOver ? inner.bind(*parameter, std::move(cells)) : refuseUse(argument);
    }
    if (obstacle_) return;
    if (callee.isReduce && isOperator_(callee)) return operatorCall(expr);

    const llvm::SaveAndRestore enter(scope_, std::move(inner));
    const llvm::SaveAndRestore nest(isInCallee_, true);
    // A `return` there ends only the callee.
    const llvm::SaveAndRestore resume(mayHaveLeft_);
    statement(*callee.body);
  }

  /// Whether it can be evaluated where partial results are joined, and no element is at hand.
  bool isSameForAllElements(const Expr& expr) const {
    if (const sema::Variable* variable = expr.variable;
        variable && variable->storage != sema::Variable::Storage::Table) {
      if (isInCallee_ || variable->storage != sema::Variable::Storage::Parameter) return false;
      if (variable->role != Role::Gather &&
          (variable->role != Role::Constant || mayWrite(*function_.body, *variable))) {
        return false;
      }
    }
    const bool isPosition =
        expr.kind == Kind::IndexOf || (expr.kind == Kind::Builtin && expr.operands.empty()) ||
        (expr.function &&
         sema::reaches(*expr.function, std::mem_fn(&sema::Function::usesPosition)));
    return !isPosition && llvm::all_of(expr.operands, [&](const Expr* operand) {
      return isSameForAllElements(*operand);
    });
  }

  static bool areSameOperator(const Expr& a, const Expr& b) {
    return a.function == b.function &&
           llvm::all_of(llvm::zip(a.function->parameters, a.operands, b.operands), [](auto each) {
             const auto [parameter, x, y] = each;
             return parameter->role == Role::Input || parameter->role == Role::Accumulator ||
                    isSameValue(*x, *y);
           });
  }

  void operatorCall(const Expr& call) {
    const sema::Function& callee = *call.function;
    for (const auto [parameter, argument] : llvm::zip(callee.parameters, call.operands)) {
      if (parameter->role == Role::Input || parameter->role == Role::Accumulator) continue;
      if (isPure(*argument) && isSameForAllElements(*argument)) continue;
      obstruct(
          argument->location,
          llvm::formatv("'{0}' of the operator '{1}' may differ between elements", parameter->name,
                        callee.name),
          "make it of the reduce function's own constants and gathers, or move it into the term");
    }
    updates_.operatorCalls.insert(&call);
    const CellNames cells =
        scope_.cellsOf(*call.operands[parameterWith(callee, Role::Accumulator)]);
    const std::vector<unsigned> offsets = cells[0].offsets();
    for (const unsigned offset : offsets) {
      std::vector<unsigned> numbers;
      for (const CellName& cell : cells) numbers.push_back(cell.first + offset);
      const size_t part = partOf(std::move(numbers), call);
      if (cells[0].subscripts.empty() && !mayHaveLeft_) certainParts_.insert(part);
    }
  }

  size_t partOf(std::vector<unsigned> cells, const Expr& call) {
    std::vector<Updates::OperatorPart>& parts = updates_.operatorParts;
    const auto known = llvm::find_if(parts, [&](auto& part) { return part.cells == cells; });
    if (known != parts.end() && areSameOperator(*known->call, call)) return known - parts.begin();
    for (const unsigned cell : cells) {
      if (updates_.operations[cell] == Operation::Operator)
        refuseMixture(cell, "one operator", "another", call.location);
      record({cell, {}}, Operation::Operator, call.location);
    }
    parts.push_back({std::move(cells), &call});
    return parts.size() - 1;
  }

  const sema::Function& function_;
  llvm::function_ref<bool(const sema::Function&)> isOperator_;
  /// The accumulator of each cell.
  std::vector<const sema::Variable*> owners_;
  AccumulatorScope scope_;
  bool isInCallee_ = false;
  /// Whether some element may not get this far.
  bool mayHaveLeft_;
  std::set<size_t> certainParts_;
  Updates updates_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace

bool Updates::mayLackTerms() const {
  return !llvm::all_of(operatorParts, std::mem_fn(&OperatorPart::isCertain));
}

std::variant<Updates, Obstacle> findUpdates(
    const sema::Function& function, llvm::function_ref<bool(const sema::Function&)> isOperator) {
  return Walker(function, isOperator).run();
}

size_t parameterWith(const sema::Function& function, Role role) {
  const auto hasRole = [&](const sema::Variable* parameter) { return parameter->role == role; };
  return llvm::find_if(function.parameters, hasRole) - function.parameters.begin();
}

}  // namespace brcc::lower
