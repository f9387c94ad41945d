#include "syntax/foreign_forms.h"

#include <llvm/ADT/STLExtras.h>

#include "syntax/token_feed.h"

namespace brcc::syntax {
namespace {

using T = Parser::token;

bool isRangeFor(const TokenFeed& feed) {
  if (feed.current().kind != T::FOR) return false;
  ptrdiff_t end = 1;
  while (!llvm::is_contained({T::COLON, T::QUESTION, T::SEMICOLON, T::END}, feed.at(end).kind))
    ++end;
  return feed.at(end).kind == T::COLON;
}

/// `vector<float>`, where `a < float(b)` is a comparison.
bool isUnknownTemplate(const TokenFeed& feed) {
  return feed.currentKind() == T::NAME && feed.at(1).kind == T::LESS &&
         feed.isType(feed.at(2).text) &&
         llvm::is_contained({T::GREATER, T::COMMA}, feed.at(3).kind);
}

/// Whether the member in which the parser has stopped holds one of these words so far.
bool memberHas(const TokenFeed& feed, std::initializer_list<llvm::StringRef> words) {
  for (ptrdiff_t distance = 0;; --distance) {
    const Token& token = feed.at(distance);
    if (llvm::is_contained(words, token.text)) return true;
    if (distance < 0 && llvm::is_contained({T::SEMICOLON, T::LEFT_BRACE, T::END}, token.kind)) {
      return false;
    }
  }
}

bool isInBraces(const TokenFeed& feed) {
  int depth = 0;
  for (ptrdiff_t distance = -1; feed.at(distance).kind != T::END; --distance) {
    depth += (feed.at(distance).kind == T::LEFT_BRACE) - (feed.at(distance).kind == T::RIGHT_BRACE);
  }
  return depth > 0;
}

}  // namespace

std::optional<ForeignForm> foreignFormAt(const TokenFeed& feed) {
  const Token& token = feed.current();
  if (token.text == "reinterpret_cast" && feed.at(1).kind == T::LESS) {
    return {{"'reinterpret_cast'", "write 'as_int(x)' or 'as_float(x)' to keep the bits"}};
  }
  if (token.kind == T::DOT && feed.at(-1).kind == T::LEFT_BRACE) {
    return {{"designated initialisers", "give the members in order, as in '{1, 2}'"}};
  }
  if (isUnknownTemplate(feed)) {
    return {{"template '" + token.text.str() + "' here",
             "only a kernel can be a template, and it is declared above its uses"}};
  }
  if (isRangeFor(feed)) return {{"range-based 'for'", "write 'for (int i = 0; i < n; i++)'"}};
  return std::nullopt;
}

std::string whyUnreadable(const TokenFeed& feed) {
  const Token& token = feed.current();
  const bool isMember = isInBraces(feed);
  const bool isInValue = memberHas(feed, {"="}) && !memberHas(feed, {"using", "operator"});
  const auto has = [&](std::initializer_list<llvm::StringRef> words) {
    return !isInValue && memberHas(feed, words);
  };
  if (llvm::any_of(feed.tokens(), [](const Token& each) { return each.text == "union"; })) {
    const bool isWhole = feed.tokens()[0].text == "union" || feed.tokens()[1].text == "union";
    return std::string(isWhole ? "is" : "holds") +
           " a union; use a struct, and 'as_int' or 'as_float' to read the same bits";
  }
  if (has({"__attribute__"})) return "has an attribute; remove that, or write 'alignas'";
  if (has({"virtual"})) return "has a virtual function, and so holds a pointer";
  if (has({"class"}) && !has({"enum"}) && !isMember)
    return "has a base class; make the base its first member";
  if (has({"*", "&"})) {
    return isMember ? "holds a pointer or a reference; keep an index in its place"
                    : "is a pointer or a reference; declare a table with brackets, as in "
                      "'const char text[] = \"abc\";'";
  }
  if (has({":"}) && !has({"enum"})) {
    return isMember ? "has a bit-field; use a whole integer"
                    : "has a base class; make the base its first member";
  }
  if (token.kind == T::LESS || feed.at(1).kind == T::LESS) {
    const Token& name = feed.at(token.kind == T::LESS ? -1 : 0);
    return "uses the template '" + name.text.str() + "'; write plain types and values";
  }
  return "is declared in C++ that they lack, at '" + token.text.str() + "'";
}

std::vector<llvm::StringRef> guessDeclaredNames(llvm::ArrayRef<Token> tokens) {
  std::vector<llvm::StringRef> names;
  int depth = 0;
  bool isEnum = false;
  bool isInBases = false;
  bool isInValue = false;
  for (const auto [token, next] : llvm::zip(tokens, tokens.drop_front())) {
    depth += (token.kind == T::LEFT_BRACE) - (token.kind == T::RIGHT_BRACE);
    isEnum |= token.kind == T::ENUM && depth == 0;
    isInBases = token.kind == T::COLON || (isInBases && token.kind != T::LEFT_BRACE);
    isInValue = token.kind == T::EQUAL ||
                (isInValue && !llvm::is_contained({T::COMMA, T::SEMICOLON}, token.kind) &&
                 !(isEnum && token.kind == T::RIGHT_BRACE));
    isInBases &= depth == 0 && !isInValue;
    const bool endsName = llvm::is_contained({T::LEFT_BRACE, T::RIGHT_BRACE, T::LEFT_BRACKET,
                                              T::COLON, T::EQUAL, T::COMMA, T::SEMICOLON},
                                             next.kind) ||
                          next.text == "final";
    if (token.kind == T::NAME && endsName && !isInBases && !isInValue && (depth == 0 || isEnum)) {
      names.push_back(token.text);
    }
  }
  return names;
}

}  // namespace brcc::syntax
