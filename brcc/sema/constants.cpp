#include "sema/constants.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;
using Numbers = std::vector<Number>;

size_t numberCount(const Type& type) {
  size_t count = type.isArray() ? type.count * numberCount(*type.element) : type.width;
  for (const Type::Member& member : type.members) count += numberCount(*member.type);
  return count;
}

/// A double has over twice a float's digits, so a float's operation may be done in double.
Number roundTo(double real, Scalar scalar) {
  return {.real = scalar == Scalar::Double ? real : static_cast<float>(real)};
}

llvm::APSInt asInteger(Number number, Scalar scalar) {
  return llvm::APSInt(llvm::APInt(64, number.integer), !isSigned(scalar));
}

Number convert(Number number, Scalar from, Scalar to) {
  if (to == Scalar::Bool) return {number.integer != 0 || number.real != 0};
  if (!isFloating(from)) {
    if (!isFloating(to)) return {wrap(number.integer, to)};
    llvm::APFloat real(to == Scalar::Double ? llvm::APFloat::IEEEdouble()
                                            : llvm::APFloat::IEEEsingle());
    real.convertFromAPInt(asInteger(number, from), isSigned(from),
                          llvm::APFloat::rmNearestTiesToEven);
    return {.real = real.convertToDouble()};
  }
  if (isFloating(to)) return roundTo(number.real, to);
  llvm::APSInt whole(8 * sizeOf(to), !isSigned(to));
  bool isExact = false;
  llvm::APFloat(number.real).convertToInteger(whole, llvm::APFloat::rmTowardZero, &isExact);
  return {wrap(whole.getZExtValue(), to)};
}

template <typename T>
std::optional<bool> compare(Operator op, const T& a, const T& b) {
  switch (op) {
  case Operator::Equal: return a == b;
  case Operator::NotEqual: return a != b;
  case Operator::Less: return a < b;
  case Operator::LessEqual: return a <= b;
  case Operator::Greater: return a > b;
  case Operator::GreaterEqual: return a >= b;
  default: return std::nullopt;
  }
}

std::optional<llvm::APSInt> onIntegers(const Expr& expr, const llvm::APSInt& a,
                                       const llvm::APSInt& b) {
  if (expr.kind == Kind::Builtin) {
    if (expr.builtin == Builtin::Min) return std::min(a, b);
    if (expr.builtin == Builtin::Max) return std::max(a, b);
    if (expr.builtin == Builtin::Abs) return a.isNegative() ? -a : a;
    return std::nullopt;
  }
  const auto count = static_cast<unsigned>(b.getZExtValue() % (8 * sizeOf(expr.type->scalar)));
  switch (expr.op) {
  case Operator::Add: return a + b;
  case Operator::Subtract: return a - b;
  case Operator::Multiply: return a * b;
  case Operator::Divide: return b.isZero() ? b : a / b;
  case Operator::Remainder: return b.isZero() ? b : a % b;
  case Operator::ShiftLeft: return a << count;
  case Operator::ShiftRight: return a >> count;
  case Operator::LogicalAnd:
  case Operator::BitAnd: return a & b;
  case Operator::LogicalOr:
  case Operator::BitOr: return a | b;
  case Operator::BitXor: return a ^ b;
  case Operator::Negate: return -a;
  case Operator::BitNot: return ~a;
  default: return llvm::APSInt::get(a.isZero());
  }
}

std::optional<double> onReals(const Expr& expr, double x, double y) {
  if (expr.kind != Kind::Builtin) {
    switch (expr.op) {
    case Operator::Add: return x + y;
    case Operator::Subtract: return x - y;
    case Operator::Multiply: return x * y;
    case Operator::Divide: return x / y;
    case Operator::Remainder: return std::fmod(x, y);
    default: return -x;
    }
  }
  switch (expr.builtin) {
#define MATH_FUNCTION(name, spelling, arguments) \
  case Builtin::name: return std::spelling arguments;
#include "ir/math_functions.def"
#undef MATH_FUNCTION
  case Builtin::Abs:
  case Builtin::Fabs: return std::abs(x);
  case Builtin::Min:
  case Builtin::Fmin: return std::fmin(x, y);
  case Builtin::Max:
  case Builtin::Fmax: return std::fmax(x, y);
  case Builtin::Floor: return std::floor(x);
  case Builtin::Ceil: return std::ceil(x);
  case Builtin::Trunc: return std::trunc(x);
  case Builtin::Round: return std::round(x);
  case Builtin::Rint: return std::rint(x);
  case Builtin::Copysign: return std::copysign(x, y);
  case Builtin::Hypot: return std::hypot(x, y);
  case Builtin::Sqrt: return std::sqrt(x);
  case Builtin::Ldexp:
    return std::ldexp(
        x, static_cast<int>(convert({.real = y}, Scalar::Double, Scalar::Short).integer));
  default: return std::nullopt;
  }
}

/// One component of an operator or a built-in. With one operand, `x` and `y` are both that.
std::optional<Number> apply(const Expr& expr, Number x, Number y) {
  const Scalar scalar = expr.operands[0]->type->scalar;
  const llvm::APSInt a = asInteger(x, scalar);
  const llvm::APSInt b = asInteger(y, scalar);
  if (expr.kind == Kind::Binary) {
    const auto truth =
        isFloating(scalar) ? compare(expr.op, x.real, y.real) : compare(expr.op, a, b);
    if (truth) return Number{*truth};
  }
  if (isFloating(scalar)) {
    const auto real = onReals(expr, x.real, y.real);
    return real ? std::optional(roundTo(*real, scalar)) : std::nullopt;
  }
  const auto integer = onIntegers(expr, a, b);
  return integer ? std::optional(Number{wrap(integer->getZExtValue(), scalar)}) : std::nullopt;
}

