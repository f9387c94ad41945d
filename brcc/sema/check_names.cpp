// Declares and finds names, and says why one is unknown.
#include <llvm/ADT/STLExtras.h>

#include "sema/checker.h"
#include "sema/foreign_names.h"
#include "sema/misspellings.h"
#include "support/limits.h"

namespace brcc::sema {
namespace {

bool isType(llvm::StringRef name, const Symbol& symbol) {
  const auto* pending = std::get_if<Pending>(&symbol);
  if (!pending) return std::holds_alternative<const Type*>(symbol);
  const syntax::Declaration& declaration = *pending->item->declaration;
  const auto hasName = [&](const syntax::Declarator& each) { return each.name.text == name; };
  return declaration.type.name.text == name ||
         (declaration.isTypedef && llvm::any_of(declaration.declarators, hasName));
}

bool isKernel(const Symbol& symbol) { return !calleesOf(symbol).empty(); }

bool isValue(const Symbol& symbol) {
  return std::holds_alternative<const Variable*>(symbol) ||
         std::holds_alternative<Constant>(symbol);
}

}  // namespace

const Viewpoint& Checker::viewpoint() const {
  const Scope* scope = scope_;
  while (!scope->viewpoint) scope = scope->parent;
  return *scope->viewpoint;
}

void Checker::addImport(const Import& import) {
  Viewpoint& wider = analyzer_.viewpoints_.emplace_back(viewpoint());
  wider.imports.push_back(import);
  scope_->viewpoint = &wider;
}

std::optional<Symbol> Checker::lookUp(const syntax::Name& name, Sought sought) {
  for (const Scope* scope = scope_; scope; scope = scope->parent) {
    const auto found = scope->names.find(name.text);
    if (found != scope->names.end() && (sought == Sought::Anything || !isValue(found->second)))
      return found->second;
  }
  if (auto symbol = lookUpOutside(name, viewpoint(), sought)) return symbol;
  llvm::StringRef text = name.text;
  text.consume_front("::");
  if (const Type* builtin = types_.builtin(text)) return builtin;

  // An enum or a struct may go by another name, as in `T::kSize`.
  const auto [prefix, last] = text.rsplit("::");
  if (last.empty() || text.count("::") > limits::kNesting) return std::nullopt;
  const auto owner = lookUp({prefix.str(), name.location}, Sought::NoValue);
  const auto* type = owner ? std::get_if<const Type*>(&*owner) : nullptr;
  if (!type) return std::nullopt;
  return lookUpOutside({(*type)->name + "::" + last.str(), name.location}, {}, sought);
}

std::optional<Symbol> Checker::lookUpOutside(const syntax::Name& name, const Viewpoint& from,
                                             Sought sought) {
  const llvm::StringMap<Symbol>& names = analyzer_.names_;
  const auto exists = [&](llvm::StringRef full) {
    if (!names.contains(full)) return false;
    if (const Symbol symbol = names.at(full); std::holds_alternative<Pending>(symbol))
      analyzer_.resolve(*std::get<Pending>(symbol).item);
    // A name that is still pending is used inside its own declaration.
    const Symbol& symbol = names.at(full);
    return !std::holds_alternative<Pending>(symbol) &&
           (sought == Sought::Anything || !isValue(symbol));
  };
  const Namespaces::Found found = analyzer_.source_.namespaces.find(name.text, from, exists);
  if (found.names.empty()) return std::nullopt;
  const Symbol first = names.at(found.names.front());
  std::vector<Callee> callees = calleesOf(first);
  for (const std::string& other : llvm::drop_begin(found.names)) {
    const Symbol& symbol = names.at(other);
    if (isKernel(first) && isKernel(symbol)) {
      llvm::append_range(callees, calleesOf(symbol));
    } else if (!found.isOwn && symbol != first) {
      return error(name.location, Diag::AmbiguousName, name.text, found.names.front(), other)->type;
    }
  }
  return isKernel(first) ? analyzer_.symbolFor(found.names.front(), std::move(callees)) : first;
}

void Checker::declare(const syntax::Name& name, Symbol symbol) {
  if (name.text.empty()) return;
  const auto [known, isNew] = scope_->names.try_emplace(name.text, symbol);
  const auto* type = std::get_if<const Type*>(&known->second);
  const auto* again = std::get_if<const Type*>(&symbol);
  if (isNew || (type && again && *type == *again)) return;
  error(name.location, Diag::Redefinition, name.text);
  if (const auto* variable = std::get_if<const Variable*>(&known->second)) {
    error((*variable)->location, Diag::DeclaredHere, name.text);
  }
}

const Type* Checker::namedType(const syntax::Name& name) {
  // `struct ray` names the type even where a variable has taken its name.
  auto symbol = lookUp(name, Sought::NoValue);
  if (!symbol) symbol = lookUp(name);
  if (!symbol && name.text == "auto") {
    const char* reason = "only a variable takes its type from an initialiser; write the type out";
    return error(name.location, Diag::BadAuto, "a parameter, member or result", reason)->type;
  }
  if (!symbol) return undeclared(name, Use::Type)->type;
  if (const auto* type = std::get_if<const Type*>(&*symbol)) return *type;
  return error(name.location, Diag::WrongKindOfName, name.text, "a type")->type;
}

const Expr* Checker::undeclared(const syntax::Name& name, Use use) {
  const auto refuse = [&](Diag diag, const std::string& explanation) {
    return error(name.location, use == Use::Type ? Diag::UnknownType : diag, name.text,
                 explanation);
  };
  const KernelSource& source = analyzer_.source_;
  if (const HostName* host = findIn(source.hostNames, name.text); host && use != Use::Type)
    return hostsName(name, *host, use);
  if (const Obstacle* obstacle = findIn(source.obstacles, name.text)) {
    refuse(Diag::Unusable, ", because it " + obstacle->reason);
    return error(obstacle->location, Diag::DeclaredHere, name.text);
  }
  if (llvm::StringRef(name.text).contains("::")) {
    return refuse(Diag::Unusable, adviseOnQualifiedName(name.text));
  }
  std::vector<llvm::StringRef> elsewhere;
  for (const llvm::StringRef full : analyzer_.names_.keys()) {
    if (unqualified(full) == name.text && !full.starts_with("brook_")) elsewhere.push_back(full);
  }
  if (!elsewhere.empty() && *llvm::min_element(elsewhere) != name.text)
    return refuse(Diag::Undeclared,
                  "; did you mean '" + llvm::min_element(elsewhere)->str() + "'?");
  if (use == Use::Value && arityOfBuiltin(name.text) == 0) {
    return refuse(Diag::Undeclared, " as a variable; did you mean to call '" + name.text + "()'?");
  }
  std::string advice = adviseOnForeignName(name.text);
  if (advice.empty()) advice = suggestName(name.text, use);
  if (advice.empty() && use == Use::Type) {
    advice =
        ", because no struct, enum or typedef defines it, outside functions and system headers";
  }
  return refuse(Diag::Undeclared, advice);
}

const Expr* Checker::hostsName(const syntax::Name& name, const HostName& host, Use use) {
  const char* forConstant = "pass the constant that needs it as a parameter";
  if (!host.isFunction) {
    error(name.location, Diag::HostVariable, name.text,
          function_ ? "pass it as a parameter" : forConstant);
  } else if (use == Use::Call) {
    error(
        name.location, Diag::HostFunction, name.text,
        function_ ? "declare it 'kernel', or a copy of it if host code calls it too" : forConstant);
  } else {
    // `const float2 d(1, 2);` looks like a function to all but a C++ compiler.
    error(name.location, Diag::WrongKindOfName, name.text,
          "a constant that kernels can see; declare one with '=', as in 'const float2 " +
              name.text + " = float2(1, 2);'");
  }
  return error(host.location, Diag::DeclaredHere, name.text);
}

std::string Checker::adviseOnQualifiedName(llvm::StringRef name) {
  const auto [prefix, last] = name.rsplit("::");
  std::string shortened = llvm::formatv("write '{0}' without '{1}::'", last, prefix);
  if (prefix.empty() || prefix == "std" || name.starts_with("std::")) {
    if (!prefix.contains("::") && arityOfBuiltin(last)) return "; " + shortened;
    if (prefix.empty()) return ", because it is not declared at file scope";
    const std::string advice = adviseOnForeignName(last);
    return ", because it is part of the C++ library" + advice;
  }
  const auto owner = lookUp({prefix.str(), {}});
  const auto* type = owner ? std::get_if<const Type*>(&*owner) : nullptr;
  if (type && (*type)->isIntegral()) {
    const auto member = lookUp({last.str(), {}});
    if (member && std::holds_alternative<Constant>(*member)) return "; " + shortened;
    return ", because '" + prefix.str() + "' has no such enumerator" +
           suggestName(name, Use::Value);
  }
  const auto import = analyzer_.source_.namespaces.importAll(prefix, viewpoint());
  if (!import && !type)
    return ", because no '" + prefix.str() + "' is declared outside system headers";
  const std::string space = import ? import->target : (*type)->name + "::";
  std::vector<llvm::StringRef> members;
  for (llvm::StringRef full : analyzer_.names_.keys()) {
    if (full.consume_front(space)) members.push_back(full);
  }
  return ", because '" + prefix.str() + "' has no such member" + suggest(last, members);
}

/// Offers only what could stand in the name's place.
std::string Checker::suggestName(llvm::StringRef name, Use use) {
  std::vector<llvm::StringRef> own;
  const auto offer = [&](llvm::StringRef key, const Symbol& symbol) {
    const bool fits = isType(key, symbol) ? use != Use::Value
                      : isKernel(symbol)  ? use == Use::Call
                                          : use == Use::Value;
    if (fits) own.push_back(key);
  };
  for (const Scope* scope = scope_; scope; scope = scope->parent) {
    for (const auto& [key, symbol] : scope->names) offer(key, symbol);
  }
  for (const auto& [key, symbol] : analyzer_.names_) {
    const bool isInSight = viewpoint().space.starts_with(spaceOf(key));
    offer(isInSight ? unqualified(key) : key, symbol);
  }
  const std::vector<std::string> typeNames = types_.builtinNames();
  std::vector<llvm::StringRef> standard;
  if (use != Use::Value) llvm::append_range(standard, typeNames);
  if (use == Use::Call) llvm::append_range(standard, builtinNames());
  return suggest(name, own, standard);
}

}  // namespace brcc::sema
