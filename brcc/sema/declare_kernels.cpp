// Tells a new overload from another declaration of a known kernel, and settles which the host
// calls.
#include "sema/checker.h"

namespace brcc::sema {
namespace {

bool isDefinition(const syntax::Function& syntax) { return syntax.body || syntax.hasSyntaxErrors; }

bool haveSameParameters(const Function& a, const Function& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const Variable* p, const Variable* q) {
    return p->type->isError() || q->type->isError() ||
           (p->type == q->type && p->sizes.size() == q->sizes.size());
  });
}

bool haveSameSignature(const Function& a, const Function& b) {
  const auto sameRole = [](const Variable* p, const Variable* q) { return p->role == q->role; };
  return a.returnType == b.returnType && haveSameParameters(a, b) &&
         std::ranges::equal(a.parameters, b.parameters, sameRole);
}

/// The sizes of gathers tell definitions apart, but in a prototype they are only hints.
bool differInSizes(const Function& a, const Function& b) {
  return !std::ranges::equal(a.parameters, b.parameters, [](const Variable* p, const Variable* q) {
    return std::ranges::equal(p->sizes, q->sizes,
                              [](uint64_t m, uint64_t n) { return m == n || m == 0 || n == 0; });
  });
}

/// The parameters of a template as they are written, with its own names replaced by numbers.
std::vector<std::string> patternOf(const syntax::Function& syntax) {
  std::vector<std::string> words;
  for (const auto& each : syntax.templateParameters)
    words.push_back(std::to_string(static_cast<int>(each.kind)));
  for (const syntax::Declaration* parameter : syntax.parameters) {
    std::string word = parameter->type.name.text;
    for (const auto [position, each] : llvm::enumerate(syntax.templateParameters)) {
      if (each.name.text == word) word = std::to_string(position);
    }
    words.push_back(word + std::string(parameter->declarators.front().dimensions.size(), '['));
  }
  return words;
}

bool& isEntryOf(Callee callee) {
  return std::visit([](auto* each) -> bool& { return each->isEntry; }, callee);
}

}  // namespace

std::vector<Callee> calleesOf(const Symbol& symbol) {
  if (const auto* function = std::get_if<Function*>(&symbol)) return {*function};
  if (const auto* pattern = std::get_if<Template*>(&symbol)) return {*pattern};
  if (const auto* overloads = std::get_if<Overloads*>(&symbol)) return (*overloads)->members;
  return {};
}

const syntax::Item& itemOf(Callee callee) {
  return *std::visit([](auto* each) { return each->item; }, callee);
}

Symbol Analyzer::symbolFor(llvm::StringRef name, std::vector<Callee> callees) {
  if (callees.size() == 1) return std::visit([](auto* each) { return Symbol(each); }, callees[0]);
  return &program_.overloads.try_emplace(callees, Overloads{name.str(), callees}).first->second;
}

void Analyzer::addKernel(const std::string& name, Callee callee) {
  std::vector<Callee> callees = calleesOf(names_.lookup(name));
  callees.push_back(callee);
  names_[name] = symbolFor(name, std::move(callees));
  kernelWords_.insert(unqualified(name));
}

void Analyzer::declareFunction(const syntax::Item& item) {
  const bool defines = isDefinition(*item.function);
  Function fresh;
  Checker(*this, scopeOf(item)).signature(fresh, item);

  Function* function = nullptr;
  for (const Callee known : calleesOf(names_.lookup(fresh.name))) {
    auto* const* earlier = std::get_if<Function*>(&known);
    if (!earlier || !haveSameParameters(**earlier, fresh)) continue;
    const bool isRedefinition = defines && defined_.contains(*earlier);
    if (isRedefinition && differInSizes(**earlier, fresh)) continue;
    if (isRedefinition || !haveSameSignature(**earlier, fresh)) {
      report(fresh.location, isRedefinition ? Diag::Redefinition : Diag::PrototypeMismatch,
             fresh.name);
      return report((*earlier)->location, Diag::DeclaredHere, fresh.name);
    }
    function = *earlier;
  }
  if (!function) {
    function = &program_.functions.emplace_back();
    addKernel(fresh.name, function);
  }
  if (!defined_.contains(function)) *function = std::move(fresh);
  if (defines) {
    defined_.insert(function);
    definitions_.push_back(function);
  }
  kernels_.emplace_back(&item, function);
}

void Analyzer::declareTemplate(const syntax::Item& item) {
  const syntax::Function& syntax = *item.function;
  const Template fresh{item.space() + syntax.name.text, &item, isEntry(syntax), {}};
  Template* pattern = nullptr;
  for (const Callee known : calleesOf(names_.lookup(fresh.name))) {
    auto* const* earlier = std::get_if<Template*>(&known);
    if (earlier && patternOf(*(*earlier)->item->function) == patternOf(syntax)) pattern = *earlier;
  }
  if (!pattern) {
    pattern = &program_.templates.emplace_back(fresh);
    addKernel(fresh.name, pattern);
  } else if (isDefinition(syntax)) {
    if (isDefinition(*pattern->item->function))
      return report(syntax.name.location, Diag::Redefinition, fresh.name);
    *pattern = fresh;
  }
  kernels_.emplace_back(&item, pattern);
}

/// To C++ all streams have one type, so the stubs of overloads would be the same function.
void Analyzer::settleEntries(const Overloads& overloads) {
  std::vector<Callee> entries;
  llvm::copy_if(overloads.members, std::back_inserter(entries), isEntryOf);
  if (entries.size() < 2) return;
  // A prototype that is left without a body has most likely been meant for the other.
  if (llvm::any_of(entries, [](Callee each) { return !isDefinition(*itemOf(each).function); })) {
    report(itemOf(entries[1]).function->name.location, Diag::PrototypeMismatch, overloads.name);
    report(itemOf(entries[0]).function->name.location, Diag::DeclaredHere, overloads.name);
  }
  for (const Callee entry : entries) {
    isEntryOf(entry) = false;
    demoted_.insert(entry);
  }
}

Template* Analyzer::templateNamed(llvm::StringRef name, Scope& scope) {
  const auto symbol = Checker(*this, scope).lookUp({name.str(), {}});
  Template* found = nullptr;
  for (const Callee callee : symbol ? calleesOf(*symbol) : std::vector<Callee>()) {
    auto* const* pattern = std::get_if<Template*>(&callee);
    if (pattern && (!found || (*pattern)->isEntry)) found = *pattern;
  }
  return found;
}

void Analyzer::instantiateExplicitly(const syntax::Item& item) {
  const syntax::Function& syntax = *item.function;
  Template* pattern = templateNamed(syntax.name.text, scopeOf(item));
  if (!pattern) {
    return report(syntax.name.location, Diag::WrongKindOfName, syntax.name.text, "a template");
  }
  Checker checker(*this, scopeOf(item));
  Function stated;
  checker.signature(stated, item);
  std::vector<const Type*> types;
  for (const Variable* parameter : stated.parameters) types.push_back(parameter->type);
  Function* instance =
      checker.deduce(*pattern, syntax.instantiation.value_or(std::vector<const syntax::Expr*>{}),
                     types, stated.location);
  if (!instance) return;
  if (!haveSameSignature(*instance, stated)) {
    return report(stated.location, Diag::PrototypeMismatch, pattern->name);
  }
  instance->isEntry = pattern->isEntry;
  signatures_.push_back(describe(*pattern->item, instance));
  signatures_.back().declaration = item.source();
  signatures_.back().isHostCallable = pattern->isEntry;
  declared_.push_back(instance);
}

}  // namespace brcc::sema
