#include "host/dialect.h"

#include <llvm/ADT/Twine.h>

namespace brcc {
namespace {

bool isUntypedMain(const TokenView& tokens, size_t index) {
  if (!tokens[index].is("main") || !tokens[index + 1].is("(")) return false;
  return tokens[tokens.next(index + 1)].is("{") &&
         (index == 0 || tokens[index - 1].isOneOf({";", "}"}));
}

/// Of the name that takes the tokens [index, last).
bool isTemplateArgument(const TokenView& tokens, size_t index, size_t last) {
  if (!tokens[index - 1].isOneOf({"<", ","}) || !tokens[last].isOneOf({",", ">"})) return false;
  // Back over the earlier arguments, and any brackets in them.
  for (int depth = 0;;) {
    const Token& token = tokens[--index];
    if (token.isEnd() || token.is(";")) break;
    depth += token.isOneOf({")", "]", "}", ">"}) - token.isOneOf({"(", "[", "{", "<"});
    if (depth < 0) break;
  }
  const auto end = tokens[index].is("<") ? tokens.afterAngles(index) : std::nullopt;
  // The extent of a stream may be a variable that hides a kernel.
  return end && *end > last &&
         !(tokens[*end].isOneOf({";", ",", "="}) &&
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

void replaceName(const TokenView& tokens, size_t first, size_t last, const llvm::Twine& text,
                 std::vector<Edit>& edits) {
  for (size_t index = first; index < last; ++index)
    edits.push_back(Edit::replace(tokens[index], index == first ? text.str() : ""));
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

std::vector<Edit> rewriteKernelArguments(const TokenView& tokens, const KernelNames& kernels) {
  std::vector<Edit> edits;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!tokens[index - 1].isOneOf({"<", ","})) continue;
    const size_t last = afterQualifiedName(tokens, index);
    const auto kernel = kernels.find(tokens, index, last);
    if (kernel && isTemplateArgument(tokens, index, last))
      replaceName(tokens, index, last, " ::" + kKernelTagNamespace + "::" + *kernel, edits);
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

std::vector<Edit> rewriteKernelOperands(const TokenView& tokens, const KernelNames& kernels,
                                        const llvm::StringMap<size_t>& takers) {
  std::vector<Edit> edits;
  for (size_t name = 0; name < tokens.size(); ++name) {
    const auto taker = takers.find(tokens[name].text);
    if (taker == takers.end()) continue;
    // Commas between angle brackets count too, so the operand can only seem to come later.
    bool isFound = false;
    forEachOperandToken(tokens, name, [&](size_t index, size_t position) {
      if (isFound || position < taker->second || !tokens[index - 1].isOneOf({"(", ","})) return;
      const size_t last = afterQualifiedName(tokens, index);
      const auto kernel = kernels.find(tokens, index, last);
      isFound = kernel && tokens[last].isOneOf({",", ")"});
      if (!isFound) return;
      replaceName(tokens, index, last,
                  "::brook::KernelArgument< ::" + kKernelTagNamespace + "::" + *kernel + ">()",
                  edits);
    });
  }
  return edits;
}

}  // namespace brcc
