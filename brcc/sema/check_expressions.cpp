// Names, places and operators.
#include "sema/checker.h"
#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/literals.h"
#include "sema/misspellings.h"

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;
using SyntaxKind = syntax::Expr::Kind;

std::optional<std::vector<unsigned>> parseSwizzle(llvm::StringRef letters, unsigned width) {
  for (const llvm::StringRef names : {"xyzw", "rgba"}) {
    if (letters.size() > names.size() ||
        letters.find_first_not_of(names.take_front(width)) != llvm::StringRef::npos) {
      continue;
    }
    std::vector<unsigned> components;
    for (const char letter : letters) components.push_back(names.find(letter));
    return components;
  }
  return std::nullopt;
}

std::string adviceOnIndexing(const Expr& base) {
  const Variable* variable = base.variable;
  if (base.kind == Kind::Element) {
    return llvm::formatv(
        "; '{0}' has {1} dimension(s), and needs one [] in its declaration for each index",
        variable->name, variable->sizes.size());
  }
  if (const auto& members = base.type->members; members.size() == 1 && members[0].type->isArray())
    return "; write '." + members[0].name + "[i]'";
  const bool couldBeIndexed =
      variable && variable->storage == Variable::Storage::Parameter &&
      llvm::is_contained({Role::Constant, Role::Input, Role::Output}, variable->role);
  return couldBeIndexed ? "; a parameter that is read anywhere is declared with []" : "";
}

const char* adviceOnWriting(const Function* function) {
  const auto isVout = [](const Variable* parameter) { return parameter->role == Role::Vout; };
  if (function && (function->isReduce || llvm::any_of(function->parameters, isVout))) {
    return "write to it in another kernel, since this one cannot have a scatter";
  }
  return "declare it 'out' to write to it";
}

bool isOrdering(Operator op) {
  using enum Operator;
  return llvm::is_contained({Less, LessEqual, Greater, GreaterEqual}, op);
}

bool isComparison(Operator op) {
  return op == Operator::Equal || op == Operator::NotEqual || isOrdering(op);
}

bool isBitwise(Operator op) {
  using enum Operator;
  return llvm::is_contained({ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor}, op);
}

/// OpenCL writes a vector as `(float4)(x, y, z, w)`, which to C is a cast of the last alone.
syntax::Expr asArguments(const syntax::Expr& commas) {
  syntax::Expr call = commas;
  while (call.operands.front()->kind == syntax::Expr::Kind::Comma) {
    const std::vector<const syntax::Expr*>& pair = call.operands.front()->operands;
    call.operands.front() = pair[1];
    call.operands.insert(call.operands.begin(), pair[0]);
  }
  return call;
}

}  // namespace

const Expr* Checker::expression(const syntax::Expr& expr) {
  if (const Expr* known = checkedItems_.lookup(&expr)) return known;
  switch (expr.kind) {
  case SyntaxKind::Number:
  case SyntaxKind::Character:
    if (auto literal = parseLiteral(expr.text, types_)) {
      literal->location = expr.location;
      const Expr* checked = &program_.expressions.emplace_back(*std::move(literal));
      // The host reads a declaration at file scope too, and to C++ `0.5` is a double.
      return function_ ? checked : asDouble(checked);
    }
    return error(expr.location, Diag::BadLiteral, expr.text);
  case SyntaxKind::String: return unnamedTable("string", characters(expr, nullptr));
  case SyntaxKind::Name:
  case SyntaxKind::TypeName: return name(expr);
  case SyntaxKind::IndexOf: return indexOf(expr);
  case SyntaxKind::SizeOf: {
    const syntax::Expr& operand = *expr.operands[0];
    const Type* type = operand.kind == SyntaxKind::TypeName
                           ? namedType({operand.text, operand.location})
                           : value(operand)->type;
    if (type->isError()) return invalid();
    return integer(static_cast<int64_t>(type->size), Scalar::ULong, expr.location);
  }
  case SyntaxKind::Member: return member(expr);
  case SyntaxKind::MethodCall: return methodCall(expr);
  case SyntaxKind::Subscript: return subscripts(expr);
  case SyntaxKind::Call: return call(expr);
  case SyntaxKind::Cast: {
    const syntax::Expr& operand = *expr.operands[0];
    const Type* type = namedType({expr.text, expr.location});
    if (operand.kind == SyntaxKind::Comma && type->isNumeric() && type->width > 1)
      return constructor(asArguments(operand), type);
    return operand.kind == SyntaxKind::List ? initializer(operand, type)
                                            : convert(value(operand), type, /*isExplicit=*/true);
  }
  case SyntaxKind::Unary: return unary(expr);
  case SyntaxKind::Binary: return operation(expr);
  case SyntaxKind::Conditional: return conditional(expr);
  case SyntaxKind::Assign:
  case SyntaxKind::CompoundAssign:
  case SyntaxKind::PreIncrement:
  case SyntaxKind::PostIncrement: return assignment(expr);
  case SyntaxKind::Comma: return comma(expr);
  case SyntaxKind::List: break;
  }
  return error(expr.location, Diag::ForeignForm, "brace lists without a type here",
               "write the type first, as in 'float2(1, 2)'");
}

