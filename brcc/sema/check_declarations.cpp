// Types, variables and the signatures of kernels.
#include <llvm/ADT/STLExtras.h>

#include "sema/checker.h"
#include "sema/constants.h"
#include "sema/literals.h"
#include "support/limits.h"

namespace brcc::sema {
namespace {

using Storage = Variable::Storage;

bool hasParameterQualifier(const syntax::Qualifiers& is) {
  return is.isOut || is.isIter || is.isVout || is.isReduce || is.isKernel;
}

size_t count(const Function& function, std::initializer_list<Role> roles) {
  return llvm::count_if(function.parameters, [&](const Variable* parameter) {
    return llvm::is_contained(roles, parameter->role);
  });
}

/// Why a parameter cannot be declared so, or null if it can.
const char* faultOfParameter(const syntax::Qualifiers& is, const syntax::Declarator& declarator,
                             const Type& type) {
  const bool hasBrackets = !declarator.dimensions.empty();
  if (type.isVoid()) return "cannot be void";
  if (is.isOut + is.isIter + is.isVout + is.isReduce + is.isShared > 1) {
    return "can be only one of 'out', 'iter', 'vout', 'reduce' and 'shared'";
  }
  if (hasBrackets && declarator.isStream) return "cannot be both a stream and an array";
  if (hasBrackets && (is.isIter || is.isVout || is.isReduce)) return "takes <>, not []";
  if (is.isShared) return hasBrackets ? nullptr : "must be an array to be 'shared'";
  if (type.isArray()) return "cannot be an array by value; put the array in a struct";
  if (declarator.dimensions.size() > brook::abi::kMaxRank) return "has more than 4 dimensions";
  if (is.isIter && !type.isError() && !(type.isNumeric() && type.scalar == Scalar::Float)) {
    return "must be float to float4 to be an iterator";
  }
  return nullptr;
}

/// A constant reference is taken as a copy, which is the same only if the original stays as it is.
bool mayChange(const Expr& place) {
  const Variable* root = rootOf(place);
  return root && !root->isConst &&
         (root->storage != Storage::Parameter || root->isCopiedOut() ||
          root->role == Role::Scatter);
}

bool printsOrAsserts(const syntax::Stmt* stmt) {
  const syntax::Expr* value = stmt->value;
  return (value && value->kind == syntax::Expr::Kind::Call &&
          (value->text == "printf" || value->text == "assert")) ||
         llvm::any_of(stmt->children, printsOrAsserts);
}

}  // namespace

bool isEntry(const syntax::Function& syntax) {
  // Without outputs, a kernel that prints or asserts still has a use, and runs over its inputs.
  const bool reports = syntax.body && printsOrAsserts(syntax.body);
  bool hasDomain = false;
  for (const syntax::Declaration* parameter : syntax.parameters) {
    if (parameter->qualifiers.isShared) return false;
    const Role role = Checker::roleOf(*parameter);
    hasDomain |=
        llvm::is_contained({Role::Output, Role::Scatter, Role::Vout, Role::Accumulator}, role) ||
        (reports && llvm::is_contained({Role::Input, Role::Iterator}, role));
  }
  return hasDomain && syntax.returnType.name.text == "void" && !isOperator(syntax.name.text);
}

std::optional<int64_t> Checker::constantInteger(const syntax::Expr& expr, llvm::StringRef what) {
  const Expr* checked = value(expr);
  const auto number = evaluateInteger(*checked);
  if (!number && !checked->isError()) error(expr.location, Diag::NotConstant, what);
  return number;
}

std::optional<uint32_t> Checker::size(const syntax::Expr& expr, llvm::StringRef what,
                                      uint64_t most) {
  const auto number = constantInteger(expr, what);
  if (!number) return std::nullopt;
  if (*number >= 1 && static_cast<uint64_t>(*number) <= most) return *number;
  error(expr.location, Diag::BadSize, what, 1, most, *number);
  return std::nullopt;
}

const Type* Checker::specifier(const syntax::Declaration& declaration) {
  const syntax::TypeSpecifier& specifier = declaration.type;
  if (specifier.kind == syntax::TypeSpecifier::Kind::Named) return namedType(specifier.name);

  const bool isStruct = specifier.kind == syntax::TypeSpecifier::Kind::Struct;
  const Type* type = isStruct ? record(declaration) : enumeration(declaration);
  declare(specifier.name, type);
  return type;
}

/// The length that an initialiser gives to an array that is declared with `[]`, or 0.
uint32_t Checker::countItems(const syntax::Expr& initializer, const Type* element) {
  using Kind = syntax::Expr::Kind;
  llvm::ArrayRef<const syntax::Expr*> items = initializer.operands;
  const syntax::Expr& only =
      initializer.kind == Kind::List && items.size() == 1 ? *items[0] : initializer;
  if (only.kind == Kind::String && element->isNumeric()) {
    return parseString(only.text).value_or("").size() + 1;
  }
  uint32_t count = 0;
  for (; initializer.kind == Kind::List && !items.empty(); ++count) initializeFrom(items, element);
  return count;
}

const Type* Checker::declaredType(const Type* base, const syntax::Declarator& declarator) {
  const syntax::Name& name = declarator.name;
  const auto refuse = [&](const char* why) {
    return error(name.location, Diag::BadDeclaration, name.text, why)->type;
  };
  if (declarator.isStream)
    return refuse("is a stream, which a kernel can have only as a parameter");
  if (base->isVoid()) return refuse("cannot be void");

  const Type* type = base;
  for (const syntax::Expr* const& dimension : llvm::reverse(declarator.dimensions)) {
    if (type->isError()) break;
    std::optional<uint32_t> length;
    if (dimension) {
      length = size(*dimension, "the length of an array", limits::kObjectBytes);
    } else if (&dimension == declarator.dimensions.data() && declarator.initializer) {
      length = countItems(*declarator.initializer, type);
    }
    if (!length || *length == 0) return dimension ? types_.error() : refuse("needs a length");
    type = types_.array(type, *length);
    if (type->size > limits::kObjectBytes) {
      return error(name.location, Diag::TooLarge, name.text, limits::kObjectBytes)->type;
    }
  }
  return type;
}

/// Gives a variable its first value. A `const` whose value is a constant becomes a table.
void Checker::define(Variable& variable, const Expr* initial) {
  variable.initializer = initial;
  if (!variable.isConst) return;
  variable.known = evaluate(*initial).value_or(std::vector<Number>());
  if (!variable.known.empty() && initial->type->isIntegral() && initial->type->isScalar()) {
    variable.initializer =
        integer(variable.known[0].integer, initial->type->scalar, initial->location);
  }
  if (isConstant(*variable.initializer)) {
    variable.storage = Storage::Table;
  } else if (!function_) {
    error(initial->location, Diag::NotConstant, "the value of '" + variable.name + "'");
  }
}

const Variable* Checker::variable(const syntax::Declaration& declaration, const Type* base,
                                  const syntax::Declarator& declarator) {
  const syntax::Qualifiers& is = declaration.qualifiers;
  Variable& variable = program_.variables.emplace_back();
  variable.name = declarator.name.text;
  variable.location = declarator.name.location;
  variable.type = declaredType(base, declarator);
  variable.isConst = is.isConst;
  variable.isAtFileScope = !function_;
  const auto refuse = [&](const char* why) {
    error(variable.location, Diag::BadDeclaration, variable.name, why);
  };
  if (hasParameterQualifier(is)) refuse("has a qualifier that only a parameter can have");
  if (is.isStatic && !is.isConst)
    refuse("cannot be static: a kernel keeps nothing between elements");
  if (is.isShared && declarator.initializer) refuse("is shared, so it cannot have an initialiser");
  if (declarator.isReference && !declarator.initializer) error(variable.location, Diag::Pointer);
  if (is.isConst && !declarator.initializer) refuse("is const, so it needs an initialiser here");

  if (declarator.initializer) {
    const Expr* initial = initializer(*declarator.initializer, variable.type);
    if (declarator.isReference && (!is.isConst || mayChange(*initial)))
      error(variable.location, Diag::Pointer);
    define(variable, initial);
  } else if (!is.isShared && hasDefaults(variable.type)) {
    llvm::ArrayRef<const syntax::Expr*> none;
    define(variable, fillFrom(none, variable.type, variable.location));
  }
  if (is.isShared) variable.storage = Storage::Shared;
  return &variable;
}

const Type* Checker::deducedType(const syntax::Declaration& declaration,
                                 syntax::Declarator& declarator) {
  const auto refuse = [&](const char* why) {
    return error(declarator.name.location, Diag::BadAuto, "'" + declarator.name.text + "'", why)
        ->type;
  };
  const syntax::Expr*& given = declarator.initializer;
  if (!given) return refuse("it has no initialiser");
  if (!declarator.dimensions.empty()) return refuse("it is an array");
  if (given->kind == syntax::Expr::Kind::List ||
      (given->kind == syntax::Expr::Kind::Call && given->text.empty())) {
    if (given->operands.size() != 1) return refuse("a list has no type; write one before it");
    given = given->operands.front();
  }
  const Expr* initial = checkedOnce(*given);
  if (initial->type->isVoid()) return refuse("its initialiser gives no value");
  if (initial->type->isArray() && !declaration.qualifiers.isConst)
    return refuse("it would be a pointer to an array");
  return typeForOverloads(*initial);
}

void Checker::addStatements(const Variable& variable, std::vector<const Stmt*>* into) {
  if (!into || variable.storage == Storage::Table) return;
  const auto add = [&](Stmt::Kind kind) {
    Stmt* stmt = makeStmt(kind, variable.location);
    stmt->variable = &variable;
    into->push_back(stmt);
  };
  add(Stmt::Kind::Declare);
  if (variable.initializer) add(Stmt::Kind::Initialize);
}

const Type* Checker::declaration(const syntax::Declaration& declaration,
                                 std::vector<const Stmt*>* into) {
  const bool isAuto = declaration.type.name.text == "auto" && !declaration.isTypedef;
  const Type* base = isAuto ? types_.error() : specifier(declaration);
  for (syntax::Declarator declarator : declaration.declarators) {
    const bool isForHost =
        !function_ &&
        (declarator.isStream || !(declaration.isTypedef || declaration.qualifiers.isConst));
    if (isForHost) continue;
    if (declaration.isTypedef) {
      declare(declarator.name, declarator.isReference
                                   ? error(declarator.name.location, Diag::Pointer)->type
                                   : declaredType(base, declarator));
      continue;
    }
    if (isAuto) base = deducedType(declaration, declarator);
    const Variable* declared = variable(declaration, base, declarator);
    declare(declarator.name, declared);
    addStatements(*declared, into);
  }
  return base;
}

Role Checker::roleOf(const syntax::Declaration& parameter) {
  const syntax::Qualifiers& is = parameter.qualifiers;
  const syntax::Declarator& declarator = parameter.declarators.front();
  if (is.isShared) return Role::Constant;
  if (is.isReduce) return Role::Accumulator;
  if (is.isVout) return Role::Vout;
  if (is.isIter) return Role::Iterator;
  if (!declarator.dimensions.empty()) return is.isOut ? Role::Scatter : Role::Gather;
  if (is.isOut) return Role::Output;
  return declarator.isStream ? Role::Input : Role::Constant;
}

const Variable* Checker::parameter(const syntax::Declaration& declaration, bool mayHaveDefault) {
  const syntax::Qualifiers& is = declaration.qualifiers;
  const syntax::Declarator& declarator = declaration.declarators.front();
  Variable& parameter = program_.variables.emplace_back();
  parameter.name = declarator.name.text;
  parameter.location = declarator.name.location;
  parameter.type = namedType(declaration.type.name);
  parameter.storage = is.isShared ? Storage::Shared : Storage::Parameter;
  parameter.role = roleOf(declaration);
  parameter.isConst = is.isConst;
  const char* fault = declarator.initializer && !mayHaveDefault
                          ? "cannot have a default value; write an overload without it"
                          : faultOfParameter(is, declarator, *parameter.type);
  if (declarator.isReference && (!is.isConst || parameter.role != Role::Constant)) {
    parameter.type = error(parameter.location, Diag::Pointer)->type;
  } else if (fault) {
    parameter.type = error(parameter.location, Diag::BadDeclaration, parameter.name, fault)->type;
  } else if (is.isShared) {
    syntax::Declarator element = declarator;
    element.dimensions.erase(element.dimensions.begin());
    const Type* type = declaredType(parameter.type, element);
    parameter.type = type->isError() ? type : types_.array(type, 0);
  }
  if (parameter.isIndexed()) {
    // Sizes are only a hint, and old programs give some that are no constants.
    const Analyzer::Trial trial(analyzer_);
    for (const syntax::Expr* dimension : declarator.dimensions) {
      parameter.sizes.push_back(dimension ? size(*dimension, "", UINT32_MAX).value_or(0) : 0);
    }
  }
  if (is.pushBound) {
    parameter.pushBound = size(*is.pushBound, "the bound of a vout", INT32_MAX).value_or(0);
  }
  return &parameter;
}

void Checker::attribute(Function& function, const syntax::Expr& attribute) {
  if (attribute.kind != syntax::Expr::Kind::Call || attribute.text != "GroupSize" ||
      attribute.operands.empty() || attribute.operands.size() > 3) {
    error(attribute.location, Diag::BadAttribute);
    return;
  }
  std::array<uint32_t, 3> extents{1, 1, 1};
  for (const auto& [axis, extent] : llvm::enumerate(attribute.operands)) {
    extents[axis] = size(*extent, "the size of a work-group", limits::kGroupSize).value_or(1);
  }
  if (const uint64_t total = uint64_t{extents[0]} * extents[1] * extents[2];
      total > limits::kGroupSize) {
    error(attribute.location, Diag::BadSize, "the size of a work-group", 1, limits::kGroupSize,
          total);
  }
  function.groupSize = extents;
}

void Checker::checkReduce(const Function& function) {
  const auto refuse = [&](const char* why) {
    error(function.location, Diag::BadReduce, function.name, why);
  };
  if (!function.returnType->isVoid()) return refuse("must return void");
  if (count(function, {Role::Accumulator}) == 0) return refuse("needs a 'reduce' parameter");
  if (count(function, {Role::Input, Role::Iterator, Role::Output}) == 0) {
    return refuse("needs an input stream, an iterator or an output to run over");
  }
  if (count(function, {Role::Vout}) != 0) return refuse("cannot have a vout");
  if (function.groupSize) refuse("cannot have a group size");
}

void Checker::signature(Function& function, const syntax::Item& item) {
  const syntax::Function& syntax = *item.function;
  function.item = &item;
  function.name = item.space() + syntax.name.text;
  function.location = syntax.name.location;
  function.returnType = types_.valueType(namedType(syntax.returnType.name));
  for (const syntax::Declaration* each : syntax.parameters) {
    function.parameters.push_back(parameter(*each, item.isConstructor()));
  }
  for (const syntax::Expr* each : syntax.attributes) attribute(function, *each);
  function.isReduce = syntax.qualifiers.isReduce || count(function, {Role::Accumulator}) != 0;
  function.isEntry = isEntry(syntax);

  if (syntax.name.text.find("::") != std::string::npos && !syntax.instantiation) {
    error(function.location, Diag::BadKernel, syntax.name.text,
          "must be declared inside its namespace, without '::'");
  }
  function.isOperator = isOperator(syntax.name.text);
  if (function.isOperator) checkOperator(function);
  if (function.isReduce) return checkReduce(function);
  if (count(function, {Role::Vout}) == 0) return;
  if (function.isEntry && count(function, {Role::Input, Role::Iterator}) == 0) {
    error(function.location, Diag::BadKernel, function.name,
          "has a vout, so it needs an input stream or an iterator to run over");
  }
  if (function.groupSize || count(function, {Role::Scatter}) != 0) {
    error(function.location, Diag::BadKernel, function.name,
          "has a vout, so it cannot have a scatter or a group size");
  }
}

}  // namespace brcc::sema
