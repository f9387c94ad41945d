// Calls of kernels.
#include "sema/checker.h"

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;

std::string describeWanted(const Variable& parameter) {
  const std::string& type = parameter.type->name;
  if (parameter.role == Role::Vout) return "a vout of '" + type + "'";
  if (!parameter.isIndexed()) return "a shared '" + type + "'";
  std::string array = type;
  for (const uint64_t size : parameter.sizes)
    array += "[" + (size == 0 ? "" : std::to_string(size)) + "]";
  const bool isScatter = parameter.role == Role::Scatter;
  return llvm::formatv("a {0} of '{1}' with {2} dimension(s), or {3} '{4}'",
                       isScatter ? "scatter" : "gather", type, parameter.sizes.size(),
                       isScatter ? "a writable array" : "an array", array);
}

/// The library's templates are compiled with a program, whose kernels must not hide their
/// built-ins.
bool isLibraryKernel(const Function& function) {
  const llvm::StringRef name = llvm::StringRef(function.name).split('<').first;
  return name.starts_with("brook_") && !name.contains("::");
}

}  // namespace

const Expr* Checker::call(const syntax::Expr& expr) {
  const syntax::Name name{expr.text, expr.location};
  if (function_ && isLibraryKernel(*function_) && arityOfBuiltin(expr.text))
    return builtinCall(expr);
  const auto symbol = lookUp(name, Sought::NoValue);
  if (const auto* type = symbol ? std::get_if<const Type*>(&*symbol) : nullptr)
    return (*type)->isError() ? invalid() : constructor(expr, *type);
  if (const Expr* call = callByName(expr, symbol ? calleesOf(*symbol) : std::vector<Callee>()))
    return call;
  if (const Expr* builtin = builtinCall(expr)) return builtin;
  if (const Expr* step = scanStep(expr)) return step;
  if (lookUp(name)) return error(expr.location, Diag::WrongKindOfName, expr.text, "a kernel");
  return undeclared(name, Use::Call);
}

const Expr* Checker::callByName(const syntax::Expr& expr, std::vector<Callee> candidates) {
  if (candidates.empty() && !analyzer_.kernelWords_.contains(expr.text)) return nullptr;
  const auto given = arguments(expr.operands);
  if (!given) return invalid();
  const syntax::Name name{expr.text, expr.location};
  addAssociated(name, *given, candidates);
  if (candidates.empty()) return nullptr;

  const auto suitsBuiltin = [](const Argument& each) {
    return each.value && !each.value->type->isRecord();
  };
  const bool hasBuiltin =
      arityOfBuiltin(expr.text) == given->size() && llvm::all_of(*given, [&](const Argument& each) {
        return suitsBuiltin(each) || (each.value && isWholeStream(*each.value));
      });
  if (candidates.size() == 1 && !hasBuiltin)
    return kernelCall(candidates.front(), expr.templateArguments, *given, expr.location);

  const std::vector<Match> best = bestOf(candidates, expr.templateArguments, *given, Fit::Resize);
  // A kernel hides the built-in of its name where it takes the arguments, but `sin(1.0)` does not
  // construct a struct for `sin(Dual)`, and in `exp(float2 z)`, `exp(z.x)` is no recursion.
  const auto givesWay = [&](const Match& match) {
    const bool isSelf = function_ && &itemOf(match.callee) == function_->item;
    return llvm::is_contained(match.fits, Fit::Constructor) ||
           (isSelf && llvm::count(match.fits, Fit::Exact) != std::ssize(match.fits));
  };
  if (hasBuiltin && llvm::all_of(best, givesWay)) return nullptr;
  return callBest(name, candidates, best, expr.templateArguments, *given);
}

