#include "lower/update_forms.h"

#include <llvm/ADT/STLExtras.h>

#include "lower/cell_tracer.h"
#include "lower/layout.h"

namespace brcc::lower {
namespace {

using sema::Builtin;
using sema::Expr;
using sema::Operator;
using Kind = sema::Expr::Kind;
using Match = UpdateMatcher::Match;

bool readsOldValue(const Expr& expr) {
  if (expr.kind == Kind::Assign || expr.kind == Kind::Exchange) return false;
  return expr.kind == Kind::OldValue ||
         llvm::any_of(expr.operands, [](const Expr* each) { return readsOldValue(*each); });
}

/// Two steps on one cell make an update only if they have one operation.
Match both(Match a, Match b) {
  if (!a || !b) return std::nullopt;
  if (a == Operation::None) return b;
  return b == Operation::None || a == b ? a : std::nullopt;
}

const Expr& unconverted(const Expr& expr) {
  return expr.kind == Kind::Convert ? *expr.operands[0] : expr;
}

/// A term is converted in one way to be compared, and in another to be assigned.
bool isSameTerm(const Expr& a, const Expr& b) {
  return isSameValue(a, b) || isSameValue(unconverted(a), b) || isSameValue(a, unconverted(b)) ||
         isSameValue(unconverted(a), unconverted(b));
}

}  // namespace

UpdateMatcher::UpdateMatcher(const AccumulatorScope& scope, const Expr& target, Updates& updates)
    : scope_(scope), target_(target), updates_(updates), cells_(scope.cellsOf(target)) {
  for (const Leaf& leaf : leavesOf(*target.type))
    scalars_.push_back(sema::isPackedFloat(leaf.scalar) ? sema::Scalar::Float : leaf.scalar);
}

Match UpdateMatcher::assign(const Expr& value, unsigned leaf) {
  leaf_ = leaf;
  const Match match = follow(value, leaf);
  if (scalars_[leaf] != sema::Scalar::Bool) return match;
  return match == Operation::Any ? Operation::Or : match == Operation::All ? Operation::And : match;
}

Match UpdateMatcher::assignIf(const Expr& condition, const Expr& term) {
  leaf_ = 0;
  return cells_.size() == 1 ? followComparison(condition, term, true, 0) : std::nullopt;
}

bool UpdateMatcher::usesAccumulator(const Expr& expr) const {
  return scope_.firstUse(expr) || readsOldValue(expr);
}

std::optional<unsigned> UpdateMatcher::carrierOf(const Expr& expr) const {
  const bool isSecond = usesAccumulator(*expr.operands[1]);
  if (usesAccumulator(*expr.operands[0]) == isSecond) return std::nullopt;
  return isSecond;
}

void UpdateMatcher::noteExtremum(const Expr& expr, unsigned component, unsigned term,
                                 Operation operation, bool whenTermWins) {
  updates_.extrema[&expr] = {&target_, leaf_ - component, term, operation, whenTermWins};
}

Match UpdateMatcher::follow(const Expr& expr, unsigned component) {
  switch (expr.kind) {
  case Kind::OldValue: return component == leaf_ ? Match(Operation::None) : std::nullopt;
  case Kind::Convert: {
    // On its way the cell may be promoted and converted back, but must not be cut short.
    const sema::Scalar to = expr.type->scalar;
    const bool keepsCell = to == scalars_[leaf_] || sema::commonScalar(to, scalars_[leaf_]) == to;
    if (!keepsCell || expr.type->width != expr.operands[0]->type->width) return std::nullopt;
    return follow(*expr.operands[0], component);
  }
  case Kind::Construct:
    for (const Expr* part : expr.operands) {
      const auto width = static_cast<unsigned>(leafCount(*part->type));
      if (component < width) return follow(*part, component);
      component -= width;
    }
    return std::nullopt;
  case Kind::Logical:
  case Kind::Binary:
    switch (expr.op) {
    case Operator::Subtract:
      if (carrierOf(expr) != 0) return std::nullopt;
      [[fallthrough]];
    case Operator::Add: return followOperands(expr, Operation::Add, component);
    case Operator::Multiply: return followOperands(expr, Operation::Multiply, component);
    case Operator::BitAnd: return followOperands(expr, Operation::And, component);
    case Operator::BitOr: return followOperands(expr, Operation::Or, component);
    case Operator::BitXor: return followOperands(expr, Operation::Xor, component);
    case Operator::LogicalAnd:
    case Operator::LogicalOr: return followLogic(expr, component);
    default: return std::nullopt;
    }
  case Kind::Builtin: return followBuiltin(expr, component);
  case Kind::Call: return followCall(expr, component);
  case Kind::Conditional:
  case Kind::Select: return followChoice(expr, component);
  default: {
    const CellNames named = scope_.cellsOf(expr);
    if (component < named.size() && named[component] == cells_[leaf_]) return Operation::None;
    return std::nullopt;
  }
  }
}

Match UpdateMatcher::followOperands(const Expr& expr, Operation operation, unsigned component) {
  const auto carrier = carrierOf(expr);
  if (!carrier) return std::nullopt;
  const Match inner = follow(*expr.operands[*carrier], component);
  updates_.isAmbiguous |=
      inner == operation &&
      llvm::is_contained({Operation::Add, Operation::Multiply, Operation::Xor}, operation);
  return both(inner, operation);
}

Match UpdateMatcher::followLogic(const Expr& expr, unsigned component) {
  const auto carrier = carrierOf(expr);
  // Whether the second operand is evaluated depends on the first.
  if (!carrier || (carrier == 0 && !isPure(*expr.operands[1]))) return std::nullopt;
  const Expr& truth = *expr.operands[*carrier];
  if (unconverted(truth).type->width != truth.type->width) return std::nullopt;
  return both(follow(unconverted(truth), component),
              expr.op == Operator::LogicalOr ? Operation::Any : Operation::All);
}

Match UpdateMatcher::followBuiltin(const Expr& expr, unsigned component) {
  if (expr.builtin == Builtin::Fma) {
    if (usesAccumulator(*expr.operands[0]) || usesAccumulator(*expr.operands[1]))
      return std::nullopt;
    return both(follow(*expr.operands[2], component), Operation::Add);
  }
  const bool isMin = expr.builtin == Builtin::Min || expr.builtin == Builtin::Fmin;
  if (!isMin && expr.builtin != Builtin::Max && expr.builtin != Builtin::Fmax) return std::nullopt;
  const Operation operation = isMin ? Operation::Min : Operation::Max;
  const Match match = followOperands(expr, operation, component);
  if (match) noteExtremum(expr, component, 1 - *carrierOf(expr), operation);
  return match;
}

Match UpdateMatcher::followCall(const Expr& expr, unsigned component) {
  const auto origins = [&](const Expr& each) -> std::optional<Traces> {
    const CellNames named = each.kind == Kind::OldValue ? cells_ : scope_.cellsOf(each);
    if (named.empty()) return std::nullopt;
    Traces traces;
    for (const CellName& cell : named)
      traces.push_back({true, cell == cells_[leaf_] ? Match(Operation::None) : std::nullopt});
    return traces;
  };
  const Trace found = CellTracer(scalars_[leaf_], origins).traceOf(expr, component);
  updates_.isAmbiguous |= found.isAmbiguous;
  return found.operation;
}

Match UpdateMatcher::followChoice(const Expr& expr, unsigned component) {
  const Expr& test = *expr.operands[0];
  const Expr& first = *expr.operands[1];
  const Expr& second = *expr.operands[2];
  if (!usesAccumulator(test)) return both(follow(first, component), follow(second, component));
  const bool isTermFirst = !usesAccumulator(first);
  if (follow(isTermFirst ? second : first, component) != Operation::None ||
      test.type->width != expr.type->width) {
    return std::nullopt;
  }
  return followComparison(test, isTermFirst ? first : second, isTermFirst, component);
}

Match UpdateMatcher::followComparison(const Expr& test, const Expr& term, bool whenTermWins,
                                      unsigned component) {
  if (test.kind == Kind::Unary && test.op == Operator::LogicalNot)
    return followComparison(*test.operands[0], term, !whenTermWins, component);
  if ((test.kind != Kind::Logical && test.kind != Kind::Binary) || usesAccumulator(term))
    return std::nullopt;
  const auto carrier = carrierOf(test);
  if (!carrier) return std::nullopt;
  const Expr& own = *test.operands[*carrier];
  const Expr& other = *test.operands[1 - *carrier];
  // A further condition, as in `if (x > 0 && x < least)`.
  if (test.op == (whenTermWins ? Operator::LogicalAnd : Operator::LogicalOr))
    return isPure(other) ? followComparison(own, term, whenTermWins, component) : std::nullopt;

  const bool isLess = test.op == Operator::Less || test.op == Operator::LessEqual;
  const bool isGreater = test.op == Operator::Greater || test.op == Operator::GreaterEqual;
  if ((!isLess && !isGreater) || follow(own, component) != Operation::None ||
      !isSameTerm(other, term)) {
    return std::nullopt;
  }
  const bool holdsForLesserTerm = isLess == (*carrier == 1);
  const Operation operation = holdsForLesserTerm == whenTermWins ? Operation::Min : Operation::Max;
  noteExtremum(test, component, 1 - *carrier, operation, whenTermWins);
  return operation;
}

}  // namespace brcc::lower
