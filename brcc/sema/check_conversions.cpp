// Makes typed nodes, and converts between types.
#include "sema/checker.h"
#include "sema/constants.h"

namespace brcc::sema {

using Kind = Expr::Kind;

namespace {

/// Whether a conversion would let the first component answer for all.
bool keepsOneTruth(const Type& from, const Type& to, bool isExplicit) {
  return to.isScalar() && !from.isScalar() &&
         (to.scalar == Scalar::Bool || (from.scalar == Scalar::Bool && !isExplicit));
}

}  // namespace

Expr* Checker::make(Kind kind, Location location, const Type* type, Exprs operands) {
  Expr& expr = program_.expressions.emplace_back();
  expr.kind = kind;
  expr.location = location;
  expr.type = types_.valueType(type);
  expr.operands = std::move(operands);
  return &expr;
}

const Expr* Checker::integer(int64_t value, Scalar scalar, Location location) {
  Expr* literal = make(Kind::Integer, location, types_.numeric(scalar));
  literal->integer = value;
  return literal;
}

/// Computes an expression of unsuffixed literals and integers in double from the start.
const Expr* Checker::asDouble(const Expr* flexible) {
  if (!flexible->isFlexible) return flexible;
  Expr& copy = program_.expressions.emplace_back(*flexible);
  copy.type = types_.numeric(Scalar::Double, copy.type->width);
  copy.isFlexible = false;
  for (const Expr*& operand : copy.operands) operand = asDouble(operand);
  return &copy;
}

/// Keeps it a float, whatever it meets.
const Expr* Checker::asFloat(const Expr* flexible) {
  if (!flexible->isFlexible) return flexible;
  Expr& copy = program_.expressions.emplace_back(*flexible);
  copy.isFlexible = false;
  return &copy;
}

const Expr* Checker::convert(const Expr* expr, const Type* type, bool isExplicit) {
  type = types_.valueType(type);
  if (expr->type == type && isExplicit && expr->enumeration) {
    Expr& plain = program_.expressions.emplace_back(*expr);
    plain.enumeration = nullptr;
    return &plain;
  }
  if (expr->type == type) return isExplicit ? asFloat(expr) : expr;
  if (expr->isError() || type->isError()) return invalid();
  if (!expr->type->isNumeric() || !type->isNumeric()) {
    if (type->isVoid() && isExplicit) return make(Kind::Comma, expr->location, type, {expr});
    if (Function* constructor = convertingConstructor(expr, type, isExplicit))
      return runConstructor(*constructor, {{expr}}, expr->location);
    return error(expr->location, Diag::NoConversion, expr->type->name, type->name);
  }
  if (type->scalar == Scalar::Double && expr->isFlexible) return convert(asDouble(expr), type);
  if (keepsOneTruth(*expr->type, *type, isExplicit)) {
    return error(expr->location, Diag::VectorAsTruth, expr->type->name);
  }
  // `int m = 1e9 + 7` is what it is in C. Its doubles never reach the device.
  if (isInteger(type->scalar) && expr->isFlexible && isConstant(*expr)) {
    const Type* scalar = types_.numeric(type->scalar);
    const auto number = expr->type->isScalar()
                            ? evaluateInteger(*make(Kind::Convert, {}, scalar, {asDouble(expr)}))
                            : std::nullopt;
    if (number) return convert(integer(*number, type->scalar, expr->location), type);
  }
  if (!expr->type->isScalar() && expr->type->width < type->width) {
    error(expr->location, Diag::Widening, expr->type->name, type->name);
  }
  if (expr->kind == Kind::Binary && expr->op == Operator::Divide && isFloating(type->scalar) &&
      !isExplicit &&
      llvm::all_of(expr->operands, [](auto* e) { return e->kind == Kind::Integer; })) {
    const auto dividend = static_cast<int64_t>(expr->operands[0]->integer);
    const auto divisor = static_cast<int64_t>(expr->operands[1]->integer);
    if (dividend >= 0 && divisor > 0 && dividend % divisor != 0) {
      error(expr->location, Diag::IntegerQuotient, dividend, divisor, dividend / divisor);
    }
  }
  Expr* converted = make(Kind::Convert, expr->location, type, {expr});
  converted->isFlexible = !isExplicit && type->scalar == Scalar::Float &&
                          (expr->isFlexible || expr->type->isIntegral());
  return converted;
}

bool Checker::mayRunIf(const Expr& test, bool truth) const {
  const std::optional<int64_t> known = evaluateInteger(test);
  return mayRun_ && (!known || (*known != 0) == truth);
}

const Expr* Checker::condition(const syntax::Expr& expr) {
  const Expr* test = numeric(expr, "a condition");
  if (test->isError()) return test;
  test = convert(test, types_.numeric(Scalar::Bool, test->type->width));
  if (test->type->isScalar()) return test;
  // No one takes vectors to be equal when one component is.
  if (test->kind == Kind::Binary && test->op == Operator::Equal) {
    return error(expr.location, Diag::VectorAsTruth, test->type->name);
  }
  error(expr.location, Diag::VectorCondition);
  Expr* any = make(Kind::Builtin, expr.location, types_.numeric(Scalar::Bool), {test});
  any->builtin = Builtin::Any;
  return any;
}

const Type* Checker::unify(llvm::MutableArrayRef<const Expr*> operands, Scalar scalar) {
  unsigned width = 1;
  for (const Expr* operand : operands) width = std::max(width, operand->type->width);
  const Type* type = types_.numeric(scalar, width);
  for (const Expr*& operand : operands) operand = convert(operand, type);
  return type;
}

}  // namespace brcc::sema
