#include "source/half_types.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc {
namespace {

constexpr llvm::StringLiteral kNames[] = {"half", "half2", "half3", "half4"};

bool isQualified(const TokenView& tokens, size_t index) {
  return tokens[index - 1].isOneOf({".", "->", "::"});
}

bool readsAsType(const TokenView& tokens, size_t index) {
  const Token& before = tokens[index - 1];
  const Token& after = tokens[index + 1];
  if (isQualified(tokens, index) || isFundamentalTypeWord(before.text)) return false;
  const Token& operand = tokens[index + 2];
  const bool isCast = before.is("(") && after.is(")") &&
                      (tokens[index - 2].isOneOf({"sizeof", "return"}) ||
                       (!tokens[index - 2].isWord() && (operand.isWord() || operand.is("("))));
  const bool isArgument = before.isOneOf({"<", ","}) && after.isOneOf({">", ">>"});
  return after.isWord() || after.is("(") || isCast || isArgument;
}

/// For a name outside all functions and classes.
bool readsAsDeclared(const TokenView& tokens, size_t index) {
  const Token& before = tokens[index - 1];
  if (before.isOneOf({"struct", "class", "union", "enum", "namespace"})) return true;
  return !isQualified(tokens, index) && !before.isOneOf({"=", "<"}) &&
         tokens[index + 1].isOneOf({"(", "=", ";", ",", "[", "{", "}", "<"});
}

/// Looks into the braces of namespaces, enums and `extern "C"`, and no others.
std::set<std::string> declaredNames(const TokenView& tokens) {
  std::set<std::string> names;
  bool opensOuterScope = false;
  for (size_t index = 0; index < tokens.size();) {
    const Token& token = tokens[index];
    if (isHalfName(token.text) && readsAsDeclared(tokens, index)) names.insert(token.text);
    const bool enters = token.is("{") && opensOuterScope;
    if (token.isOneOf({"namespace", "enum", "\"C\""})) opensOuterScope = true;
    if (token.isOneOf({";", "(", "{", "="})) opensOuterScope = false;
    index = enters ? index + 1 : tokens.next(index);
  }
  return names;
}

}  // namespace

bool isHalfName(llvm::StringRef word) { return llvm::is_contained(kNames, word); }

std::vector<std::string> halfTypesOf(const PreprocessedSource& source) {
  const TokenView tokens(source.tokens);
  std::set<std::string> used;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (isHalfName(tokens[index].text) && readsAsType(tokens, index))
      used.insert(tokens[index].text);
  }
  if (used.empty()) return {};
  for (const std::string& name : declaredNames(tokens)) used.erase(name);
  for (const std::string& name : source.foreignHalfTypes) used.erase(name);
  return {used.begin(), used.end()};
}

}  // namespace brcc
