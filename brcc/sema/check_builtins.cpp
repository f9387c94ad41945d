// Gives each call of a built-in its type, by the rule that builtins.def names.
#include <llvm/ADT/StringSwitch.h>

#include <limits>

#include "sema/checker.h"
#include "sema/constants.h"

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;

/// Unless a rule says otherwise, the arguments get one type, and the result has that type.
enum class BuiltinRule : uint8_t {
  Numeric,     // any numbers, promoted as in C
  Floating,    // integers become floats
  Bits,        // integers that keep their width
  Predicate,   // floats to bools
  Quantifier,  // bools to one bool
  Dot,         // like Numeric, to a scalar
  Norm,        // like Floating, to a scalar
  Cross,       // like Floating, with three components
  Split,       // like Floating; the second argument is written
  Pack,        // float4 to float
  Unpack,      // float to float4
  Position,    // nothing to int4
  Barrier,     // nothing to nothing
  Push,        // a vout to nothing
  Atomic,      // a place, then values of its type
  Gather,      // a gather, a scatter or an array, then perhaps a position. See check_gathers.cpp
  Format,      // a format, then what it asks for. See check_printf.cpp
  Assertion,   // a condition to nothing. See there too
};

struct BuiltinInfo {
  unsigned arity;
  BuiltinRule rule;
};

constexpr BuiltinInfo kBuiltins[] = {
#define BUILTIN(name, spelling, arity, rule) {arity, BuiltinRule::rule},
#include "sema/builtins.def"
#undef BUILTIN
};

constexpr llvm::StringRef kNames[] = {
#define BUILTIN(name, spelling, arity, rule) spelling,
#include "sema/builtins.def"
#undef BUILTIN
};

/// What INFINITY, HUGE_VAL and NAN expand to.
std::optional<float> specialValue(llvm::StringRef name) {
  using Limits = std::numeric_limits<float>;
  return llvm::StringSwitch<std::optional<float>>(name)
      .Cases("__builtin_inf", "__builtin_inff", "__builtin_huge_val", "__builtin_huge_valf",
             Limits::infinity())
      .Cases("__builtin_nan", "__builtin_nanf", Limits::quiet_NaN())
      .Default(std::nullopt);
}

template <typename Real>
std::optional<double> limitOfReal(llvm::StringRef member) {
  using Limits = std::numeric_limits<Real>;
  return llvm::StringSwitch<std::optional<double>>(member)
      .Case("min", Limits::min())
      .Case("max", Limits::max())
      .Case("lowest", Limits::lowest())
      .Case("epsilon", Limits::epsilon())
      .Case("denorm_min", Limits::denorm_min())
      .Case("infinity", Limits::infinity())
      .Case("quiet_NaN", Limits::quiet_NaN())
      .Default(std::nullopt);
}

std::optional<Builtin> find(llvm::StringRef name) {
  const auto* found = llvm::find(kNames, name);
  if (found != std::end(kNames)) return static_cast<Builtin>(found - std::begin(kNames));
  // C's names for the float versions: sqrtf, fabsf.
  const auto plain = name.consume_back("f") ? find(name) : std::nullopt;
  const bool isMath =
      plain && (plain == Builtin::Sincos ||
                kBuiltins[static_cast<size_t>(*plain)].rule == BuiltinRule::Floating);
  return isMath ? plain : std::nullopt;
}

}  // namespace

llvm::ArrayRef<llvm::StringRef> builtinNames() { return kNames; }

std::optional<unsigned> arityOfBuiltin(llvm::StringRef name) {
  const auto builtin = find(name);
  return builtin ? std::optional(kBuiltins[static_cast<size_t>(*builtin)].arity) : std::nullopt;
}

/// `std::numeric_limits<T>::member()`. Null if that is not one of a scalar type.
const Expr* Checker::numericLimit(const syntax::Expr& expr, llvm::StringRef typeName,
                                  llvm::StringRef member) {
  const Type* type = namedType({typeName.str(), expr.location});
  if (type->isError()) return invalid();
  const Scalar scalar = type->scalar;
  if (!type->isScalar() || isPackedFloat(scalar) || !expr.operands.empty()) return nullptr;
  if (isFloating(scalar)) {
    const auto limit =
        scalar == Scalar::Float ? limitOfReal<float>(member) : limitOfReal<double>(member);
    if (!limit) return nullptr;
    Expr* literal = make(Kind::Floating, expr.location, type);
    literal->floating = *limit;
    if (scalar == Scalar::Float) literal->single = static_cast<float>(*limit);
    return literal;
  }
  const uint64_t greatest = llvm::maxUIntN(8 * type->size - isSigned(scalar));
  if (member == "max") return integer(wrap(greatest, scalar), scalar, expr.location);
  if (member != "min" && member != "lowest") return nullptr;
  return integer(isSigned(scalar) ? wrap(~greatest, scalar) : 0, scalar, expr.location);
}

