// Chooses among kernels of one name as C++ does: the best fits no argument worse than any other.
#include <llvm/ADT/StringExtras.h>

#include "sema/checker.h"

namespace brcc::sema {
namespace {

/// Between equal fits the lesser wins: the program's own kernel, then one that is no template, then
/// the template with fewer parameters of any type.
std::tuple<bool, bool, ptrdiff_t> generalityOf(Callee callee) {
  const syntax::Item& item = itemOf(callee);
  const auto& open = item.function->templateParameters;
  const auto isOpen = [&](const syntax::Declaration* parameter) {
    return llvm::any_of(open,
                        [&](auto& each) { return each.name.text == parameter->type.name.text; });
  };
  return {item.origin->viewpoint.isLibrarys, !open.empty(),
          llvm::count_if(item.function->parameters, isOpen)};
}

bool isBetter(const Match& a, const Match& b) {
  if (a.fits == b.fits) return generalityOf(a.callee) < generalityOf(b.callee);
  return std::ranges::equal(a.fits, b.fits, std::less_equal<>());
}

std::string describe(const Argument& argument) {
  if (argument.list) return "{...}";
  if (!isWholeStream(*argument.value)) return typeForOverloads(*argument.value)->name;
  const Indexable whole = indexableOf(*argument.value);
  std::string text = whole.element->name;
  for (unsigned axis = 0; axis < whole.rank; ++axis) text += "[]";
  return text;
}

std::string describeParameters(Callee callee) {
  const auto spell = [](const syntax::Declaration* parameter) {
    std::string text = (parameter->qualifiers.isOut ? "out " : "") + parameter->type.name.text;
    for (const syntax::Expr* length : parameter->declarators.front().dimensions)
      text += "[" + (length ? length->text : "") + "]";
    return text;
  };
  return llvm::join(llvm::map_range(itemOf(callee).function->parameters, spell), ", ");
}

}  // namespace

Fit Checker::fit(const Variable& parameter, const Argument& argument, Fit worst) {
  const Type* type = types_.valueType(parameter.type);
  if (type->isError()) return Fit::None;
  if (argument.list) {
    if (parameter.isIndexed() || parameter.isCopiedOut() || type->isArray()) return Fit::None;
    const size_t count = argument.list->operands.size();
    if (count == (type->isRecord() ? type->members.size() : type->width)) return Fit::Exact;
    return type->isScalar() && count > 1 ? Fit::None : Fit::Conversion;
  }
  const Expr& given = *argument.value;
  if (const std::optional<Fit> known = fitByReference(parameter, given, types_)) return *known;
  if (isWholeStream(given) || (parameter.isCopiedOut() && !rootOf(given))) return Fit::None;
  const Fit plain = fitOfNumbers(*typeForOverloads(given), *type);
  const bool constructs = plain == Fit::None && worst >= Fit::Constructor &&
                          !parameter.isCopiedOut() &&
                          convertingConstructor(&given, type, /*isExplicit=*/false);
  return constructs ? Fit::Constructor : plain;
}

std::optional<Match> Checker::match(Callee callee, SyntaxExprs templateArguments,
                                    llvm::ArrayRef<Argument> arguments, Fit worst) {
  const syntax::Item& item = itemOf(callee);
  const llvm::ArrayRef<const syntax::Declaration*> parameters = item.function->parameters;
  const auto hasDefault = [](auto* each) { return each->declarators.front().initializer; };
  if (arguments.size() > parameters.size() ||
      !llvm::all_of(parameters.drop_front(arguments.size()), hasDefault)) {
    return std::nullopt;
  }
  const auto against = [&](const Function& function) -> std::optional<Match> {
    Match found{callee, {}};
    for (const auto [parameter, argument] : llvm::zip(function.parameters, arguments)) {
      found.fits.push_back(fit(*parameter, argument, worst));
      if (found.fits.back() > worst) return std::nullopt;
    }
    return found;
  };
  if (auto* const* function = std::get_if<Function*>(&callee))
    return templateArguments.empty() ? against(**function) : std::nullopt;

  // Only the signature is made, since the body may not suit arguments that another kernel takes.
  const Analyzer::Trial trial(analyzer_);
  const Template& pattern = *std::get<Template*>(callee);
  Checker deducer(analyzer_, *scope_);
  const auto deduced = deducer.deduceArguments(pattern, templateArguments, typesOf(arguments), {});
  std::optional<Scope> scope = deduced ? analyzer_.bind(pattern, *deduced, {}) : std::nullopt;
  if (!scope) return std::nullopt;
  Function instance;
  Checker(analyzer_, *scope).signature(instance, item);
  return against(instance);
}

std::vector<Match> Checker::bestOf(llvm::ArrayRef<Callee> candidates, SyntaxExprs templateArguments,
                                   llvm::ArrayRef<Argument> arguments, Fit worst) {
  std::vector<Match> best;

  for (const Callee callee : candidates) {
    std::optional<Match> next = match(callee, templateArguments, arguments, worst);
    if (!next || llvm::any_of(best, [&](const Match& each) { return isBetter(each, *next); }))
      continue;
    llvm::erase_if(best, [&](const Match& each) { return isBetter(*next, each); });
    best.push_back(*std::move(next));
  }
  return best;
}

const Expr* Checker::callBest(const syntax::Name& name, llvm::ArrayRef<Callee> candidates,
                              llvm::ArrayRef<Match> best, SyntaxExprs templateArguments,
                              llvm::ArrayRef<Argument> arguments) {
  if (best.size() != 1) return refuseCall(name, candidates, best, arguments);
  return kernelCall(best.front().callee, templateArguments, arguments, name.location);
}

const Expr* Checker::refuseCall(const syntax::Name& name, llvm::ArrayRef<Callee> candidates,
                                llvm::ArrayRef<Match> best, llvm::ArrayRef<Argument> arguments) {
  constexpr size_t kMostListed = 8;
  const std::string types = llvm::join(llvm::map_range(arguments, describe), ", ");
  std::vector<Callee> listed;
  for (const Match& each : best) listed.push_back(each.callee);
  if (best.empty()) {
    error(name.location, Diag::NoOverload, name.text, types, "");
    if (candidates.size() <= kMostListed) listed = candidates;
  } else {
    error(name.location, Diag::AmbiguousCall, name.text, types);
  }
  for (const Callee callee : listed)
    error(itemOf(callee).function->name.location, Diag::Candidate, describeParameters(callee));
  return invalid();
}

}  // namespace brcc::sema
