// Calls of kernels, and the deduction of template arguments.
#include "sema/checker.h"

namespace brcc::sema {

using Kind = Expr::Kind;

std::optional<TemplateArgument> Checker::templateArgument(const syntax::Expr& argument) {
  if (argument.kind == syntax::Expr::Kind::Name || argument.kind == syntax::Expr::Kind::TypeName) {
    const auto symbol = lookUp(argument.text);
    if (!symbol) {
      undeclared({argument.text, argument.location}, Use::Type);
      return std::nullopt;
    }
    if (const auto* type = std::get_if<const Type*>(&*symbol)) {
      return (*type)->isError() ? std::nullopt : std::optional<TemplateArgument>(*type);
    }
    if (const auto* function = std::get_if<Function*>(&*symbol)) return *function;
    if (const auto* pattern = std::get_if<Template*>(&*symbol)) return *pattern;
  }
  return constantInteger(argument, "a template argument");
}

Function* Checker::deduce(Template& pattern, llvm::ArrayRef<const syntax::Expr*> given,
                          llvm::ArrayRef<const Type*> argumentTypes, Location where) {
  const syntax::Function& syntax = *pattern.syntax;
  const std::string& name = syntax.name.text;
  if (given.size() > syntax.templateParameters.size()) {
    error(where, Diag::TemplateArgumentCount, name, syntax.templateParameters.size(), given.size());
    return nullptr;
  }
  if (argumentTypes.size() != syntax.parameters.size()) {
    error(where, Diag::ArgumentCount, name, syntax.parameters.size(), argumentTypes.size());
    return nullptr;
  }
  std::vector<TemplateArgument> arguments;
  for (const syntax::Expr* each : given) {
    const auto argument = templateArgument(*each);
    if (!argument) return nullptr;
    arguments.push_back(*argument);
  }
  for (const auto& wanted : llvm::drop_begin(syntax.templateParameters, given.size())) {
    // Streams, outputs and arrays decide. Plain values only need a type that they all convert to.
    const Type* fixed = nullptr;
    const Type* common = nullptr;
    for (auto [parameter, type] : llvm::zip(syntax.parameters, argumentTypes)) {
      if (parameter->type.name.text != wanted.name.text) continue;
      if (parameter->qualifiers.isShared) {
        for (fixed = type; fixed->isArray();) fixed = fixed->element;
      } else if (roleOf(*parameter) != Role::Constant && roleOf(*parameter) != Role::Input) {
        fixed = fixed ? fixed : type;
      } else if (common && common != type && common->isNumeric() && type->isNumeric()) {
        common = types_.numeric(commonScalar(common->scalar, type->scalar),
                                std::max(common->width, type->width));
      } else {
        common = type;
      }
    }
    if (!fixed && !common) {
      error(where, Diag::BadTemplateArgument, wanted.name.text, name,
            "cannot be deduced from the arguments; give it between < and >");
      return nullptr;
    }
    arguments.emplace_back(fixed ? fixed : common);
  }
  return analyzer_.instantiate(pattern, arguments, where);
}

const Expr* Checker::call(const syntax::Expr& expr) {
  const auto symbol = lookUp(expr.text);
  if (symbol && std::holds_alternative<const Type*>(*symbol)) {
    return constructor(expr, std::get<const Type*>(*symbol));
  }
  auto* const* function = symbol ? std::get_if<Function*>(&*symbol) : nullptr;
  auto* const* pattern = symbol ? std::get_if<Template*>(&*symbol) : nullptr;
  if (!function && !pattern) {
    // A variable cannot be called, so it does not hide a built-in here: `float length = length(v)`.
    if (const Expr* builtin = builtinCall(expr)) return builtin;
    if (const Expr* step = scanStep(expr)) return step;
    if (symbol) return error(expr.location, Diag::WrongKindOfName, expr.text, "a kernel");
    return undeclared({expr.text, expr.location}, Use::Call);
  }

  Exprs arguments;
  std::vector<const Type*> types;
  for (const syntax::Expr* operand : expr.operands) {
    const Expr* argument = expression(*operand);
    const bool isStream = argument->kind == Kind::Variable && argument->variable->isIndexed();
    arguments.push_back(argument);
    types.push_back(isStream ? argument->variable->type : argument->type);
  }
  if (llvm::any_of(arguments, std::mem_fn(&Expr::isError))) return invalid();
  const Function* callee =
      function ? *function : deduce(**pattern, expr.templateArguments, types, expr.location);
  return callee ? kernelCall(expr, *callee, std::move(arguments)) : invalid();
}

const Expr* Checker::kernelCall(const syntax::Expr& expr, const Function& callee, Exprs arguments) {
  if (arguments.size() != callee.parameters.size()) {
    error(expr.location, Diag::ArgumentCount, callee.name, callee.parameters.size(),
          arguments.size());
    return error(callee.location, Diag::DeclaredHere, callee.name);
  }
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = argument(callee, i, arguments[i]);
  Expr* call = make(Kind::Call, expr.location, callee.returnType, std::move(arguments));
  call->function = &callee;
  if (function_) function_->calls.push_back(call);
  return call;
}

const Expr* Checker::argument(const Function& callee, size_t position, const Expr* given) {
  const Variable& parameter = *callee.parameters[position];
  const Type* type = parameter.type;
  if (type->isError()) return invalid();
  const auto refuse = [&](const std::string& wanted) {
    return error(given->location, Diag::BadArgument, position + 1, callee.name, wanted);
  };
  const Variable* whole = given->kind == Kind::Variable ? given->variable : nullptr;

  if (parameter.isIndexed()) {
    const bool isScatter = parameter.role == Role::Scatter;
    if (whole && whole->isIndexed() && whole->sizes.size() == parameter.sizes.size() &&
        types_.areAlike(whole->type, type) && (whole->role == Role::Scatter || !isScatter)) {
      return given;
    }
    return refuse(llvm::formatv("a {0} of '{1}' with {2} dimension(s)",
                                isScatter ? "scatter" : "gather", type->name,
                                parameter.sizes.size()));
  }
  if (whole && whole->isIndexed())
    return refuse("one element, so '" + whole->name + "' needs an index");
  if (parameter.storage == Variable::Storage::Shared) {
    const Variable* root = rootOf(*given);
    if (root && root->storage == Variable::Storage::Shared && given->type->isArray() &&
        types_.areAlike(given->type->element, type->element)) {
      return given;
    }
    return refuse("a shared '" + type->name + "'");
  }
  if (parameter.role == Role::Vout) {
    if (whole && whole->role == Role::Vout && types_.areAlike(whole->type, type)) return given;
    return refuse("a vout of '" + type->name + "'");
  }
  if (!parameter.isCopiedOut()) return convert(given, type);
  if (!rootOf(*given)) return refuse("a variable, since '" + parameter.name + "' is written");
  if (!requireAssignable(*given)) return invalid();
  // Lowering converts on the way in and out. This only checks that it can.
  const Expr* result = make(Kind::OldValue, given->location, type);
  return convert(result, given->type)->isError() ? invalid() : given;
}

}  // namespace brcc::sema
