#include "sema/analyzer.h"

#include <llvm/ADT/StringExtras.h>

#include "sema/checker.h"
#include "sema/effects.h"
#include "support/limits.h"

namespace brcc::sema {
namespace {

using ParameterKind = syntax::TemplateParameter::Kind;

std::vector<std::string> namesDeclaredBy(const syntax::Declaration& declaration) {
  std::vector<std::string> names;
  const syntax::TypeSpecifier& type = declaration.type;
  if (type.kind != syntax::TypeSpecifier::Kind::Named) names.emplace_back(type.name.text);
  for (const syntax::Enumerator& each : type.enumerators) {
    llvm::append_range(names, namesOfEnumerator(type, each));
  }
  if (declaration.isTypedef || declaration.qualifiers.isConst) {
    for (const syntax::Declarator& each : declaration.declarators) {
      if (!each.isStream) names.emplace_back(each.name.text);
    }
  }
  return names;
}

/// Reads a template argument that host code has spelt.
syntax::Expr parseArgument(llvm::StringRef text, Location where) {
  std::string name = text.str();
  for (const auto& [words, word] :
       {std::pair{"unsigned ", "u"}, {"signed ", ""}, {"struct ", ""}, {"long long", "long"}}) {
    if (const size_t at = name.find(words); at != std::string::npos) {
      name.replace(at, strlen(words), word);
    }
  }
  return {syntax::Expr::Kind::Name, where, name, {}, {}, {}};
}

}  // namespace

std::string displayName(const Function& function) {
  if (function.templateArguments.empty()) return function.name;
  return function.name + "<" +
         llvm::join(llvm::map_range(function.templateArguments, spell), ", ") + ">";
}

std::string spell(const TemplateArgument& argument) {
  if (const auto* type = std::get_if<const Type*>(&argument)) return hostSpelling(**type);
  if (const auto* number = std::get_if<int64_t>(&argument)) return std::to_string(*number);
  if (const auto* function = std::get_if<Function*>(&argument)) return (*function)->name;
  if (const auto* pattern = std::get_if<Template*>(&argument)) return (*pattern)->name;
  return std::get<Overloads*>(argument)->name;
}

Symbol symbolOf(const TemplateArgument& argument) {
  if (const auto* type = std::get_if<const Type*>(&argument)) return *type;
  if (const auto* number = std::get_if<int64_t>(&argument)) {
    return Constant{*number, llvm::isInt<32>(*number) ? Scalar::Int : Scalar::Long};
  }
  if (const auto* function = std::get_if<Function*>(&argument)) return *function;
  if (const auto* pattern = std::get_if<Template*>(&argument)) return *pattern;
  return std::get<Overloads*>(argument);
}

Analyzer::Analyzer(Program& program, const syntax::Unit& unit, Diagnostics& diagnostics)
    : program_(program), source_(unit.source), diagnostics_(diagnostics) {
  // All names come first, so that a kernel may call one that is defined below it.
  for (const syntax::Item& item : unit.items) {
    if (item.declaration) declareShared(item);
    if (item.isConstructor()) constructorItems_[item.space()].push_back(&item);
  }
  for (const syntax::Item& item : unit.items) {
    if (!item.function || item.isConstructor() || item.function->instantiation) continue;
    item.function->templateParameters.empty() ? declareFunction(item) : declareTemplate(item);
  }
  for (const auto& [item, callee] : kernels_) {
    const Symbol symbol = names_.lookup(item->space() + item->function->name.text);
    if (const auto* overloads = std::get_if<Overloads*>(&symbol)) settleEntries(**overloads);
  }
  describeKernels();
  for (Function* function : definitions_)
    Checker(*this, scopeOf(*function->item)).body(*function, *function->item->function);
  for (const syntax::Item& item : unit.items) {
    if (item.function && item.function->instantiation) instantiateExplicitly(item);
  }
  checkCalls();
  describeRecords(unit);
}

Scope& Analyzer::scopeOf(const syntax::Item& item) {
  return itemScopes_.try_emplace(&item, Scope{.viewpoint = &item.origin->viewpoint}).first->second;
}

void Analyzer::declareShared(const syntax::Item& item) {
  for (const std::string& name : namesDeclaredBy(*item.declaration)) {
    const std::string full = item.space() + name;
    if (name.empty() || program_.types.builtin(full)) continue;
    // The definition of a struct wins over the typedef that announced it.
    const bool isTag = name == item.declaration->type.name.text &&
                       item.declaration->type.kind != syntax::TypeSpecifier::Kind::Named;
    if (isTag) names_.erase(full);
    names_.try_emplace(full, Pending{&item});
  }
}

void Analyzer::resolve(const syntax::Item& item) {
  if (!resolved_.try_emplace(&item, nullptr).second) return;
  if (resolutionDepth_ == limits::kNesting) {
    return report(item.declaration->type.name.location, Diag::TooDeep, limits::kNesting);
  }
  const llvm::SaveAndRestore deeper(resolutionDepth_, resolutionDepth_ + 1);
  Scope declared{&scopeOf(item)};
  const Type* type = Checker(*this, declared).declaration(*item.declaration, nullptr);
  if (item.declaration->type.kind == syntax::TypeSpecifier::Kind::Struct) resolved_[&item] = type;
  for (const auto& [name, symbol] : declared.names) {
    const auto known = names_.find(item.space() + name.str());
    if (known != names_.end() && std::holds_alternative<Pending>(known->second)) {
      known->second = symbol;
    }
  }
}

std::optional<Scope> Analyzer::bind(const Template& pattern,
                                    const std::vector<TemplateArgument>& arguments,
                                    Location where) {
  Scope scope{&scopeOf(*pattern.item)};
  for (const auto& [parameter, argument] :
       llvm::zip(pattern.item->function->templateParameters, arguments)) {
    const bool wantsInteger = parameter.kind == ParameterKind::Integer;
    const bool wantsKernel = parameter.kind == ParameterKind::Kernel;
    if (wantsInteger != std::holds_alternative<int64_t>(argument) ||
        (wantsKernel && std::holds_alternative<const Type*>(argument))) {
      report(where, Diag::BadTemplateArgument, parameter.name.text, pattern.name,
             "cannot be '" + spell(argument) + "'");
      return std::nullopt;
    }
    scope.names[parameter.name.text] = symbolOf(argument);
  }
  return scope;
}

Function* Analyzer::instantiate(Template& pattern, const std::vector<TemplateArgument>& arguments,
                                Location where) {
  if (const auto known = pattern.instances.find(arguments); known != pattern.instances.end()) {
    return known->second;
  }
  const syntax::Function& syntax = *pattern.item->function;
  if (instantiationDepth_ == limits::kCallDepth) {
    report(where, Diag::CallsTooDeep, limits::kCallDepth);
    return nullptr;
  }
  if (pattern.instances.size() == limits::kInstances) {
    report(syntax.name.location, Diag::TooManyInstances, syntax.name.text, limits::kInstances);
    return nullptr;
  }
  std::optional<Scope> scope = bind(pattern, arguments, where);
  if (!scope) return nullptr;

  const llvm::SaveAndRestore depth(instantiationDepth_, instantiationDepth_ + 1);
  const unsigned errorsBefore = diagnostics_.errorCount();
  Function& instance = program_.functions.emplace_back();
  pattern.instances[arguments] = &instance;
  instance.templateArguments = arguments;
  Checker(*this, *scope).signature(instance, *pattern.item);
  instance.isEntry = false;
  if (syntax.body || syntax.hasSyntaxErrors) {
    defined_.insert(&instance);
    Checker(*this, *scope).body(instance, syntax);
  }
  if (diagnostics_.errorCount() != errorsBefore && instantiationDepth_ == 1) {
    report(where, Diag::InInstance, displayName(instance));
  }
  return &instance;
}

std::optional<std::pair<const Function*, KernelSignature>> Analyzer::instantiateForHost(
    llvm::StringRef name, llvm::ArrayRef<std::string> arguments, Location where) {
  const Viewpoint endOfFile;
  Scope scope{.viewpoint = &endOfFile};
  Checker checker(*this, scope);
  Template* pattern = templateNamed(name, scope);
  if (!pattern || arguments.size() != pattern->item->function->templateParameters.size()) {
    internalError("host code asked for a bad instance of '" + name + "'");
  }
  std::vector<TemplateArgument> resolved;
  for (const llvm::StringRef text : arguments) {
    int64_t number = 0;
    const auto argument = text.getAsInteger(10, number)
                              ? checker.templateArgument(parseArgument(text, where))
                              : TemplateArgument(number);
    if (!argument) return std::nullopt;
    resolved.push_back(*argument);
  }
  Function* instance = instantiate(*pattern, resolved, where);
  if (!instance) return std::nullopt;
  checkCalls();
  KernelSignature signature = describe(*pattern->item, instance);
  instance->isEntry = signature.isHostCallable = pattern->isEntry;
  return {{instance, std::move(signature)}};
}

void Analyzer::checkCalls() {
  std::vector<const Function*> path;
  for (const Function& function : program_.functions) checkCallsFrom(function, path);
}

unsigned Analyzer::checkCallsFrom(const Function& function, std::vector<const Function*>& path) {
  if (const auto known = callDepths_.find(&function); known != callDepths_.end()) {
    return known->second;
  }
  path.push_back(&function);
  unsigned depth = 0;
  for (const Expr* call : function.calls) {
    const Function& callee = *call->function;
    if (!defined_.contains(&callee)) {
      report(call->location, Diag::UndefinedKernel, callee.name);
    } else if (llvm::is_contained(path, &callee)) {
      report(call->location, Diag::Recursion, displayName(callee));
    } else if (const unsigned below = path.size() > limits::kCallDepth
                                          ? limits::kCallDepth
                                          : checkCallsFrom(callee, path);
               below == limits::kCallDepth) {
      report(call->location, Diag::CallsTooDeep, limits::kCallDepth);
    } else {
      depth = std::max(depth, below + 1);
    }
  }
  path.pop_back();
  // Only now is it known what each called kernel does.
  if (function.body && !diagnostics_.hasErrors()) checkEffects(function, diagnostics_);
  return callDepths_[&function] = depth;
}

}  // namespace brcc::sema
