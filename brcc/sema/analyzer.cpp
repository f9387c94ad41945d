#include "sema/analyzer.h"

#include <llvm/ADT/StringExtras.h>

#include "sema/checker.h"
#include "sema/effects.h"
#include "support/limits.h"

namespace brcc::sema {
namespace {

using ParameterKind = syntax::TemplateParameter::Kind;

std::string spell(const TemplateArgument& argument) {
  if (const auto* type = std::get_if<const Type*>(&argument)) return hostSpelling(**type);
  if (const auto* number = std::get_if<int64_t>(&argument)) return std::to_string(*number);
  if (const auto* function = std::get_if<Function*>(&argument)) return (*function)->name;
  return std::get<Template*>(argument)->syntax->name.text;
}

Symbol symbolOf(const TemplateArgument& argument) {
  if (const auto* type = std::get_if<const Type*>(&argument)) return *type;
  if (const auto* number = std::get_if<int64_t>(&argument)) {
    return Constant{*number, llvm::isInt<32>(*number) ? Scalar::Int : Scalar::Long};
  }
  if (const auto* function = std::get_if<Function*>(&argument)) return *function;
  return std::get<Template*>(argument);
}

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

bool haveSameSignature(const Function& a, const Function& b) {
  const auto same = [](const Variable* p, const Variable* q) {
    return p->type->isError() || q->type->isError() ||
           (p->type == q->type && p->role == q->role && p->sizes.size() == q->sizes.size());
  };
  return a.returnType == b.returnType && std::ranges::equal(a.parameters, b.parameters, same);
}

/// What can be said of a declaration without resolving its types.
KernelSignature outline(const syntax::Function& syntax, size_t declaration,
                        const TypeTable& types) {
  const auto spellType = [&](const std::string& name) {
    const Type* builtin = types.builtin(name);
    return builtin ? hostSpelling(*builtin) : name;
  };
  KernelSignature signature;
  signature.name = syntax.name.text;
  signature.location = syntax.name.location;
  signature.declaration = declaration;
  signature.returnType = spellType(syntax.returnType.name.text);
  signature.isReduce = syntax.qualifiers.isReduce;
  signature.isStatic = syntax.qualifiers.isStatic;
  signature.isDefinition = syntax.body != nullptr;
  for (const syntax::TemplateParameter& parameter : syntax.templateParameters) {
    signature.templateParameters.push_back(
        {static_cast<TemplateParameterSignature::Kind>(parameter.kind), parameter.name.text});
  }
  for (const syntax::Declaration* parameter : syntax.parameters) {
    const syntax::Declarator& declarator = parameter->declarators.front();
    const Role role = Checker::roleOf(*parameter);
    signature.parameters.push_back(
        {declarator.name.text, role, spellType(parameter->type.name.text),
         std::vector<uint64_t>(declarator.dimensions.size()), declarator.name.location});
    signature.isReduce |= role == Role::Accumulator;
  }
  signature.isHostCallable = isEntry(syntax);
  return signature;
}

/// Adds what checking has found. Only an instance needs its types spelt anew.
void complete(KernelSignature& signature, const Function& function) {
  for (auto [shown, parameter] : llvm::zip(signature.parameters, function.parameters)) {
    shown.sizes = parameter->sizes;
    if (!function.templateArguments.empty()) shown.type = hostSpelling(*parameter->type);
  }
  for (const TemplateArgument& argument : function.templateArguments) {
    signature.templateArguments.push_back(spell(argument));
  }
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

Analyzer::Analyzer(Program& program, const syntax::Unit& unit,
                   const llvm::StringMap<HostName>& hostNames, Diagnostics& diagnostics)
    : program_(program),
      hostNames_(hostNames),
      obstacles_(unit.obstacles),
      diagnostics_(diagnostics) {
  // All names come first, so that a kernel may call one that is defined below it.
  for (const syntax::Item& item : unit.items) {
    if (item.declaration) declareShared(item);
  }
  for (const syntax::Item& item : unit.items) {
    if (!item.function || item.function->instantiation) continue;
    item.function->templateParameters.empty() ? declareFunction(item) : declareTemplate(item);
  }
  for (const auto& [function, syntax] : definitions_) {
    Checker(*this, fileScope_).body(*function, *syntax);
  }
  for (const syntax::Item& item : unit.items) {
    if (item.function && item.function->instantiation) instantiateExplicitly(item);
  }
  checkCalls();
  describeRecords(unit);
}

void Analyzer::declareShared(const syntax::Item& item) {
  for (const std::string& name : namesDeclaredBy(*item.declaration)) {
    if (name.empty() || program_.types.builtin(name)) continue;
    // The definition of a struct wins over the typedef that announced it.
    const bool isTag = name == item.declaration->type.name.text &&
                       item.declaration->type.kind != syntax::TypeSpecifier::Kind::Named;
    if (isTag) fileScope_.names.erase(name);
    fileScope_.names.try_emplace(name, Pending{&item});
  }
}

void Analyzer::resolve(const syntax::Item& item) {
  if (!resolved_.try_emplace(&item, nullptr).second) return;
  if (resolutionDepth_ == limits::kNesting) {
    return report(item.declaration->type.name.location, Diag::TooDeep, limits::kNesting);
  }
  const llvm::SaveAndRestore deeper(resolutionDepth_, resolutionDepth_ + 1);
  Scope declared{&fileScope_, {}};
  const Type* type = Checker(*this, declared).declaration(*item.declaration, nullptr);
  if (item.declaration->type.kind == syntax::TypeSpecifier::Kind::Struct) resolved_[&item] = type;
  for (const auto& [name, symbol] : declared.names) {
    const auto known = fileScope_.names.find(name);
    if (known != fileScope_.names.end() && std::holds_alternative<Pending>(known->second)) {
      known->second = symbol;
    }
  }
}

void Analyzer::describeRecords(const syntax::Unit& unit) {
  const auto used = resolved_;
  // The host may hold streams of structs that no kernel names.
  const Trial trial(*this);
  for (const syntax::Item& item : unit.items) {
    if (!item.declaration || item.declaration->type.members.empty()) continue;
    resolve(item);
    const Type* type = resolved_.lookup(&item);
    if (!type || !type->isRecord() || type->name.empty()) continue;
    RecordSignature& record = records_.emplace_back();
    record.name = type->name;
    record.declaration = item.source;
    record.size = static_cast<uint32_t>(type->size);
    for (const Type::Member& member : type->members) {
      record.members.push_back({member.name, member.offset});
    }
    record.fields = fieldsOf(*type);
    record.type = type;
    record.isUsedByKernels = used.contains(&item);
  }
}

void Analyzer::addSignature(const syntax::Item& item, const Function* function) {
  signatures_.push_back(outline(*item.function, item.source, program_.types));
  if (function) complete(signatures_.back(), *function);
  declared_.push_back(function);
}

void Analyzer::declareFunction(const syntax::Item& item) {
  const syntax::Function& syntax = *item.function;
  const bool isDefinition = syntax.body || syntax.hasSyntaxErrors;
  Function fresh;
  Checker(*this, fileScope_).signature(fresh, syntax);

  Symbol& symbol = fileScope_.names[syntax.name.text];
  auto* const* earlier = std::get_if<Function*>(&symbol);
  const bool isRedefinition = earlier ? isDefinition && defined_.contains(*earlier)
                                      : std::holds_alternative<Template*>(symbol);
  if (isRedefinition || (earlier && !haveSameSignature(**earlier, fresh))) {
    report(fresh.location, isRedefinition ? Diag::Redefinition : Diag::PrototypeMismatch,
           fresh.name);
    if (earlier) report((*earlier)->location, Diag::DeclaredHere, fresh.name);
    return;
  }
  Function* function = earlier ? *earlier : &program_.functions.emplace_back();
  if (!defined_.contains(function)) *function = std::move(fresh);
  symbol = function;
  if (isDefinition) {
    defined_.insert(function);
    definitions_.emplace_back(function, &syntax);
  }
  addSignature(item, function);
}

void Analyzer::declareTemplate(const syntax::Item& item) {
  const syntax::Function& syntax = *item.function;
  Symbol& symbol = fileScope_.names[syntax.name.text];
  auto* const* earlier = std::get_if<Template*>(&symbol);
  if (std::holds_alternative<Function*>(symbol) ||
      (earlier && (*earlier)->syntax->body && syntax.body)) {
    return report(syntax.name.location, Diag::Redefinition, syntax.name.text);
  }
  if (!earlier || syntax.body) {
    symbol = &program_.templates.emplace_back(Template{&syntax, item.source, {}});
  }
  addSignature(item, nullptr);
}

Function* Analyzer::instantiate(Template& pattern, const std::vector<TemplateArgument>& arguments,
                                Location where) {
  if (const auto known = pattern.instances.find(arguments); known != pattern.instances.end()) {
    return known->second;
  }
  const syntax::Function& syntax = *pattern.syntax;
  if (instantiationDepth_ == limits::kCallDepth) {
    report(where, Diag::CallsTooDeep, limits::kCallDepth);
    return nullptr;
  }
  if (pattern.instances.size() == limits::kInstances) {
    report(syntax.name.location, Diag::TooManyInstances, syntax.name.text, limits::kInstances);
    return nullptr;
  }
  Scope scope{&fileScope_, {}};
  for (const auto& [parameter, argument] : llvm::zip(syntax.templateParameters, arguments)) {
    const bool wantsInteger = parameter.kind == ParameterKind::Integer;
    const bool wantsKernel = parameter.kind == ParameterKind::Kernel;
    if (wantsInteger != std::holds_alternative<int64_t>(argument) ||
        (wantsKernel && std::holds_alternative<const Type*>(argument))) {
      report(where, Diag::BadTemplateArgument, parameter.name.text, syntax.name.text,
             "cannot be '" + spell(argument) + "'");
      return nullptr;
    }
    scope.names[parameter.name.text] = symbolOf(argument);
  }

  const llvm::SaveAndRestore depth(instantiationDepth_, instantiationDepth_ + 1);
  const unsigned errorsBefore = diagnostics_.errorCount();
  Function& instance = program_.functions.emplace_back();
  pattern.instances[arguments] = &instance;
  instance.templateArguments = arguments;
  Checker(*this, scope).signature(instance, syntax);
  instance.isEntry = false;
  if (syntax.body || syntax.hasSyntaxErrors) {
    defined_.insert(&instance);
    Checker(*this, scope).body(instance, syntax);
  }
  if (diagnostics_.errorCount() != errorsBefore && instantiationDepth_ == 1) {
    report(where, Diag::InInstance, displayName(instance));
  }
  return &instance;
}

void Analyzer::instantiateExplicitly(const syntax::Item& item) {
  const syntax::Function& syntax = *item.function;
  Checker checker(*this, fileScope_);
  const auto symbol = checker.lookUp(syntax.name.text);
  auto* const* pattern = symbol ? std::get_if<Template*>(&*symbol) : nullptr;
  if (!pattern) {
    return report(syntax.name.location, Diag::WrongKindOfName, syntax.name.text, "a template");
  }
  Function stated;
  checker.signature(stated, syntax);
  std::vector<const Type*> types;
  for (const Variable* parameter : stated.parameters) types.push_back(parameter->type);
  Function* instance =
      checker.deduce(**pattern, syntax.instantiation.value_or(std::vector<const syntax::Expr*>{}),
                     types, stated.location);
  if (!instance) return;
  if (!haveSameSignature(*instance, stated)) {
    return report(stated.location, Diag::PrototypeMismatch, stated.name);
  }
  instance->isEntry = stated.isEntry;
  signatures_.push_back(outline(*(*pattern)->syntax, item.source, program_.types));
  complete(signatures_.back(), *instance);
  declared_.push_back(instance);
}

std::optional<std::pair<const Function*, KernelSignature>> Analyzer::instantiateForHost(
    llvm::StringRef name, llvm::ArrayRef<std::string> arguments, Location where) {
  Checker checker(*this, fileScope_);
  const auto symbol = checker.lookUp(name);
  auto* const* pattern = symbol ? std::get_if<Template*>(&*symbol) : nullptr;
  if (!pattern || arguments.size() != (*pattern)->syntax->templateParameters.size()) {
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
  Function* instance = instantiate(**pattern, resolved, where);
  if (!instance) return std::nullopt;
  checkCalls();
  KernelSignature signature = outline(*(*pattern)->syntax, (*pattern)->declaration, program_.types);
  complete(signature, *instance);
  instance->isEntry = signature.isHostCallable;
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