std::optional<Numbers> evaluateOperation(const Expr& expr) {
  if (expr.operands.empty() || expr.operands.size() > 2 || !expr.type->isNumeric()) {
    return std::nullopt;
  }
  std::optional<Numbers> left = evaluate(*expr.operands.front());
  if (!left) return left;
  const auto right = expr.operands.size() == 1 ? left : evaluate(*expr.operands.back());
  if (!right) return right;
  for (auto [x, y] : llvm::zip(*left, *right)) {
    const std::optional<Number> result = apply(expr, x, y);
    if (!result) return std::nullopt;
    x = *result;
  }
  return left;
}

/// The numbers of `part`, which start at `first` among those of its base.
std::optional<Numbers> evaluatePart(const Expr& part, size_t first) {
  const Expr& base = *part.operands[0];
  // A table is not copied for the sake of one element.
  const bool isNamed = base.kind == Kind::Variable;
  const Numbers computed = isNamed ? Numbers() : evaluate(base).value_or(Numbers());
  const llvm::ArrayRef<Number> whole = isNamed ? base.variable->known : computed;
  if (whole.empty()) return std::nullopt;
  return whole.slice(first, numberCount(*part.type)).vec();
}

std::optional<Numbers> evaluateIndex(const Expr& expr) {
  const Type& whole = *expr.operands[0]->type;
  const std::optional<int64_t> index = evaluateInteger(*expr.operands[1]);
  if (!index || static_cast<uint64_t>(*index) >= std::max(whole.count, whole.width)) {
    return std::nullopt;
  }
  return evaluatePart(expr, *index * numberCount(*expr.type));
}

std::optional<Numbers> evaluateConstruct(const Expr& expr) {
  Numbers numbers;
  for (const Expr* operand : expr.operands) {
    const std::optional<Numbers> part = evaluate(*operand);
    if (!part) return std::nullopt;
    llvm::append_range(numbers, *part);
  }
  numbers.resize(numberCount(*expr.type));
  return numbers;
}

/// A swizzle or a conversion: each component comes from one of the operand's.
std::optional<Numbers> evaluateComponents(const Expr& expr) {
  const Expr& operand = *expr.operands[0];
  const std::optional<Numbers> given = evaluate(operand);
  if (!given) return std::nullopt;
  Numbers numbers;
  for (size_t i = 0; i < expr.type->width; ++i) {
    const size_t source =
        expr.kind == Kind::Swizzle ? expr.components[i] : std::min(i, given->size() - 1);
    numbers.push_back(convert((*given)[source], operand.type->scalar, expr.type->scalar));
  }
  return numbers;
}

}  // namespace

int64_t wrap(uint64_t value, Scalar scalar) {
  if (scalar == Scalar::Bool) return value != 0;
  const unsigned bits = 8 * sizeOf(scalar);
  return isSigned(scalar) ? llvm::SignExtend64(value, bits)
                          : static_cast<int64_t>(value & llvm::maxUIntN(bits));
}

std::optional<Numbers> evaluate(const Expr& expr) {
  switch (expr.kind) {
  case Kind::Integer: return Numbers{{static_cast<int64_t>(expr.integer)}};
  case Kind::Floating:
    return Numbers{{.real = expr.type->scalar == Scalar::Double ? expr.floating : expr.single}};
  case Kind::Variable:
    return expr.variable->known.empty() ? std::nullopt : std::optional(expr.variable->known);
  case Kind::Member: {
    size_t first = 0;
    for (unsigned i = 0; i < expr.member; ++i) {
      first += numberCount(*expr.operands[0]->type->members[i].type);
    }
    return evaluatePart(expr, first);
  }
  case Kind::Index: return evaluateIndex(expr);
  case Kind::Construct: return evaluateConstruct(expr);
  case Kind::Swizzle:
  case Kind::Convert: return evaluateComponents(expr);
  case Kind::Unary:
  case Kind::Binary:
  case Kind::Builtin: return evaluateOperation(expr);
  case Kind::Logical:
  case Kind::Conditional: {
    const std::optional<int64_t> test = evaluateInteger(*expr.operands[0]);
    if (!test) return std::nullopt;
    if (expr.kind == Kind::Conditional) return evaluate(*expr.operands[*test ? 1 : 2]);
    const bool isDecided = (*test != 0) == (expr.op == Operator::LogicalOr);
    return isDecided ? Numbers{{*test}} : evaluate(*expr.operands[1]);
  }
  default: return std::nullopt;
  }
}

std::optional<int64_t> evaluateInteger(const Expr& expr) {
  if (!expr.type->isIntegral() || !expr.type->isScalar()) return std::nullopt;
  const std::optional<Numbers> numbers = evaluate(expr);
  return numbers ? std::optional(numbers->front().integer) : std::nullopt;
}

bool isConstant(const Expr& expr) {
  switch (expr.kind) {
  case Kind::Variable: return expr.variable->storage == Variable::Storage::Table;
  case Kind::Element:
  case Kind::Assign:
  case Kind::Exchange:
  case Kind::OldValue:
  case Kind::Call:
  case Kind::IndexOf: return false;
  case Kind::Builtin:
    if (expr.operands.empty() || expr.type->isVoid()) return false;
    break;
  default: break;
  }
  return llvm::all_of(expr.operands, [](const Expr* operand) { return isConstant(*operand); });
}

}  // namespace brcc::sema
