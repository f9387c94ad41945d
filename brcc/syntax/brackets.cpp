#include "syntax/brackets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace brcc::syntax {

using T = Parser::token;

Brackets::Brackets(llvm::ArrayRef<Token> tokens)
    : tokens_(tokens), end_(tokens.size() - 1), after_(tokens.size(), end_) {
  size_t open = end_;
  for (const auto [position, token] : llvm::enumerate(tokens)) {
    openers_.push_back(open);
    if (llvm::is_contained({T::LEFT_PAREN, T::LEFT_BRACKET, T::LEFT_BRACE}, token.kind)) {
      open = position;
      continue;
    }
    after_[position] = std::min(position + 1, end_);
    if (open != end_ &&
        llvm::is_contained({T::RIGHT_PAREN, T::RIGHT_BRACKET, T::RIGHT_BRACE}, token.kind)) {
      after_[open] = position + 1;
      open = openers_[open];
    }
  }
}

size_t Brackets::endOfScope(size_t position) const {
  const size_t open = opener(position);
  if (kindAt(open) == T::LEFT_BRACE) return after(open);
  // Any other parenthesis holds parameters, which reach through the body.
  return open != end_ && kindAt(open - 1) == T::FOR ? afterStatement(open - 1) : end_;
}

size_t Brackets::afterStatement(size_t position) const {
  // The statements that may go on after the one inside them. Recursion would have no bound here.
  llvm::SmallVector<TokenKind> unfinished;
  for (;;) {
    while (llvm::is_contained({T::IF, T::FOR, T::WHILE, T::SWITCH, T::DO}, kindAt(position))) {
      unfinished.push_back(kindAt(position));
      position = unfinished.back() == T::DO ? position + 1 : after(position + 1);
    }
    if (kindAt(position) != T::LEFT_BRACE) {
      while (!llvm::is_contained({T::SEMICOLON, T::END}, kindAt(position)))
        position = after(position);
    }
    position = after(position);
    for (;;) {
      if (unfinished.empty()) return position;
      const TokenKind kind = unfinished.pop_back_val();
      if (kind == T::IF && kindAt(position) == T::ELSE) break;
      if (kind == T::DO) position = after(after(position + 1));
    }
    ++position;
  }
}

}  // namespace brcc::syntax
