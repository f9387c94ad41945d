// Constant folding and algebraic identities. Each keeps every bit of the result, for floats too,
// except that library functions of constants are computed by the compiler's own library.
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <optional>

#include "ir/builder.h"

namespace brcc::ir {
namespace {

using Operands = llvm::ArrayRef<const Value*>;

llvm::APSInt asInteger(const Value* constant) {
  const Scalar scalar = constant->scalar();
  return llvm::APSInt(llvm::APInt(bitsOf(scalar), constant->payload), !isSigned(scalar));
}

std::optional<uint64_t> evaluateIntegers(Op op, Operands operands) {
  const llvm::APSInt a = asInteger(operands.front());
  const llvm::APSInt b = asInteger(operands.back());
  const auto count = static_cast<unsigned>(b.getZExtValue() % a.getBitWidth());
  switch (op) {
  case Op::Add: return (a + b).getZExtValue();
  case Op::Sub: return (a - b).getZExtValue();
  case Op::Mul: return (a * b).getZExtValue();
  case Op::Div: return b.isZero() ? 0 : (a / b).getZExtValue();
  case Op::Rem: return b.isZero() ? 0 : (a % b).getZExtValue();
  case Op::Neg: return (-a).getZExtValue();
  case Op::And: return (a & b).getZExtValue();
  case Op::Or: return (a | b).getZExtValue();
  case Op::Xor: return (a ^ b).getZExtValue();
  case Op::Not: return (~a).getZExtValue();
  case Op::Shl: return (a << count).getZExtValue();
  case Op::Shr: return (a >> count).getZExtValue();
  case Op::Popcount: return a.popcount();
  case Op::Clz: return a.countl_zero();
  case Op::Min: return std::min(a, b).getZExtValue();
  case Op::Max: return std::max(a, b).getZExtValue();
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  case Op::Lt: return a < b;
  case Op::Le: return a <= b;
  default: return std::nullopt;
  }
}

template <typename Real>
std::optional<Operand> evaluateReals(Op op, Operands operands) {
  const auto a = static_cast<Real>(operands.front()->asDouble());
  const auto b = static_cast<Real>(operands.back()->asDouble());
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::Div: return a / b;
  case Op::Neg: return -a;
  case Op::Abs: return std::abs(a);
  case Op::Min: return std::fmin(a, b);
  case Op::Max: return std::fmax(a, b);
  case Op::Sqrt: return std::sqrt(a);
  case Op::Floor: return std::floor(a);
  case Op::Ceil: return std::ceil(a);
  case Op::Trunc: return std::trunc(a);
  case Op::MulAdd:
  case Op::Fma: return std::fma(a, static_cast<Real>(operands[1]->asDouble()), b);
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  case Op::Lt: return a < b;
  case Op::Le: return a <= b;
  default: return std::nullopt;
  }
}

Operand saturate(double real, Scalar to) {
  llvm::APSInt result(bitsOf(to), !isSigned(to));
  bool isExact = false;
  llvm::APFloat(real).convertToInteger(result, llvm::APFloat::rmTowardZero, &isExact);
  return result.getZExtValue();
}

Operand evaluateConversion(const Value* from, Scalar to) {
  if (isFloat(from->scalar())) {
    return isFloat(to) ? Operand(from->asDouble()) : saturate(from->asDouble(), to);
  }
  if (!isFloat(to)) return from->asSigned();
  // Going through double would round a 64-bit integer twice.
  const bool hasSign = isSigned(from->scalar());
  if (to == Scalar::F32) {
    return hasSign ? static_cast<float>(from->asSigned()) : static_cast<float>(from->payload);
  }
  return hasSign ? static_cast<double>(from->asSigned()) : static_cast<double>(from->payload);
}

const Value* evaluate(Builder& b, Op op, Type type, Operands operands) {
  const Value* first = operands[0];
  switch (op) {
  case Op::Lane:
  case Op::Any:
  case Op::All:
  case Op::Bitcast: return b.context().constant(type, first->payload);
  case Op::Convert:
  case Op::ConvertInRange: return b.constant(type, evaluateConversion(first, type.scalar));
  case Op::Coordinate: {
    const double whole = std::floor(first->asDouble());
    return b.constant(type, saturate(whole + (first->asDouble() - whole >= 0.5), type.scalar));
  }
  default: break;
  }
  std::optional<Operand> result;
  if (first->scalar() == Scalar::F32) {
    result = evaluateReals<float>(op, operands);
  } else if (first->scalar() == Scalar::F64) {
    result = evaluateReals<double>(op, operands);
  } else if (const auto bits = evaluateIntegers(op, operands)) {
    result = *bits;
  }
  return result ? b.constant(type, *result) : nullptr;
}

const Value* foldIntegers(Builder& b, Op op, Type type, const Value* x, const Value* y) {
  const uint64_t ones = llvm::maxUIntN(bitsOf(x->scalar()));
  const bool isUnsigned = !isSigned(x->scalar());
  switch (op) {
  case Op::Xor: return x == y ? b.constant(type, 0) : y->isConstant(0) ? x : nullptr;
  case Op::Add:
  case Op::Sub:
  case Op::Shl:
  case Op::Shr: return y->isConstant(0) ? x : nullptr;
  case Op::Mul: return y->isConstant(1) ? x : y->isConstant(0) ? y : nullptr;
  case Op::Div: return y->isConstant(1) ? x : nullptr;
  case Op::Rem: return y->isConstant(1) ? b.constant(type, 0) : nullptr;
  case Op::And: return x == y || y->isConstant(ones) ? x : y->isConstant(0) ? y : nullptr;
  case Op::Or: return x == y || y->isConstant(0) ? x : y->isConstant(ones) ? y : nullptr;
  case Op::Min: return x == y || (isUnsigned && y->isConstant(0)) ? y : nullptr;
  case Op::Max: return x == y || (isUnsigned && y->isConstant(0)) ? x : nullptr;
  case Op::Eq: return x == y ? b.constant(type, true) : nullptr;
  case Op::Le: return x == y || (isUnsigned && x->isConstant(0)) ? b.constant(type, true) : nullptr;
  default: return nullptr;
  }
}

const Value* foldSelect(Builder& b, const Value* condition, const Value* x, const Value* y) {
  if (condition->isConstant()) return condition->payload ? x : y;
  if (x == y) return x;
  if (const Instruction* inverse = condition->resultOf(Op::Not)) {
    return b.select(inverse->operands[0], y, x);
  }
  if (x->scalar() != Scalar::Bool) return nullptr;
  if (y->isConstant()) return y->payload ? b.bitOr(b.bitNot(condition), x) : b.bitAnd(condition, x);
  if (x->isConstant()) return x->payload ? b.bitOr(condition, y) : b.bitAnd(b.bitNot(condition), y);
  return nullptr;
}

/// A truth that went through a number: (c ? 1 : 0) != 0.
const Value* foldTruth(Builder& b, const Value* number, const Value* zero) {
  const Instruction* choice = number->resultOf(Op::Select);
  if (!choice || !zero->isConstant() || !choice->operands[1]->isConstant() ||
      !choice->operands[2]->isConstant()) {
    return nullptr;
  }
  return b.select(choice->operands[0], b.ne(choice->operands[1], zero),
                  b.ne(choice->operands[2], zero));
}

/// Division by a power of two is multiplication by its reciprocal, which is exact.
const Value* foldDivision(Builder& b, const Value* x, const Value* y) {
  if (!y->isConstant()) return nullptr;
  int exponent = 0;
  const bool isPowerOfTwo = std::abs(std::frexp(y->asDouble(), &exponent)) == 0.5;
  return isPowerOfTwo && std::abs(exponent) < 100 ? b.mul(x, 1 / y->asDouble()) : nullptr;
}

double evaluateMath(MathFunction function, double x, double y) {
  switch (function) {
#define MATH_FUNCTION(name, spelling, arguments) \
  case MathFunction::name: return std::spelling arguments;
#include "ir/math_functions.def"
#undef MATH_FUNCTION
  }
  llvm_unreachable("unknown function");
}

bool isNan(const Value* value) {
  return value->isConstant() && isFloat(value->scalar()) && std::isnan(value->asDouble());
}

// Note [Constant NaNs]
// PoCL's library has undefined behaviour on some paths that only a NaN takes. If its optimiser
// sees that a call must take one, it drops the kernel's stores. So no built-in gets a constant NaN.

const Value* foldMath(Builder& b, MathFunction function, Type type, const Value* x,
                      const Value* y) {
  if (x->isConstant() && y->isConstant()) {
    return b.constant(type, evaluateMath(function, x->asDouble(), y->asDouble()));
  }
  if (!isNan(x) && !isNan(y)) return nullptr;
  const Value* nan = isNan(x) ? x : y;
  if (function != MathFunction::Pow) return nan;
  return b.select(isNan(x) ? b.eq(y, 0) : b.eq(x, 1), 1, nan);
}

const Value* foldNan(Op op, Operands operands) {
  const auto* nan = llvm::find_if(operands, isNan);
  if (nan == operands.end()) return nullptr;
  if (op == Op::Min || op == Op::Max) return operands[nan == operands.begin() ? 1 : 0];
  return op == Op::Fma || op == Op::MulAdd ? *nan : nullptr;
}

}  // namespace

