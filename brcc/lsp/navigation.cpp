// The requests about what is written already.
#include <llvm/ADT/StringExtras.h>

#include "lsp/queries.h"
#include "lsp/vocabulary.h"

namespace brcc::lsp {
namespace {

using Kind = Symbol::Kind;

/// What the cursor is on.
struct Target {
  const Token* written = nullptr;
  std::optional<Macro> macro;
  std::vector<const Symbol*> symbols;
};

Target targetOf(const Query& query) {
  const Index& index = query.index;
  Target target;
  target.written = index.writtenAt(query.offset);
  if (!target.written) return target;
  const std::string& name = target.written->text;
  const size_t token = index.tokenFrom(target.written->begin);
  const bool isAsWritten =
      index.tokens()[token].is(name) && index.tokens()[token].location == target.written->location;
  if (isAsWritten) {
    target.symbols = index.resolve(token);
    return target;
  }
  const llvm::StringMap<Macro> macros = index.macrosAt(query.offset);
  if (const auto macro = macros.find(name); macro != macros.end()) {
    target.macro = macro->second;
  } else {
    target.symbols = index.lookUp(name, token);
  }
  return target;
}

json::Value locationOf(const Query& query, const SourceFile& file, Span span) {
  return query.workspace.locationOf(file.path, file.text, span);
}

json::Value locationOf(const Query& query, size_t token) {
  const Index& index = query.index;
  return locationOf(query, index.source().files[index.tokens()[token].file], index.spanOf(token));
}

/// The tokens of all files that mean what the cursor is on.
std::vector<size_t> usesOf(const Query& query, bool withDeclaration) {
  const Index& index = query.index;
  const Target target = targetOf(query);
  std::vector<size_t> uses;
  if (target.symbols.empty()) return uses;
  const Symbol& symbol = *target.symbols.front();
  const size_t end = symbol.isLocal() ? symbol.scopeEnd : index.tokens().size();
  for (size_t token = symbol.isLocal() ? symbol.token : 0; token < end; ++token) {
    if (!index.tokens()[token].is(symbol.name) || (token == symbol.token && !withDeclaration))
      continue;
    // A macro may repeat its argument.
    const auto isSame = [&](size_t use) {
      return index.tokens()[use].location == index.tokens()[token].location;
    };
    if (llvm::none_of(uses, isSame) && llvm::is_contained(index.resolve(token), &symbol))
      uses.push_back(token);
  }
  return uses;
}

std::string membersOf(const Index& index, const Symbol& type) {
  std::string members;
  for (const Symbol& member : index.symbols()) {
    if (member.kind == Kind::Field && member.parent && &index.symbols()[*member.parent] == &type)
      members += "  " + index.signatureOf(member) + ";\n";
  }
  return members.empty() ? "" : " {\n" + members + "}";
}

/// The protocol's SymbolKind.
int outlineKindOf(Kind kind) {
  switch (kind) {
  case Kind::Namespace: return 3;
  case Kind::Alias: return 5;
  case Kind::Field: return 8;
  case Kind::Constructor: return 9;
  case Kind::Enum: return 10;
  case Kind::Kernel:
  case Kind::Function: return 12;
  case Kind::Constant: return 14;
  case Kind::Enumerator: return 22;
  case Kind::Struct: return 23;
  default: return 13;
  }
}

class Outliner {
public:
  explicit Outliner(const Query& query) : query_(query), index_(query.index) {
    std::vector<std::optional<size_t>> shownAs;
    for (const Symbol& symbol : index_.symbols()) {
      const std::optional<size_t> parent = symbol.parent ? shownAs[*symbol.parent] : std::nullopt;
      const bool isHidden = symbol.isLocal() || (symbol.parent && isInBody(*symbol.parent)) ||
                            symbol.name.empty() || !isInBuffer(symbol.token);
      shownAs.push_back(isHidden ? parent : shownAs.size());
      if (!isHidden) children_[parent].push_back(shownAs.size() - 1);
    }
  }

  /// An editor that cannot nest symbols gets each with the name of its container.
  void list(std::optional<size_t> parent, json::Array& items) {
    for (const size_t child : children_[parent]) {
      const Symbol& symbol = index_.symbols()[child];
      json::Object item{{"name", asUtf8(symbol.name)}, {"kind", outlineKindOf(symbol.kind)}};
      json::Array children;
      list(child, children);
      if (query_.abilities.nestsSymbols) {
        item["detail"] = index_.signatureOf(symbol);
        item["range"] = lines_.rangeOf(wholeOf(symbol));
        item["selectionRange"] = lines_.rangeOf(index_.spanOf(symbol.token));
        item["children"] = std::exchange(children, {});
      } else {
        item["location"] =
            json::Object{{"uri", query_.document.uri}, {"range", lines_.rangeOf(wholeOf(symbol))}};
        if (parent) item["containerName"] = asUtf8(index_.symbols()[*parent].name);
      }
      items.push_back(std::move(item));
      items.insert(items.end(), children.begin(), children.end());
    }
  }

private:
  bool isInBuffer(size_t token) const {
    return token < index_.tokens().size() &&
           index_.tokens()[token].file == PreprocessedSource::kMainFile;
  }

