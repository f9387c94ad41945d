// The requests about what is being typed.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

#include "lsp/queries.h"
#include "lsp/vocabulary.h"

namespace brcc::lsp {
namespace {

using Kind = Symbol::Kind;

/// The protocol's CompletionItemKind.
enum class ItemKind : uint8_t {
  Function = 3,
  Field = 5,
  Variable = 6,
  Class = 7,
  Module = 9,
  Enum = 13,
  Keyword = 14,
  EnumMember = 20,
  Constant = 21,
  Struct = 22,
};

ItemKind itemKindOf(Kind kind) {
  switch (kind) {
  case Kind::Namespace: return ItemKind::Module;
  case Kind::Struct: return ItemKind::Struct;
  case Kind::Enum: return ItemKind::Enum;
  case Kind::Alias: return ItemKind::Class;
  case Kind::Kernel:
  case Kind::Function: return ItemKind::Function;
  case Kind::Constant: return ItemKind::Constant;
  case Kind::Enumerator: return ItemKind::EnumMember;
  case Kind::Field: return ItemKind::Field;
  default: return ItemKind::Variable;
  }
}

ItemKind itemKindOf(Word::Kind kind) {
  return kind == Word::Kind::Function ? ItemKind::Function
         : kind == Word::Kind::Type   ? ItemKind::Class
                                      : ItemKind::Keyword;
}

/// The first of each name, in the order of arrival. The editor drops those that do not match.
class Offers {
public:
  void add(llvm::StringRef name, ItemKind kind, llvm::StringRef detail = "",
           llvm::StringRef description = "") {
    if (name.empty() || !names_.insert(name).second) return;
    json::Object item{{"label", asUtf8(name)},
                      {"kind", static_cast<int>(kind)},
                      {"sortText", llvm::formatv("{0,0+6}", items_.size()).str()}};
    if (!detail.empty()) item["detail"] = asUtf8(detail);
    if (!description.empty()) item["documentation"] = description.str();
    items_.push_back(std::move(item));
  }