const Expr* Checker::builtinCall(const syntax::Expr& expr) {
  if (llvm::StringRef name = expr.text; name.consume_front("std::numeric_limits<")) {
    return numericLimit(expr, name.split(">::").first, name.split(">::").second);
  }
  // The host reads a constructor and a declaration at file scope too, so they are C++.
  const bool isCpp = !function_ || function_->item->isConstructor();
  if (llvm::StringRef name = expr.text; isCpp && name.consume_front("std::")) {
    syntax::Expr plain = expr;
    plain.text = name;
    return builtinCall(plain);
  }
  if (const auto special = specialValue(expr.text)) {
    Expr* literal = make(Kind::Floating, expr.location, types_.numeric(Scalar::Float));
    literal->floating = literal->single = *special;
    return literal;
  }
  llvm::StringRef typeName = expr.text;
  const Type* castType = typeName.consume_front("as_") ? types_.builtin(typeName) : nullptr;
  const auto builtin = find(expr.text);
  if (!builtin && !castType) return nullptr;
  if (builtin == Builtin::Printf) return printCall(expr);
  if (builtin == Builtin::Sincos && expr.operands.size() == 3) return sincosInto(expr);

  const unsigned arity = builtin ? kBuiltins[static_cast<size_t>(*builtin)].arity : 1;
  if (expr.operands.size() != arity) {
    return error(expr.location, Diag::ArgumentCount, expr.text, arity, expr.operands.size());
  }
  if (!builtin) return bitcast(expr, castType);
  if (builtin == Builtin::Assert) return assertion(expr);
  if (kBuiltins[static_cast<size_t>(*builtin)].rule == BuiltinRule::Gather)
    return gatherBuiltin(*builtin, expr);
  Exprs arguments;
  for (const syntax::Expr* operand : expr.operands) {
    arguments.push_back(builtin == Builtin::Push ? value(*operand) : numeric(*operand, expr.text));
  }
  if (llvm::any_of(arguments, std::mem_fn(&Expr::isError))) return invalid();
  return builtinWith(*builtin, expr, std::move(arguments));
}

/// `sincos(x, s, c)` is `s = sincos(x, c)`.
const Expr* Checker::sincosInto(const syntax::Expr& expr) {
  syntax::Expr call = expr;
  call.operands.erase(call.operands.begin() + 1);
  syntax::Expr assignment = expr;
  assignment.kind = syntax::Expr::Kind::Assign;
  assignment.operands = {expr.operands[1], &call};
  return expression(assignment);
}

/// `as_int(v)` keeps the width of a vector, and `as_int2(d)` splits a double.
const Expr* Checker::bitcast(const syntax::Expr& expr, const Type* type) {
  const Expr* operand = numeric(*expr.operands[0], expr.text);
  if (operand->isError()) return operand;
  const Type* from = operand->type;
  if (type->isScalar() && sizeOf(from->scalar) == type->size) {
    type = types_.numeric(type->scalar, from->width);
  }
  if (type->size != from->size || type != types_.valueType(type) ||
      llvm::is_contained({type->scalar, from->scalar}, Scalar::Bool)) {
    return error(expr.location, Diag::BadOperand, expr.text, "a number of the same size",
                 from->name);
  }
  return make(Kind::Bitcast, expr.location, type, {operand});
}

const Type* Checker::atomicType(Builtin builtin, const syntax::Expr& expr, Exprs& arguments) {
  const Expr& place = *arguments[0];
  const Variable* root = rootOf(place);
  const auto refuse = [&](const char* wanted) {
    return error(place.location, Diag::BadArgument, 1, expr.text, wanted)->type;
  };
  if (!root || (root->role != Role::Scatter && root->storage != Variable::Storage::Shared)) {
    return refuse("an element of a scatter or of a shared array");
  }
  const bool takesFloat = !llvm::is_contained(
      {Builtin::AtomicAnd, Builtin::AtomicOr, Builtin::AtomicCompareExchange}, builtin);
  const Scalar scalar = place.type->scalar;
  const bool isFixed = llvm::any_of(fieldsOf(*root->type), [](const brook::abi::Field& field) {
    return isPackedFloat(field.scalar);
  });
  if (scalar == Scalar::Float    ? !takesFloat || isFixed
      : scalar == Scalar::Double ? !takesFloat
                                 : !isInteger(scalar)) {
    return refuse(takesFloat ? "an integer, a float or a double" : "an integer");
  }
  // Components are updated one by one, so a comparison of all of them could not be atomic.
  if (builtin == Builtin::AtomicCompareExchange && !place.type->isScalar())
    return refuse("one integer");
  for (const Expr*& operand : llvm::drop_begin(arguments)) operand = convert(operand, place.type);
  return place.type;
}

