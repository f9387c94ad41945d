// Expressions of a large type. See Note [Large aggregates] in layout.h.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lower/body.h"
#include "lower/usage.h"

namespace brcc::lower {
namespace {

using ir::Values;
using Kind = sema::Expr::Kind;

/// A longer list of constants is copied from a table.
constexpr size_t kMostStoredItems = 16;

/// Whether it is made of literals and constants alone.
bool isFixed(const sema::Expr& expr) {
  if (expr.kind == Kind::Variable) return expr.variable->storage == sema::Variable::Storage::Table;
  constexpr Kind kPlain[] = {Kind::Integer, Kind::Floating, Kind::Construct,
                             Kind::Convert, Kind::Unary,    Kind::Binary};
  return llvm::is_contained(kPlain, expr.kind) &&
         llvm::all_of(expr.operands, [](const sema::Expr* each) { return isFixed(*each); });
}

}  // namespace

void BodyLowering::perform(const sema::Expr& expr) {
  if (isLarge(*expr.type)) {
    largePlace(expr);
  } else {
    value(expr);
  }
}

Place BodyLowering::largePlace(const sema::Expr& expr) {
  switch (expr.kind) {
  case Kind::Variable:
  case Kind::Element:
  case Kind::Member:
  case Kind::Index: return place(expr);
  case Kind::OldValue: return *assigned_;
  case Kind::Assign: return largeAssignment(expr);
  case Kind::Comma: perform(*expr.operands[0]); return largePlace(*expr.operands[1]);
  default: break;
  }
  Place fresh = state_.allocate(*expr.type, expr.type->name);
  initialize(fresh, expr);
  return fresh;
}

/// Gives a place that holds the new value.
Place BodyLowering::largeAssignment(const sema::Expr& expr) {
  const Place target = place(*expr.operands[0]);
  if (const auto updated = collidingUpdate(expr, target))
    return state_.temporary(*expr.type, expr.type->name, *updated);
  const llvm::SaveAndRestore enter(assigned_, &target);
  Place fresh = largePlace(*expr.operands[1]);
  b.setLocation(expr.location);
  ifRunning([&] { state_.copy(target, fresh); });
  return fresh;
}

void BodyLowering::initialize(const Place& zeros, const sema::Expr& expr) {
  const auto arm = [&](size_t i) { return initialize(zeros, *expr.operands[i]), Values(); };
  if (!isLarge(*expr.type)) return state_.write(zeros, value(expr));
  switch (expr.kind) {
  case Kind::Construct: return initializeParts(zeros, expr);
  case Kind::Call: return void(call(expr, &zeros));
  case Kind::Conditional: {
    const ir::Value* condition = scalar(*expr.operands[0]);
    b.setLocation(expr.location);
    return void(state_.branch(condition, [&] { return arm(1); }, [&] { return arm(2); }));
  }
  case Kind::Variable:
  case Kind::Element:
  case Kind::Member:
  case Kind::Index:
  case Kind::OldValue:
  case Kind::Assign:
  case Kind::Comma: return state_.copy(zeros, largePlace(expr));
  default: state_.write(zeros, value(expr));
  }
}

/// A struct or an array has an operand for each of its first members or items.
void BodyLowering::initializeParts(const Place& zeros, const sema::Expr& list) {
  if (list.type->isArray() && list.operands.size() > kMostStoredItems && isFixed(list)) {
    sema::Type listed = *list.type;
    listed.count = list.operands.size();
    Values values;
    for (const sema::Expr* item : list.operands) values.append(value(*item));
    const bool isKnown = llvm::all_of(values, [](auto* each) { return each->isConstant(); });
    return state_.copy(zeros, isKnown ? state_.table(listed, listed.name, values)
                                      : state_.temporary(listed, listed.name, values));
  }
  for (const auto [i, part] : llvm::enumerate(list.operands)) {
    initialize(list.type->isArray() ? state_.item(zeros, b.constant(ir::Scalar::U32, i))
                                    : state_.member(zeros, i),
               *part);
  }
}

/// The argument's own place, if nothing can change that before the call ends. Or else a copy.
Place BodyLowering::largeArgument(const sema::Expr& call, size_t index) {
  const sema::Variable& parameter = *call.function->parameters[index];
  const sema::Expr& argument = *call.operands[index];
  Place given = largePlace(argument);
  given.isInRange = b.boolean(true);  // A fault in the index is not the callee's.
  if (argument.kind == Kind::Call || argument.kind == Kind::Construct) return given;

  const sema::Variable* root = sema::rootOf(argument);
  // These may be other names of what the callee writes.
  const bool isAliased = !root || root->storage == sema::Variable::Storage::Shared ||
                         root->role == sema::Role::Accumulator || root->isIndexed();
  const bool isStable = given.stream ? given.stream->role != sema::Role::Scatter
                                     : !isAliased && !usageOf(*root, call).mayChange;
  if (isStable && !usageOf(parameter, *call.function->body).mayChange) return given;
  return state_.copyOf(given, parameter.name);
}

}  // namespace brcc::lower