  json::Value finish() && {
    return json::Object{{"isIncomplete", false}, {"items", std::move(items_)}};
  }

private:
  llvm::StringSet<> names_;
  json::Array items_;
};

/// Whether an offset lies in a comment, a literal, a number or the name of an included file.
bool isOutsideCode(const SourceFile& file, size_t offset) {
  const Token* before = nullptr;
  const auto consider = [&](const std::vector<Token>& tokens) {
    for (const Token& token : tokens) {
      if (token.begin < offset && (!before || before->begin < token.begin)) before = &token;
    }
  };
  consider(file.tokens);
  for (const Directive& directive : file.directives) {
    consider(directive.tokens);
    if (directive.name() == "include" && directive.begin() < offset && offset <= directive.end())
      return true;
  }
  // What is left open, as in `"abc` or `/* abc`, is one token of no known kind.
  if (before && offset <= before->end && !before->isWord()) {
    const bool isOpen =
        llvm::StringRef(before->text).find_first_of("\"'") == 0 || before->text.starts_with("/*");
    if (isOpen || before->kind == Token::Kind::Number || before->kind == Token::Kind::Literal)
      return true;
  }
  // Between two tokens there are only spaces and comments.
  llvm::StringRef gap = llvm::StringRef(file.text).slice(before ? before->end : 0, offset);
  while (!(gap = gap.substr(gap.find('/'))).empty()) {
    const size_t end = gap.find(gap.starts_with("//") ? "\n" : "*/", 2);
    if (end == llvm::StringRef::npos) return true;
    gap = gap.substr(end + (gap[end] == '*' ? 2 : 1));
  }
  return false;
}

/// The library's own helpers, and what cannot be typed as a name.
bool isWorthOffering(const Symbol& symbol) {
  return symbol.kind != Kind::Constructor && llvm::all_of(symbol.name, isWordByte) &&
         !symbol.name.starts_with("brook_");
}

/// A call whose arguments are being written.
struct OpenCall {
  size_t name;
  size_t argument;
};

std::optional<OpenCall> callAround(const TokenView& tokens, size_t token) {
  size_t commas = 0;
  for (int depth = 0; token-- > 0;) {
    if (tokens[token].is(";")) break;
    if (tokens[token].closesBracket()) ++depth;
    if (tokens[token].is(",") && depth == 0) ++commas;
    if (!tokens[token].opensBracket() || --depth >= 0) continue;
    size_t name = token - 1;
    // `scale<float, 3>(`
    for (size_t open = name; tokens[name].is(">") && !tokens[open].isEnd() && !tokens[open].is(";");
         --open) {
      if (tokens[open].is("<") && tokens.afterAngles(open) == token) name = open - 1;
    }
    if (tokens[token].is("(") && tokens[name].isWord()) return OpenCall{name, commas};
    depth = 0;
    commas = 0;
  }
  return std::nullopt;
}

json::Value describeSignature(llvm::StringRef label, llvm::ArrayRef<std::string> parameters,
                              llvm::StringRef description) {
  json::Array labels;
  for (const std::string& parameter : parameters)
    labels.push_back(json::Object{{"label", asUtf8(parameter)}});
  json::Object signature{{"label", label.str()}, {"parameters", std::move(labels)}};
  if (!description.empty()) signature["documentation"] = description.str();
  return signature;
}

}  // namespace

json::Value completion(const Query& query) {
  const Index& index = query.index;
  Offers offers;
  if (isOutsideCode(index.buffer(), query.offset)) return std::move(offers).finish();
  size_t start = query.offset;
  while (start > 0 && isWordByte(query.document.text[start - 1])) --start;
  const size_t token = index.tokenFrom(start);
  const Token& before = index.tokens()[token - 1];
  const bool wantsMember = before.isOneOf({".", "->", "::"});
  // Half of `::` or `->` asks for nothing.
  const json::Object* context = query.parameters.getObject("context");
  if (!wantsMember && context && context->getString("triggerCharacter"))
    return std::move(offers).finish();

  for (const Symbol* symbol : index.candidatesAt(token)) {
    if (!isWorthOffering(*symbol) || symbol->token == token) continue;
    offers.add(symbol->name, itemKindOf(symbol->kind), index.signatureOf(*symbol),
               commentOn(index, *symbol));
  }
  if (wantsMember) {
    const std::string vector = index.builtinTypeBefore(token);
    const llvm::StringRef scalar = llvm::StringRef(vector).rtrim("234");
    const size_t width = scalar.size() < vector.size() ? vector.back() - '0' : 0;
    const llvm::StringRef components = llvm::StringRef("xyzw").take_front(width);
    for (size_t i = 0; i < width; ++i) offers.add(components.substr(i, 1), ItemKind::Field, scalar);
    for (size_t count = 2; count <= width; ++count)
      offers.add(components.take_front(count), ItemKind::Field,
                 scalar.str() + std::to_string(count));
    return std::move(offers).finish();
  }
  for (const auto& [name, macro] : index.macrosAt(query.offset)) {
    if (!name.starts_with("BROOK_")) offers.add(name, ItemKind::Constant, macro.signature());
  }
  for (const Word& word : vocabulary())
    offers.add(word.name, itemKindOf(word.kind), word.signature, word.description);
  return std::move(offers).finish();
}

json::Value signatureHelp(const Query& query) {
  const Index& index = query.index;
  const std::optional<OpenCall> call = callAround(index.tokens(), index.tokenFrom(query.offset));
  if (!call) return nullptr;
  json::Array signatures;
  std::optional<size_t> active;
  const std::vector<const Symbol*> callees = index.resolve(call->name);
  for (const Symbol* callee : callees) {
    if (!callee->isCallable() || callee->isLocal() || callee->token == call->name) continue;
    if (!active && call->argument < callee->parameters.size()) active = signatures.size();
    signatures.push_back(describeSignature(index.signatureOf(*callee), callee->parameters,
                                           commentOn(index, *callee)));
  }
  for (const Word& word : vocabulary()) {
    if (callees.empty() && word.kind == Word::Kind::Function &&
        index.tokens()[call->name].is(word.name))
      signatures.push_back(describeSignature(word.signature, word.parameters, word.description));
  }
  if (signatures.empty()) return nullptr;
  return json::Object{{"signatures", std::move(signatures)},
                      {"activeSignature", active.value_or(0)},
                      {"activeParameter", call->argument}};
}

}  // namespace brcc::lsp
