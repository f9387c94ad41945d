// Joins a product and a sum into one operation.
#include <llvm/ADT/STLExtras.h>

#include "lower/body.h"

namespace brcc::lower {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;
using sema::Operator;
using Kind = sema::Expr::Kind;

bool isProduct(const sema::Expr& expr) {
  return expr.kind == Kind::Binary && expr.op == Operator::Multiply;
}

}  // namespace

/// `a * b + c` and its three variants become one operation. If both terms are products, the left
/// one is fused.
std::optional<Values> BodyLowering::fusedSum(const sema::Expr& expr) {
  const sema::Expr& left = *expr.operands[0];
  const sema::Expr& right = *expr.operands[1];
  const bool subtracts = expr.op == Operator::Subtract;
  if (!arithmetic_.fuses() || !sema::isFloating(expr.type->scalar) ||
      (expr.op != Operator::Add && !subtracts) || (!isProduct(left) && !isProduct(right))) {
    return std::nullopt;
  }
  const bool isLeft = isProduct(left);
  Values term = isLeft ? Values() : value(left);
  Values x = value(*(isLeft ? left : right).operands[0]);
  const Values y = value(*(isLeft ? left : right).operands[1]);
  if (isLeft) term = value(right);
  for (size_t i = 0; i < x.size(); ++i) {
    const Value*& negated = isLeft ? term[i] : x[i];
    if (subtracts) negated = b.unary(Op::Neg, negated);
    x[i] = arithmetic_.mulAdd(x[i], y[i], term[i]);
  }
  return x;
}

// Note [Fusing across operators]
// `a * s + b` on structs is one expression to its author, so it is fused as it would be written
// out. That holds only from the `return` of one operator straight into the `return` of the next.
// What goes through a local keeps its rounding, as the operators of double-double numbers need.
const Value* BodyLowering::operatorArithmetic(Operator op, const Value* x, const Value* y) {
  const auto isFusable = [&](const Value* term) {
    return llvm::any_of(frame_->bindings, [&](const auto& entry) {
      return llvm::is_contained(entry.second.products, term);
    });
  };
  const bool subtracts = op == Operator::Subtract;
  if ((op != Operator::Add && !subtracts) || (!isFusable(x) && !isFusable(y))) {
    const Value* result = arithmetic_.binary(op, x, y);
    if (op == Operator::Multiply) returnedProducts_.insert(result);
    return result;
  }
  const bool isLeft = isFusable(x);
  const Values& factors = (isLeft ? x : y)->definer->operands;
  const auto withSign = [&](const Value* each) {
    return subtracts ? b.unary(Op::Neg, each) : each;
  };
  return isLeft ? b.mulAdd(factors[0], factors[1], withSign(y))
                : b.mulAdd(withSign(factors[0]), factors[1], x);
}

Values BodyLowering::productsAmong(const Values& values, const sema::Expr& operand) const {
  const bool isFromOperator = operand.kind == Kind::Call && operand.function->isOperator;
  Values products;
  for (const Value* each : values) {
    const bool isDirect =
        isProduct(operand) || (isFromOperator && returnedProducts_.contains(each));
    if (isDirect && arithmetic_.fuses() && ir::isFloat(each->scalar()) &&
        each->kind == Value::Kind::Result && each->definer->op == Op::Mul) {
      products.push_back(each);
    }
  }
  return products;
}

}  // namespace brcc::lower
