#include "source/nesting.h"

namespace brcc {
namespace {

/// Deeper namespaces are left to the host, since each level repeats the text of those around it.
constexpr unsigned kMostLevels = 64;

size_t afterAttributes(const TokenView& tokens, size_t index) {
  while (tokens[index].isOneOf({"[", "__attribute__"}))
    index = tokens.next(index + (tokens[index].is("[") ? 0 : 1));
  return index;
}

}  // namespace

size_t afterQualifiedName(const TokenView& tokens, size_t first) {
  size_t index = first + (tokens[first].is("::") ? 1 : 0);
  if (!tokens[index].isWord()) return first;
  while (tokens[index + 1].is("::") && tokens[index + 2].isWord()) index += 2;
  const bool isOperator = tokens[index].is("operator") &&
                          tokens[index + 1].kind == Token::Kind::Punctuation &&
                          !tokens[index + 1].isOneOf({"(", "[", ";", ",", ")"});
  return index + (isOperator ? 2 : 1);
}

std::string joinTokens(const TokenView& tokens, size_t first, size_t last) {
  std::string text;
  for (; first < last; ++first) text += tokens[first].text;
  return text;
}

std::string Nesting::escape(const std::string& text) const {
  return isInNamespace() && !text.empty() ? closing + text + opening : text;
}

std::string Nesting::enclose(const std::string& text) const {
  return isInNamespace() ? opening + text + closing : text;
}

const Nesting& Nestings::ofSpace(llvm::StringRef space) const {
  for (const auto& [start, nesting] : byStart_) {
    if (nesting.space == space && !nesting.isUnnamed) return nesting;
  }
  return byStart_.begin()->second;
}

std::optional<size_t> Nestings::read(const TokenView& tokens, size_t index, const Viewpoint& from,
                                     Namespaces& namespaces) {
  if (!open_.empty() && open_.back().second <= index) {
    const size_t after = open_.back().second == index ? index + 1 : index;
    byStart_[after] = Nesting(at(open_.back().first));
    open_.pop_back();
    return after;
  }
  if (tokens[index].is("extern") && tokens[index + 1].kind == Token::Kind::Literal) {
    if (!tokens[index + 2].is("{")) return index + 2;
    return at(index).depth < kMostLevels ? open(tokens, index, index + 2, at(index)) : index + 3;
  }
  if (!tokens[index].is("using")) return readNamespace(tokens, index, from, namespaces);

  const bool takesAll = tokens[index + 1].is("namespace");
  const size_t name = index + (takesAll ? 2 : 1);
  const size_t end = afterQualifiedName(tokens, name);
  if (end == name || !tokens[end].is(";")) return std::nullopt;
  const std::string written = joinTokens(tokens, name, end);
  return addImport(
      {index, end + 1,
       takesAll ? namespaces.importAll(written, from) : namespaces.importOne(written, from)},
      namespaces);
}

std::optional<size_t> Nestings::readNamespace(const TokenView& tokens, size_t first,
                                              const Viewpoint& from, Namespaces& namespaces) {
  const bool isInline = tokens[first].is("inline");
  const size_t keyword = first + (isInline ? 1 : 0);
  if (!tokens[keyword].is("namespace")) return std::nullopt;
  const size_t name = afterAttributes(tokens, keyword + 1);
  const size_t end = afterQualifiedName(tokens, name);
  if (tokens[end].is("=")) {
    const size_t last = afterQualifiedName(tokens, end + 1);
    const std::string written = joinTokens(tokens, end + 1, last);
    return addImport({first, last + 1, namespaces.rename(tokens[name].text, written, from)},
                     namespaces);
  }
  const size_t brace = afterAttributes(tokens, end);
  Nesting inner = at(first);
  inner.depth += (end - name) / 2;
  if (!tokens[brace].is("{") || inner.depth >= kMostLevels) return std::nullopt;

  inner.isUnnamed |= name == end;
  for (size_t part = name; part < end; part += 2) {
    namespaces.declare(inner.space + tokens[part].text);
    inner.space += tokens[part].text + "::";
  }
  if (isInline && name != end) namespaces.add({from.space, "", inner.space});
  return open(tokens, first, brace, std::move(inner));
}

size_t Nestings::open(const TokenView& tokens, size_t first, size_t brace, Nesting inner) {
  inner.opening += tokens.spell(first, brace) + " { ";
  inner.closing += "} ";
  ++inner.depth;
  byStart_[brace + 1] = std::move(inner);
  const size_t last = tokens.next(brace) - 1;
  open_.emplace_back(first, tokens[last].is("}") ? last : tokens.size());
  return brace + 1;
}

size_t Nestings::addImport(ImportRange range, Namespaces& namespaces) {
  if (range.import) namespaces.add(*range.import);
  return imports_.emplace_back(std::move(range)).last;
}

}  // namespace brcc
