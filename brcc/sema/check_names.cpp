// Declares and finds names, and says why one is unknown.
#include <llvm/ADT/STLExtras.h>

#include "sema/checker.h"
#include "sema/foreign_names.h"
#include "sema/misspellings.h"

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

bool isKernel(const Symbol& symbol) {
  return std::holds_alternative<Function*>(symbol) || std::holds_alternative<Template*>(symbol);
}

}  // namespace

std::optional<Symbol> Checker::lookUpFrom(const Scope* scope, llvm::StringRef name,
                                          bool skipsVariables) {
  for (; scope; scope = scope->parent) {
    const auto found = scope->names.find(name);
    if (found == scope->names.end()) continue;
    if (const auto* pending = std::get_if<Pending>(&found->second))
      analyzer_.resolve(*pending->item);
    if (skipsVariables && std::holds_alternative<const Variable*>(found->second)) continue;
    // A name that is still pending is used inside its own declaration.
    if (!std::holds_alternative<Pending>(found->second)) return found->second;
  }
  if (const Type* builtin = types_.builtin(name)) return builtin;
  if (name.consume_front("::")) return lookUpFrom(&analyzer_.fileScope_, name);
  return std::nullopt;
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
  auto symbol = lookUpFrom(scope_, name.text, /*skipsVariables=*/true);
  if (!symbol) symbol = lookUp(name.text);
  if (!symbol) return undeclared(name, Use::Type)->type;
  if (const auto* type = std::get_if<const Type*>(&*symbol)) return *type;
  return error(name.location, Diag::WrongKindOfName, name.text, "a type")->type;
}

const Expr* Checker::undeclared(const syntax::Name& name, Use use) {
  const auto refuse = [&](Diag diag, const std::string& explanation) {
    return error(name.location, use == Use::Type ? Diag::UnknownType : diag, name.text,
                 explanation);
  };
  if (llvm::StringRef(name.text).contains("::")) {
    return refuse(Diag::Unusable, adviseOnQualifiedName(name.text));
  }
  const auto host = analyzer_.hostNames_.find(name.text);
  if (host != analyzer_.hostNames_.end() && use != Use::Type) {
    return hostsName(name, host->second, use);
  }
  if (const auto found = analyzer_.obstacles_.find(name.text);
      found != analyzer_.obstacles_.end()) {
    refuse(Diag::Unusable, ", because it " + found->second.reason);
    return error(found->second.location, Diag::DeclaredHere, name.text);
  }
  if (use == Use::Value && arityOfBuiltin(name.text) == 0) {
    return refuse(Diag::Undeclared, " as a variable; did you mean to call '" + name.text + "()'?");
  }
  std::string advice = adviseOnForeignName(name.text);
  if (advice.empty()) advice = suggestName(name.text, use);
  if (advice.empty() && use == Use::Type) {
    advice =
        ", because no struct, enum or typedef at file scope defines it, outside system headers";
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
  const auto owner = lookUp(prefix);
  const auto* type = owner ? std::get_if<const Type*>(&*owner) : nullptr;
  if (type && (*type)->isIntegral()) {
    const auto member = lookUp(last);
    if (member && std::holds_alternative<Constant>(*member)) return "; " + shortened;
    return ", because '" + prefix.str() + "' has no such enumerator" +
           suggestName(name, Use::Value);
  }
  return llvm::formatv(
      ", because it is declared inside '{0}'; move '{1}' to file scope{2}, and {3}", prefix, last,
      analyzer_.fileScope_.names.contains(last) ? " under a name of its own" : "",
      analyzer_.fileScope_.names.contains(last) ? "use that" : shortened);
}

/// Offers only what could stand in the name's place.
std::string Checker::suggestName(llvm::StringRef name, Use use) {
  std::vector<llvm::StringRef> own;
  for (const Scope* scope = scope_; scope; scope = scope->parent) {
    for (const auto& [key, symbol] : scope->names) {
      const bool fits = isType(key, symbol) ? use != Use::Value
                        : isKernel(symbol)  ? use == Use::Call
                                            : use == Use::Value;
      if (fits) own.push_back(key);
    }
  }
  const std::vector<std::string> typeNames = types_.builtinNames();
  std::vector<llvm::StringRef> standard;
  if (use != Use::Value) llvm::append_range(standard, typeNames);
  if (use == Use::Call) llvm::append_range(standard, builtinNames());
  return suggest(name, own, standard);
}

}  // namespace brcc::sema
