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
  return tokens[index].is("<") && tokens.afterAngles(index);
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

}  // namespace brcc