std::optional<std::vector<Argument>> Checker::arguments(SyntaxExprs operands) {
  std::vector<Argument> checked;
  bool isSound = true;
  for (const syntax::Expr* operand : operands) {
    if (operand->kind == syntax::Expr::Kind::List) {
      checked.push_back({nullptr, operand});
      continue;
    }
    // A built-in or a brace list may get the operand after all.
    const Expr* value = expression(*operand);
    checkedItems_[operand] = value;
    checked.push_back({value});
    isSound &= !value->isError();
  }
  return isSound ? std::optional(checked) : std::nullopt;
}

void Checker::addAssociated(const syntax::Name& name, llvm::ArrayRef<Argument> arguments,
                            std::vector<Callee>& candidates) {
  if (!analyzer_.kernelWords_.contains(name.text)) return;
  for (const Argument& argument : arguments) {
    if (!argument.value) continue;
    const Type* type = argument.value->enumeration ? argument.value->enumeration
                                                   : indexableOf(*argument.value).element;
    if (!type->isRecord() && !type->isEnum) continue;
    const Viewpoint beside{.space = spaceOf(type->name).str(),
                           .isLibrarys = viewpoint().isLibrarys};
    const auto symbol = lookUpOutside(name, beside, Sought::NoValue);
    for (const Callee callee : symbol ? calleesOf(*symbol) : std::vector<Callee>()) {
      if (!llvm::is_contained(candidates, callee)) candidates.push_back(callee);
    }
  }
}

const Expr* Checker::kernelCall(Callee callee, SyntaxExprs templateArguments,
                                llvm::ArrayRef<Argument> arguments, Location where) {
  auto* const* pattern = std::get_if<Template*>(&callee);
  const Function* function = pattern
                                 ? deduce(**pattern, templateArguments, typesOf(arguments), where)
                                 : std::get<Function*>(callee);
  if (!function) return invalid();
  if (arguments.size() != function->parameters.size()) {
    error(where, Diag::ArgumentCount, function->name, function->parameters.size(),
          arguments.size());
    return error(function->location, Diag::DeclaredHere, function->name);
  }
  Exprs operands;
  for (const auto [position, given] : llvm::enumerate(arguments)) {
    const Type* type = function->parameters[position]->type;
    const Expr* value = given.value ? given.value : initializer(*given.list, type);
    operands.push_back(value->isError() ? value : argument(*function, position, value));
  }
  Expr* call = make(Kind::Call, where, function->returnType, std::move(operands));
  call->function = function;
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
  if (isWholeStream(*given) && !parameter.isIndexed())
    return refuse("one element, so '" + given->variable->name + "' needs an index");
  if (const std::optional<Fit> fit = fitByReference(parameter, *given, types_))
    return fit == Fit::None ? refuse(describeWanted(parameter)) : given;
  if (!parameter.isCopiedOut()) return convert(given, type);
  if (!rootOf(*given)) return refuse("a variable, since '" + parameter.name + "' is written");
  if (!requireAssignable(*given)) return invalid();
  if (given->type->isRecord() && given->type != type)
    return error(given->location, Diag::NoConversion, type->name, given->type->name);
  // Lowering converts on the way in and out. This only checks that it can.
  const Expr* result = make(Kind::OldValue, given->location, type);
  return convert(result, given->type)->isError() ? invalid() : given;
}

const Expr* Checker::methodCall(const syntax::Expr& expr) {
  const Expr* object = value(*expr.operands[0]);
  if (object->isError()) return object;
  const std::string& type = object->type->name;
  const auto method = analyzer_.source_.obstacles.find(type + "::" + expr.text);
  if (method == analyzer_.source_.obstacles.end()) {
    const bool isFunction = arityOfBuiltin(expr.text) || analyzer_.kernelWords_.contains(expr.text);
    return error(expr.location, Diag::NoMember, type, expr.text,
                 isFunction ? "; write '" + expr.text + "(x)' for 'x." + expr.text + "()'"
                            : " that can be called");
  }
  error(expr.location, Diag::MethodCall, expr.text, type);
  return error(method->second.location, Diag::DeclaredHere, expr.text);
}

}  // namespace brcc::sema
