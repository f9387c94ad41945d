#include "host/dialect.h"

#include <llvm/ADT/Twine.h>

namespace brcc {
namespace {

bool isUntypedMain(const TokenView& tokens, size_t index) {
  if (!tokens[index].is("main") || !tokens[index + 1].is("(")) return false;
  return tokens[tokens.next(index + 1)].is("{") &&
         (index == 0 || tokens[index - 1].isOneOf({";", "}"}));
}

bool isTemplateArgument(const TokenView& tokens, size_t index) {
  if (!tokens[index - 1].isOneOf({"<", ","}) || !tokens[index + 1].isOneOf({",", ">"}))
    return false;
  do --index;
  while (tokens[index].isWord() || tokens[index].kind == Token::Kind::Number ||
         tokens[index].is(","));
  const auto end = tokens[index].is("<") ? tokens.afterAngles(index) : std::nullopt;
  // The extent of a stream may be a variable that hides a kernel.
  return end && !(tokens[*end].isOneOf({";", ",", "="}) &&
                  (tokens[index - 2].isWord() || tokens[index - 2].is(",")));
}

/// Calls `visit(index, position)` for each token directly inside the parentheses that follow a
/// name.
void forEachOperandToken(const TokenView& tokens, size_t name,
                         llvm::function_ref<void(size_t, size_t)> visit) {
  size_t open = name + 1;
  if (tokens[open].is("<")) open = tokens.afterAngles(open).value_or(open);
  if (!tokens[open].is("(")) return;
  size_t position = 0;
  for (size_t index = open + 1; index < tokens.next(open); index = tokens.next(index)) {
    position += tokens[index].is(",");
    visit(index, position);
  }
}

}  // namespace

bool isUnsignedVector(const TokenView& tokens, size_t index) {
  const std::string& word = tokens[index + 1].text;
  return tokens[index].is("unsigned") && isBrookTypeWord(word) &&
         llvm::is_contained({"char", "short", "int", "long"}, llvm::StringRef(word).drop_back());
}

std::vector<Edit> rewriteOldC(const TokenView& tokens) {
  std::vector<Edit> edits;
  for (size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    if (token.is("register")) {
      edits.push_back(Edit::replace(token, ""));
    } else if (isUntypedMain(tokens, index)) {
      edits.push_back(Edit::before(token, "int "));
    } else if (isUnsignedVector(tokens, index)) {
      edits.push_back(Edit::replace(token, ""));
      edits.push_back(Edit::before(tokens[index + 1], "u"));
    }
  }
  return edits;
}

std::vector<Edit> rewriteKernelArguments(const TokenView& tokens,
                                         const llvm::StringSet<>& kernels) {
  std::vector<Edit> edits;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (kernels.contains(tokens[index].text) && isTemplateArgument(tokens, index)) {
      edits.push_back(Edit::before(tokens[index], (" ::" + kKernelTagNamespace + "::").str()));
    }
  }
  return edits;
}

llvm::StringMap<size_t> findKernelTakers(const TokenView& tokens) {
  llvm::StringMap<size_t> takers;
  for (size_t name = 0; name < tokens.size(); ++name) {
    if (!tokens[name].isWord() || !tokens[name + 1].is("(")) continue;
    forEachOperandToken(tokens, name, [&](size_t index, size_t position) {
      if (tokens[index].is("KernelArgument")) takers.try_emplace(tokens[name].text, position);
    });
  }
  return takers;
}

std::vector<Edit> rewriteKernelOperands(const TokenView& tokens, const llvm::StringSet<>& kernels,
                                        const llvm::StringMap<size_t>& takers) {
  std::vector<Edit> edits;
  for (size_t name = 0; name < tokens.size(); ++name) {
    const auto taker = takers.find(tokens[name].text);
    if (taker == takers.end()) continue;
    // Commas between angle brackets count too, so the operand can only seem to come later.
    bool isFound = false;
    forEachOperandToken(tokens, name, [&](size_t index, size_t position) {
      const Token& token = tokens[index];
      if (isFound || position < taker->second || !kernels.contains(token.text)) return;
      isFound = tokens[index - 1].isOneOf({"(", ","}) && tokens[index + 1].isOneOf({",", ")"});
      if (!isFound) return;
      edits.push_back(Edit::replace(
          token,
          ("::brook::KernelArgument< ::" + kKernelTagNamespace + "::" + token.text + ">()").str()));
    });
  }
  return edits;
}

}  // namespace brcc