const Expr* Checker::value(const syntax::Expr& expr) {
  const Expr* checked = expression(expr);
  if (!isWholeStream(*checked)) return checked;
  return error(expr.location, Diag::NeedsIndex, checked->variable->name,
               "an index, since it is declared with []");
}

const Expr* Checker::numeric(const syntax::Expr& expr, llvm::StringRef user) {
  return requireNumeric(value(expr), expr.location, user);
}

const Expr* Checker::requireNumeric(const Expr* checked, Location where, llvm::StringRef user) {
  if (checked->isError() || checked->type->isNumeric()) return checked;
  return error(where, Diag::BadOperand, user, "a number or a vector", checked->type->name);
}

const Expr* Checker::name(const syntax::Expr& expr) {
  const auto symbol = lookUp({expr.text, expr.location});
  if (!symbol) {
    if (expr.text == "true" || expr.text == "false") {
      return integer(expr.text == "true", Scalar::Bool, expr.location);
    }
    return undeclared({expr.text, expr.location}, Use::Value);
  }
  if (const auto* number = std::get_if<Constant>(&*symbol)) {
    Expr* literal = make(Kind::Integer, expr.location, types_.numeric(number->scalar));
    literal->integer = number->value;
    literal->enumeration = number->enumeration;
    return literal;
  }
  if (*symbol == Symbol(types_.error())) return invalid();
  const auto* variable = std::get_if<const Variable*>(&*symbol);
  if (!variable) return error(expr.location, Diag::WrongKindOfName, expr.text, "a value");
  return use(**variable, expr.location);
}

const Expr* Checker::use(const Variable& variable, Location where) {
  if (variable.type->isError()) return invalid();
  Expr* expr = make(Kind::Variable, where, variable.type);
  expr->variable = &variable;
  return expr;
}

const Expr* Checker::indexOf(const syntax::Expr& expr) {
  const Expr* stream = name(expr);
  if (stream->isError()) return stream;
  if (!stream->variable || stream->variable->storage != Variable::Storage::Parameter) {
    return error(expr.location, Diag::WrongKindOfName, expr.text,
                 "a parameter, which indexof needs");
  }
  Expr* position = make(Kind::IndexOf, expr.location, types_.numeric(Scalar::Float, 4));
  if (function_) function_->usesPosition = true;
  position->variable = stream->variable;
  return position;
}

const Expr* Checker::member(const syntax::Expr& expr) {
  const Expr* base = value(*expr.operands[0]);
  const Type& type = *base->type;
  if (type.isError()) return base;
  if (type.isNumeric()) {
    auto components = parseSwizzle(expr.text, type.width);
    if (!components) return error(expr.location, Diag::BadSwizzle, expr.text, type.name);
    Expr* swizzle =
        make(Kind::Swizzle, expr.location, types_.numeric(type.scalar, components->size()), {base});
    swizzle->components = *std::move(components);
    swizzle->isFlexible = base->isFlexible;
    return swizzle;
  }
  std::vector<llvm::StringRef> names;
  for (const Type::Member& member : type.members) {
    if (member.name == expr.text) {
      Expr* access = make(Kind::Member, expr.location, member.type, {base});
      access->member = names.size();
      return access;
    }
    names.emplace_back(member.name);
  }
  return error(expr.location, Diag::NoMember, type.name, expr.text, suggest(expr.text, names));
}

const Expr* Checker::subscripts(const syntax::Expr& expr) {
  std::vector<const syntax::Expr*> chain;
  const syntax::Expr* start = &expr;
  for (; start->kind == SyntaxKind::Subscript; start = start->operands[0]) {
    chain.insert(chain.begin(), start->operands[1]);
  }
  llvm::ArrayRef<const syntax::Expr*> indices = chain;
  const Expr* result = expression(*start);
  if (isWholeStream(*result)) result = element(result, indices);
  for (const syntax::Expr* subscript : indices) result = index(result, *subscript);
  return result;
}