const Value* fold(Builder& b, Op op, Type type, Operands operands, const Attribute& attribute) {
  if (operands.empty()) return nullptr;
  if (op == Op::Math) {
    return foldMath(b, std::get<MathFunction>(attribute), type, operands[0], operands.back());
  }
  if (op == Op::Select) return foldSelect(b, operands[0], operands[1], operands[2]);
  if (llvm::all_of(operands, [](const Value* each) { return each->isConstant(); })) {
    return evaluate(b, op, type, operands);
  }
  if (const Value* known = foldNan(op, operands)) return known;
  const Value* x = operands.front();
  const Value* y = operands.back();
  switch (op) {
  case Op::Not:
  case Op::Neg: return x->resultOf(op) ? x->definer->operands[0] : nullptr;
  case Op::Bitcast: return x->type == type ? x : nullptr;
  case Op::Resize: return x->isConstant(0) ? x : nullptr;
  case Op::Ne: return foldTruth(b, x, y);
  default: break;
  }
  if (operands.size() != 2) return nullptr;
  if (!isFloat(x->scalar())) return foldIntegers(b, op, type, x, y);
  if (op == Op::Mul && y->isConstant() && y->asDouble() == 1) return x;
  return op == Op::Div ? foldDivision(b, x, y) : nullptr;
}

}  // namespace brcc::ir
