#include "lsp/index.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lsp/shapes.h"

namespace brcc::lsp {
namespace {

using Kind = Symbol::Kind;
using Symbols = std::vector<const Symbol*>;

constexpr unsigned kMostOpenQuestions = 64;

/// The index of the bracket that the one at `close` ends, or else 0.
size_t openerOf(const TokenView& tokens, size_t close) {
  size_t open = close;
  while (open > 0 && !(tokens[open].opensBracket() && tokens.next(open) == close + 1)) --open;
  return open;
}

/// "float" for "float3", and "float2" with a width of 2.
std::string withWidth(llvm::StringRef type, size_t width) {
  return type.rtrim("234").str() + (width > 1 ? std::to_string(width) : "");
}

}  // namespace

std::string Macro::signature() const {
  return TokenView(directive->tokens).spell(0, directive->tokens.size());
}

Index::Index(const PreprocessedSource& source, const Meanings& meanings)
    : source_(source),
      meanings_(meanings),
      tokens_(source.tokens),
      symbols_(findSymbols(tokens_)) {}

llvm::StringMap<Macro> Index::macrosAt(size_t offset) const {
  llvm::StringMap<Macro> macros;
  for (const SourceFile& file : llvm::reverse(source_.files)) {
    for (const Directive& directive : file.directives) {
      if (directive.name() != "define" || directive.tokens.size() < 3) continue;
      const Macro macro{&file, &directive};
      const bool isLater = &file == &buffer() && directive.begin() > offset;
      if (!isLater && !macro.name().isSkipped) macros.insert_or_assign(macro.name().text, macro);
    }
  }
  return macros;
}

Span Index::spanOf(size_t token) const {
  const Token& expanded = tokens_[token];
  const std::vector<Token>& written = source_.files[expanded.file].tokens;
  auto each = llvm::partition_point(written, [&](auto& one) { return one.begin < expanded.begin; });
  for (; each != written.end() && each->begin < expanded.end; ++each) {
    if (each->location == expanded.location) return {each->begin, each->end};
  }
  return {expanded.begin, expanded.end};
}

const Token* Index::writtenAt(size_t offset) const {
  const Token* found = nullptr;
  const auto consider = [&](const std::vector<Token>& written) {
    for (const Token& token : written) {
      if (token.isEnd() || offset < token.begin || offset > token.end) continue;
      // A cursor right after a name is still on it.
      if (!found || !found->isWord()) found = &token;
    }
  };
  consider(buffer().tokens);
  for (const Directive& directive : buffer().directives) consider(directive.tokens);
  return found;
}

size_t Index::tokenFrom(size_t offset) const {
  size_t after = 0;
  for (size_t token = 0; token < tokens_.size(); ++token) {
    if (tokens_[token].file != PreprocessedSource::kMainFile) continue;
    if (tokens_[token].begin > offset) break;
    const size_t begin = spanOf(token).begin;
    if (begin == offset) return token;
    // A macro's body has the place of its name, wherever it stands among the arguments.
    const bool isOfBody = begin == tokens_[token].begin && offset < tokens_[token].end &&
                          spanOf(token).end < tokens_[token].end;
    if (begin < offset && !isOfBody) after = token + 1;
  }
  return after;
}

std::string Index::spaceAt(size_t token) const {
  std::string space;
  for (const Symbol& symbol : symbols_) {
    if (token <= symbol.first || token >= symbol.last + (symbol.isCallable() ? 1 : 0)) continue;
    if (symbol.isCallable()) space = symbol.space;
    if (symbol.hasMembers() && symbol.kind != Kind::Enum) space = symbol.space + symbol.name + "::";
  }
  return space;
}

/// Without what is imported.
Symbols Index::declaredAround(size_t token) const {
  const std::string space = spaceAt(token);
  Symbols found;
  for (const Symbol& symbol : symbols_) {
    if (symbol.isLocal() ? symbol.token <= token && token < symbol.scopeEnd
                         : space.starts_with(symbol.space)) {
      found.push_back(&symbol);
    }
  }
  const auto nearness = [](const Symbol* symbol) {
    return std::pair(symbol->isLocal() ? symbol->token + 1 : 0, symbol->space.size());
  };
  llvm::stable_sort(found, [&](auto* a, auto* b) { return nearness(a) > nearness(b); });
  return found;
}

Symbols Index::visibleAt(size_t token) const {
  Symbols visible = declaredAround(token);
  for (size_t index = 0, own = visible.size(); index < own; ++index) {
    const Symbol& import = *visible[index];
    if (import.kind != Kind::Import || import.last > token || !import.type) continue;
    // Its target is found by its last name, so that one import need not be seen through another.
    for (const Symbol& target : symbols_) {
      if (target.isLocal() || !tokens_[*import.type].is(target.name)) continue;
      llvm::append_range(visible,
                         target.kind == Kind::Namespace ? membersOf(target) : Symbols{&target});
    }
  }
  return visible;
}

Symbols Index::membersOf(const Symbol& owner) const {
  const std::string space = owner.space + owner.name + "::";
  Symbols members;
  for (const Symbol& symbol : symbols_) {
    // A namespace can be opened again.
    if ((owner.kind == Kind::Namespace && !symbol.isLocal() && symbol.space == space) ||
        (symbol.parent && &symbols_[*symbol.parent] == &owner)) {
      members.push_back(&symbol);
    }
  }
  return members;
}

Symbols Index::candidatesAt(size_t token) const {
  const Token& before = tokens_[token - 1];
  if (!before.isOneOf({".", "->", "::"})) return visibleAt(token);
  if (before.is("::") && !isName(tokens_[token - 2])) return declaredAround(0);
  const Symbol* owner = typeEndingAt(token - 2).symbol;
  return owner ? membersOf(*owner) : Symbols();
}

/// The nearest of that name, with its overloads. A definition stands for its prototypes.
Symbols Index::bestNamed(llvm::StringRef name, Symbols candidates) const {
  llvm::erase_if(candidates, [&](const Symbol* each) {
    return each->name != name || each->kind == Kind::Constructor;
  });
  if (candidates.empty()) return {};
  const Symbol* nearest = candidates.front();
  if (!nearest->isCallable() || nearest->isLocal()) return {nearest};
  Symbols overloads;
  for (const Symbol* each : candidates) {
    const auto definesIt = [&](const Symbol& other) {
      return other.isCallable() && !other.isPrototype && other.name == name &&
             other.space == each->space && other.parameters.size() == each->parameters.size();
    };
    const auto definition = each->isPrototype ? llvm::find_if(symbols_, definesIt) : symbols_.end();
    if (definition != symbols_.end()) each = &*definition;
    if (each->isCallable() && each->space == nearest->space && !llvm::is_contained(overloads, each))
      overloads.push_back(each);
  }
  return overloads;
}

Symbols Index::lookUp(llvm::StringRef name, size_t token) const {
  Symbols found = bestNamed(name, visibleAt(token));
  if (!found.empty() || !tokens_[token + 1].is("(")) return found;
  // A call also finds the kernels that stand beside the types of its arguments.
  for (const Symbol& symbol : symbols_) {
    if (symbol.kind == Kind::Kernel && !symbol.isLocal()) found.push_back(&symbol);
  }
  return bestNamed(name, found);
}

Symbols Index::resolve(size_t token) const {
  const Token& use = tokens_[token];
  const auto callee = meanings_.callees.find(use.location);
  for (const Symbol& symbol : symbols_) {
    if (symbol.token == token && !symbol.name.empty() && !symbol.isPrototype) return {&symbol};
    // All of a macro's body has one location, and a conversion has that of its operand.
    if (callee != meanings_.callees.end() && symbol.isCallable() &&
        tokens_[symbol.token].location == callee->second &&
        (use.isWord() ? use.is(symbol.name) : symbol.name.starts_with("operator"))) {
      return {&symbol};
    }
  }
  if (!isName(use)) return {};
  if (tokens_[token - 1].isOneOf({".", "->", "::"}))
    return bestNamed(use.text, candidatesAt(token));
  return lookUp(use.text, token);
}

Index::Type Index::typeOf(const Symbol& symbol) const {
  if (symbol.hasMembers()) return {&symbol};
  if (symbol.kind == Kind::Constructor && symbol.parent) return {&symbols_[*symbol.parent]};
  if (symbol.ownType) return {&symbols_[*symbol.ownType]};
  if (!symbol.type) return {};
  if (!tokens_[*symbol.type].is("auto")) return typeEndingAt(*symbol.type);

  const auto deduced = meanings_.types.find(tokens_[symbol.token].location);
  // The type of the last operand is a guess, but the only one for a body that does not parse.
  if (deduced == meanings_.types.end())
    return symbol.last > symbol.token + 2 ? typeEndingAt(symbol.last - 1) : Type();
  return typeNamed(deduced->second);
}

Index::Type Index::typeNamed(llvm::StringRef name) const {
  for (const Symbol& type : symbols_) {
    if (type.hasMembers() && type.space + type.name == name) return {&type};
  }
  return {nullptr, name.str()};
}

Index::Type Index::typeEndingAt(size_t token) const {
  if (depth_ == kMostOpenQuestions) return {};
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Token& last = tokens_[token];
  if (last.isOneOf({")", "]"})) {
    const size_t open = openerOf(tokens_, token);
    const Token& before = tokens_[open - 1];
    if (before.isOneOf({"instance", "instanceInGroup", "groupId", "groupSize", "extent"}))
      return {nullptr, "int4"};
    if (before.is("indexof")) return {nullptr, "float4"};
    // An array has the type of its elements here.
    Type type = before.isWord() || last.is("]") ? typeEndingAt(open - 1) : Type();
    // Most built-ins give the type of their last argument, as parentheses do.
    return type.symbol || !type.builtin.empty() || last.is("]") ? type : typeEndingAt(token - 1);
  }
  if (last.is("this")) return typeNamed(llvm::StringRef(spaceAt(token)).rtrim(':'));
  if (tokens_[token - 1].is("indexof")) return {nullptr, "float4"};
  if (const Symbols named = resolve(token); !named.empty()) return typeOf(*named.front());
  if (isBuiltinType(last)) return {nullptr, last.text};
  return {nullptr, typeOfComponents(token)};
}

std::string Index::typeOfComponents(size_t token) const {
  const llvm::StringRef letters = tokens_[token].text;
  if (letters.empty() || letters.size() > 4 || !letters.ltrim("xyzwrgba").empty()) return "";
  const std::string vector = builtinTypeBefore(token);
  return vector.empty() ? "" : withWidth(vector, letters.size());
}

std::string Index::builtinTypeBefore(size_t token) const {
  return tokens_[token - 1].is(".") ? typeEndingAt(token - 2).builtin : "";
}

std::string Index::signatureOf(const Symbol& symbol) const {
  std::string signature = symbol.signature;
  const auto deduced = meanings_.types.find(tokens_[symbol.token].location);
  if (symbol.type && tokens_[*symbol.type].is("auto") && deduced != meanings_.types.end())
    signature.replace(signature.find("auto"), strlen("auto"), deduced->second);
  return asUtf8(signature);
}

}  // namespace brcc::lsp