/// Takes either one index, whose components are the coordinates, or one scalar for each axis.
const Expr* Checker::element(const Expr* stream, llvm::ArrayRef<const syntax::Expr*>& indices) {
  const size_t rank = stream->variable->sizes.size();
  Exprs coordinates;
  do {
    const Expr* index = numeric(*indices.front(), "an index");
    indices = indices.drop_front();
    if (index->isError()) return index;
    const unsigned width = coordinates.empty() ? index->type->width : 1;
    coordinates.insert(coordinates.begin(),
                       convert(index, types_.numeric(promote(index->type->scalar), width)));
  } while (coordinates.size() < rank && !indices.empty() && coordinates.back()->type->isScalar());
  unsigned given = 0;
  for (const Expr* coordinate : coordinates) given += coordinate->type->width;
  if (given < rank) {
    return error(stream->location, Diag::NeedsIndex, stream->variable->name,
                 llvm::formatv("{0} coordinates, not {1}", rank, given).str());
  }
  Expr* element = make(Kind::Element, stream->location, stream->type, std::move(coordinates));
  element->variable = stream->variable;
  return element;
}

const Expr* Checker::index(const Expr* base, const syntax::Expr& subscript) {
  const Expr* at = numeric(subscript, "an index");
  const Type& type = *base->type;
  if (type.isError() || at->isError()) return invalid();
  if (!type.isArray() && type.width < 2) {
    return error(base->location, Diag::NotIndexable, type.name, adviceOnIndexing(*base));
  }
  const uint32_t length = type.isArray() ? type.count : type.width;
  if (const auto number = evaluateInteger(*at); number && at->kind == Kind::Integer &&
                                                length != 0 &&
                                                static_cast<uint64_t>(*number) >= length) {
    return error(subscript.location, Diag::IndexOutOfRange, *number, type.name);
  }
  at = convert(at, types_.numeric(promote(at->type->scalar)));
  return make(Kind::Index, base->location,
              type.isArray() ? type.element : types_.numeric(type.scalar), {base, at});
}

const Expr* Checker::unary(const syntax::Expr& expr) {
  const Expr* operand = value(*expr.operands[0]);
  if (const Expr* call = userOperator(spell(expr.op), {operand}, expr.location)) return call;
  operand = requireNumeric(operand, expr.operands[0]->location, spell(expr.op));
  if (operand->isError()) return operand;
  if (expr.op == Operator::BitNot && !operand->type->isIntegral()) {
    return error(expr.location, Diag::BadOperand, "~", "integers", operand->type->name);
  }
  const bool isNot = expr.op == Operator::LogicalNot;
  const Type* type = unify(operand, isNot ? Scalar::Bool : promote(operand->type->scalar));
  if (expr.op == Operator::Plus) return operand;
  Expr* result = make(Kind::Unary, expr.location, type, {operand});
  result->op = expr.op;
  result->isFlexible = operand->isFlexible;
  return result;
}

const Expr* Checker::operation(const syntax::Expr& expr) {
  const syntax::Expr& first = *expr.operands[0];
  if (isOrdering(expr.op) && first.kind == SyntaxKind::Binary && isOrdering(first.op) &&
      !first.isParenthesized) {
    return error(expr.location, Diag::ChainedComparison, spell(expr.op), spell(first.op));
  }
  const Expr* left = value(first);
  const bool isLogical = expr.op == Operator::LogicalAnd || expr.op == Operator::LogicalOr;
  const llvm::SaveAndRestore enter(
      mayRun_, isLogical ? mayRunIf(*left, expr.op == Operator::LogicalAnd) : mayRun_);
  return binary(expr.op, left, value(*expr.operands[1]), expr.location);
}

const Expr* Checker::comma(const syntax::Expr& expr) {
  const Exprs parts{value(*expr.operands[0]), value(*expr.operands[1])};
  if (parts[0]->isError()) return parts[0];
  if (parts[0]->kind != Kind::Call && onlyGivesValue(*parts[0])) {
    return error(expr.location, Diag::DroppedOperand);
  }
  return make(Kind::Comma, expr.location, parts[1]->type, parts);
}

const Expr* Checker::binary(Operator op, const Expr* left, const Expr* right, Location where) {
  if (left->isError() || right->isError()) return invalid();
  if (const Expr* call = userBinary(op, left, right, where)) return call;
  Exprs operands{left, right};
  for (const Expr* operand : operands) {
    if (requireNumeric(operand, operand->location, spell(op))->isError()) return invalid();
    if (isBitwise(op) && !operand->type->isIntegral()) {
      return error(where, Diag::BadOperand, spell(op), "integers", operand->type->name);
    }
  }
  Scalar scalar = commonScalar(left->type->scalar, right->type->scalar);
  const bool isLogical = op == Operator::LogicalAnd || op == Operator::LogicalOr;
  if (isLogical) scalar = Scalar::Bool;
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight) scalar = promote(left->type->scalar);
  if ((op == Operator::Divide || op == Operator::Remainder) && isInteger(scalar) && mayRun_ &&
      evaluateInteger(*right) == 0) {
    return error(where, Diag::DivisionByZero);
  }
  const Type* type = unify(operands, scalar);
  Expr* result =
      make(isLogical && type->isScalar() ? Kind::Logical : Kind::Binary, where,
           isComparison(op) ? types_.numeric(Scalar::Bool, type->width) : type, operands);
  result->op = op;
  result->isFlexible = !isComparison(op) && operands[0]->isFlexible && operands[1]->isFlexible;
  return result;
}