  bool isInBody(size_t symbol) const {
    const Symbol& owner = index_.symbols()[symbol];
    return owner.isLocal() || (owner.parent && isInBody(*owner.parent));
  }

  Span wholeOf(const Symbol& symbol) const {
    const TokenView& tokens = index_.tokens();
    Span span{tokens[symbol.token].begin, tokens[symbol.token].end};
    for (const size_t token : {symbol.first, std::min(symbol.last, tokens.size()) - 1}) {
      if (!isInBuffer(token)) continue;
      span.begin = std::min<size_t>(span.begin, tokens[token].begin);
      span.end = std::max<size_t>(span.end, tokens[token].end);
    }
    return span;
  }

  const Query& query_;
  const Index& index_;
  Lines lines_{query_.document.text};
  std::map<std::optional<size_t>, std::vector<size_t>> children_;
};

}  // namespace

std::string commentOn(const Index& index, const Symbol& symbol) {
  const Token& first = index.tokens()[symbol.first];
  llvm::StringRef above = index.source().files[first.file].text;
  above = above.take_front(first.begin).rtrim(" \t");
  llvm::SmallVector<llvm::StringRef> lines;
  for (bool isInBlock = false; above.consume_back("\n");) {
    const llvm::StringRef line = above.substr(above.rfind('\n') + 1);
    above = above.drop_back(line.size());
    isInBlock |= line.rtrim().ends_with("*/");
    if (!isInBlock && !line.ltrim().starts_with("//")) break;
    // A comment after code belongs to that code.
    if (isInBlock && line.contains("/*") && !line.ltrim().starts_with("/*")) break;
    isInBlock &= !line.contains("/*");
    lines.push_back(line.trim().ltrim("/*").rtrim("*/").trim());
  }
  return asUtf8(llvm::StringRef(llvm::join(llvm::reverse(lines), "\n")).trim());
}

json::Value definition(const Query& query) {
  const SourceFile& buffer = query.index.buffer();
  json::Array places;
  for (const Include& include : buffer.includes) {
    if (!include.path.empty() && include.begin <= query.offset &&
        query.offset <= buffer.directiveAt(include.begin).end()) {
      places.push_back(query.workspace.locationOf(include.path, "", {}));
      return places;
    }
  }
  const Target target = targetOf(query);
  if (const std::optional<Macro>& macro = target.macro)
    places.push_back(locationOf(query, *macro->file, {macro->name().begin, macro->name().end}));
  for (const Symbol* symbol : target.symbols) places.push_back(locationOf(query, symbol->token));
  return places.empty() ? json::Value(nullptr) : std::move(places);
}

json::Value references(const Query& query) {
  const json::Object* context = query.parameters.getObject("context");
  json::Array places;
  for (const size_t use :
       usesOf(query, !context || context->getBoolean("includeDeclaration").value_or(true))) {
    places.push_back(locationOf(query, use));
  }
  return places;
}

json::Value highlights(const Query& query) {
  const Lines lines(query.document.text);
  json::Array ranges;
  for (const size_t use : usesOf(query, /*withDeclaration=*/true)) {
    if (query.index.tokens()[use].file == PreprocessedSource::kMainFile)
      ranges.push_back(json::Object{{"range", lines.rangeOf(query.index.spanOf(use))}});
  }
  return ranges;
}

json::Value hover(const Query& query) {
  const Index& index = query.index;
  const Target target = targetOf(query);
  if (!target.written) return nullptr;
  std::vector<std::string> signatures;
  std::string prose;
  if (target.macro) signatures.push_back(asUtf8(target.macro->signature()));
  for (const Symbol* symbol : target.symbols) {
    signatures.push_back(index.signatureOf(*symbol) + membersOf(index, *symbol));
    if (prose.empty()) prose = commentOn(index, *symbol);
  }
  const size_t token = index.tokenFrom(target.written->begin);
  if (const std::string type = index.typeOfComponents(token); signatures.empty() && !type.empty())
    signatures.push_back(type + ' ' + index.tokens()[token].text);
  if (signatures.empty() && !index.tokens()[token - 1].isOneOf({".", "->"})) {
    for (const Word& word : vocabulary()) {
      if (!target.written->is(word.name) || word.description.empty()) continue;
      signatures.push_back(word.signature);
      prose = word.description;
    }
  }
  if (signatures.empty()) return nullptr;

  const bool isMarkdown = query.abilities.showsMarkdown;
  std::string text = llvm::join(signatures, "\n");
  if (isMarkdown) text = "```brook\n" + text + "\n```";
  if (!prose.empty()) text += "\n\n" + prose;
  return json::Object{
      {"contents", json::Object{{"kind", isMarkdown ? "markdown" : "plaintext"}, {"value", text}}},
      {"range", Lines(query.document.text).rangeOf({target.written->begin, target.written->end})}};
}

json::Value outline(const Query& query) {
  json::Array items;
  Outliner(query).list(std::nullopt, items);
  return items;
}

}  // namespace brcc::lsp