const Expr* Checker::builtinWith(Builtin builtin, const syntax::Expr& expr, Exprs arguments) {
  Scalar common = Scalar::Int;
  for (const Expr* argument : arguments) common = commonScalar(common, argument->type->scalar);
  Scalar floating = std::max(common, Scalar::Float);
  const bool isFloatVersion = expr.text != kNames[static_cast<size_t>(builtin)];
  if (!function_) {
    // As in C++, where sqrt(2) is a double and sqrtf(2.0) is a float.
    const auto promoted = llvm::ArrayRef(arguments).drop_back(builtin == Builtin::Ldexp ? 1 : 0);
    if (llvm::any_of(promoted, [](const Expr* each) { return each->type->isIntegral(); }))
      floating = Scalar::Double;
    if (isFloatVersion) floating = Scalar::Float;
  }

  const Type* type = types_.voidType();
  const BuiltinRule rule = kBuiltins[static_cast<size_t>(builtin)].rule;
  switch (rule) {
  case BuiltinRule::Numeric: type = unify(arguments, common); break;
  case BuiltinRule::Floating: type = unify(arguments, floating); break;
  case BuiltinRule::Bits: {
    if (!isInteger(common)) {
      return error(expr.location, Diag::BadOperand, expr.text, "integers",
                   types_.numeric(common)->name);
    }
    const Scalar first = arguments[0]->type->scalar;
    const bool keepsFirst = builtin == Builtin::Rotate || arguments.back()->type->scalar == first;
    type = unify(arguments, keepsFirst && isInteger(first) ? first : common);
    break;
  }
  case BuiltinRule::Predicate:
    type = types_.numeric(Scalar::Bool, unify(arguments, floating)->width);
    break;
  case BuiltinRule::Quantifier:
    type = types_.numeric(unify(arguments, Scalar::Bool)->scalar);
    break;
  case BuiltinRule::Dot: type = types_.numeric(unify(arguments, common)->scalar); break;
  case BuiltinRule::Norm: type = types_.numeric(unify(arguments, floating)->scalar); break;
  case BuiltinRule::Cross:
    type = types_.numeric(floating, 3);
    for (const Expr*& argument : arguments) argument = convert(argument, type);
    break;
  case BuiltinRule::Split:
    if (!requireAssignable(*arguments[1])) return invalid();
    if (arguments[0]->type->scalar == Scalar::Float && !arguments[0]->isFlexible) {
      floating = Scalar::Float;
    }
    type = unify(arguments[0], floating);
    break;
  case BuiltinRule::Pack:
    arguments[0] = convert(arguments[0], types_.numeric(Scalar::Float, 4));
    type = types_.numeric(Scalar::Float);
    break;
  case BuiltinRule::Unpack:
    arguments[0] = convert(arguments[0], types_.numeric(Scalar::Float));
    type = types_.numeric(Scalar::Float, 4);
    break;
  case BuiltinRule::Position:
    if (function_) function_->usesPosition = true;
    type = types_.numeric(Scalar::Int, 4);
    break;
  case BuiltinRule::Barrier:
  case BuiltinRule::Assertion:
  case BuiltinRule::Gather:
  case BuiltinRule::Format: break;
  case BuiltinRule::Push:
    if (arguments[0]->kind != Kind::Variable || arguments[0]->variable->role != Role::Vout) {
      return error(arguments[0]->location, Diag::BadArgument, 1, expr.text, "a vout parameter");
    }
    break;
  case BuiltinRule::Atomic: type = atomicType(builtin, expr, arguments); break;
  }
  Expr* call = make(Kind::Builtin, expr.location, type, std::move(arguments));
  call->builtin = builtin;
  call->isFlexible = !isFloatVersion &&
                     llvm::is_contained({BuiltinRule::Numeric, BuiltinRule::Floating,
                                         BuiltinRule::Dot, BuiltinRule::Norm, BuiltinRule::Cross},
                                        rule) &&
                     llvm::all_of(call->operands, std::mem_fn(&Expr::isFlexible));
  return call;
}

}  // namespace brcc::sema