const Expr* Checker::conditional(const syntax::Expr& expr) {
  const Expr* test = numeric(*expr.operands[0], "?:");
  const auto arm = [&](bool truth) {
    const llvm::SaveAndRestore enter(mayRun_, mayRunIf(*test, truth));
    return value(*expr.operands[truth ? 1 : 2]);
  };
  const Exprs arms{arm(true), arm(false)};
  if (test->isError() || arms[0]->isError() || arms[1]->isError()) return invalid();

  const Type* type = arms[arms[0]->type->isNumeric() && arms[1]->type->isRecord() ? 1 : 0]->type;
  if (type->isNumeric() && arms[1]->type->isNumeric()) {
    const Scalar other = arms[1]->type->scalar;
    type = types_.numeric(other == type->scalar ? other : commonScalar(type->scalar, other),
                          std::max({type->width, arms[1]->type->width, test->type->width}));
  } else if (!test->type->isScalar()) {
    return error(expr.location, Diag::BadOperand, "?:", "numbers after a vector condition",
                 type->name);
  }
  const bool isScalarTest = test->type->isScalar();
  const Exprs operands{convert(test, types_.numeric(Scalar::Bool, isScalarTest ? 1 : type->width)),
                       convert(arms[0], type), convert(arms[1], type)};
  if (operands[1]->isError() || operands[2]->isError()) return invalid();
  Expr* result =
      make(isScalarTest ? Kind::Conditional : Kind::Select, expr.location, type, operands);
  result->isFlexible = operands[1]->isFlexible && operands[2]->isFlexible;
  if (const Type* own = typeForOverloads(*arms[0]);
      own->isEnum && own == typeForOverloads(*arms[1]) && isScalarTest) {
    result->enumeration = own;
  }
  return result;
}

bool Checker::requireAssignable(const Expr& place) {
  if (place.isError()) return false;
  const auto refuse = [&](Diag diag, const auto&... words) {
    error(place.location, diag, words...);
    return false;
  };
  const Variable* root = rootOf(place);
  if (!root) return refuse(Diag::NotAssignable, "this, since it is not a variable");
  if (root->role == Role::Gather) {
    return refuse(Diag::WriteToGather, root->name, adviceOnWriting(function_));
  }
  if (root->isConst) return refuse(Diag::NotAssignable, "'" + root->name + "', which is const");
  if (place.type->isArray()) return refuse(Diag::NotAssignable, "a whole array");
  for (const Expr* part = &place; !part->variable; part = part->operands[0]) {
    if (std::set(part->components.begin(), part->components.end()).size() !=
        part->components.size()) {
      return refuse(Diag::NotAssignable, "a swizzle that repeats a component");
    }
  }
  return true;
}

const Expr* Checker::assignment(const syntax::Expr& expr) {
  const bool isPlain = expr.kind == SyntaxKind::Assign;
  const Expr* place = value(*expr.operands[0]);
  const Expr* fresh = nullptr;
  if (isPlain) {
    fresh = expr.operands[1]->kind == SyntaxKind::List ? initializer(*expr.operands[1], place->type)
                                                       : value(*expr.operands[1]);
  } else {
    const bool isStep = expr.operands.size() == 1;
    const Expr* change = isStep ? integer(1, Scalar::Int, expr.location) : value(*expr.operands[1]);
    const std::string symbol = (spell(expr.op) + "=").str();
    // What `a++` gives is the old value, which a call does not.
    const Expr* call = expr.kind == SyntaxKind::PostIncrement
                           ? nullptr
                           : userOperator(symbol, {place, change}, expr.location,
                                          /*isOptional=*/true);
    if (call) return call;
    fresh =
        binary(expr.op, make(Kind::OldValue, place->location, place->type), change, expr.location);
  }
  if (!requireAssignable(*place)) return invalid();
  fresh = convert(fresh, place->type);
  if (fresh->isError()) return fresh;
  return make(expr.kind == SyntaxKind::PostIncrement ? Kind::Exchange : Kind::Assign, expr.location,
              place->type, {place, fresh});
}

}  // namespace brcc::sema
