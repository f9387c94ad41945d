// The arguments of templates, and their deduction.
#include "sema/checker.h"

namespace brcc::sema {
namespace {

using Parameters = llvm::ArrayRef<const syntax::Declaration*>;
using Types = llvm::ArrayRef<const Type*>;

/// Streams, outputs and arrays decide. Plain values only need a type that they all convert to.
const Type* deduceType(llvm::StringRef name, Parameters parameters, Types argumentTypes,
                       const TypeTable& types) {
  const Type* fixed = nullptr;
  const Type* common = nullptr;
  for (auto [parameter, given] : llvm::zip(parameters, argumentTypes)) {
    if (!given || parameter->type.name.text != name) continue;
    const Role role = Checker::roleOf(*parameter);
    const Type* type = given;
    if (parameter->qualifiers.isShared || (role != Role::Constant && role != Role::Input)) {
      while (type->isArray()) type = type->element;
      if (!fixed || parameter->qualifiers.isShared) fixed = type;
    } else if (common && common != type && common->isNumeric() && type->isNumeric()) {
      common = types.numeric(commonScalar(common->scalar, type->scalar),
                             std::max(common->width, type->width));
    } else if (!common || !common->isRecord() || type->isRecord()) {
      common = type;
    }
  }
  return fixed ? fixed : common;
}

/// The N of `float v[N]`, from an array.
std::optional<int64_t> deduceLength(llvm::StringRef name, Parameters parameters,
                                    Types argumentTypes) {
  for (auto [parameter, given] : llvm::zip(parameters, argumentTypes)) {
    const Type* array = given;
    for (const syntax::Expr* length : parameter->declarators.front().dimensions) {
      if (!array || !array->isArray()) break;
      if (length && length->kind == syntax::Expr::Kind::Name && length->text == name &&
          array->count != 0) {
        return array->count;
      }
      array = array->element;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<TemplateArgument> Checker::templateArgument(const syntax::Expr& argument) {
  if (argument.kind == syntax::Expr::Kind::Name || argument.kind == syntax::Expr::Kind::TypeName) {
    const auto symbol = lookUp({argument.text, argument.location});
    if (!symbol) {
      undeclared({argument.text, argument.location}, Use::Type);
      return std::nullopt;
    }
    if (const auto* type = std::get_if<const Type*>(&*symbol)) {
      return (*type)->isError() ? std::nullopt : std::optional<TemplateArgument>(*type);
    }
    if (const auto* function = std::get_if<Function*>(&*symbol)) return *function;
    if (const auto* pattern = std::get_if<Template*>(&*symbol)) return *pattern;
    if (const auto* overloads = std::get_if<Overloads*>(&*symbol)) return *overloads;
  }
  return constantInteger(argument, "a template argument");
}

std::optional<std::vector<TemplateArgument>> Checker::deduceArguments(const Template& pattern,
                                                                      SyntaxExprs given,
                                                                      Types argumentTypes,
                                                                      Location where) {
  const syntax::Function& syntax = *pattern.item->function;
  const auto refuse = [&](Diag diag, const auto&... words) {
    error(where, diag, words...);
    return std::nullopt;
  };
  if (given.size() > syntax.templateParameters.size()) {
    return refuse(Diag::TemplateArgumentCount, pattern.name, syntax.templateParameters.size(),
                  given.size());
  }
  if (argumentTypes.size() != syntax.parameters.size())
    return refuse(Diag::ArgumentCount, pattern.name, syntax.parameters.size(),
                  argumentTypes.size());
  std::vector<TemplateArgument> arguments;
  for (const syntax::Expr* each : given) {
    const auto argument = templateArgument(*each);
    if (!argument) return std::nullopt;
    arguments.push_back(*argument);
  }
  for (const auto& wanted : llvm::drop_begin(syntax.templateParameters, given.size())) {
    const std::string& name = wanted.name.text;
    if (const Type* type = deduceType(name, syntax.parameters, argumentTypes, types_)) {
      arguments.emplace_back(type);
    } else if (const auto length = deduceLength(name, syntax.parameters, argumentTypes)) {
      arguments.emplace_back(*length);
    } else {
      return refuse(Diag::BadTemplateArgument, name, pattern.name,
                    "cannot be deduced from the arguments; give it between < and >");
    }
  }
  return arguments;
}

Function* Checker::deduce(Template& pattern, SyntaxExprs given, Types argumentTypes,
                          Location where) {
  const auto arguments = deduceArguments(pattern, given, argumentTypes, where);
  return arguments ? analyzer_.instantiate(pattern, *arguments, where) : nullptr;
}

}  // namespace brcc::sema
