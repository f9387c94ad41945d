// How the tokens of one declaration nest, which says how far a local name reaches.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "syntax/lexer.h"

namespace brcc::syntax {

/// Positions are indices of tokens. Brackets that do not match are left for the parser to report.
class Brackets {
public:
  explicit Brackets(llvm::ArrayRef<Token> tokens);

  /// The innermost bracket that is open at a position, or the END token if none is.
  size_t opener(size_t position) const { return openers_[position]; }
  /// The first position at which a name that is declared at `position` is no longer known.
  size_t endOfScope(size_t position) const;
  /// Past a token, or past the whole bracket that it opens.
  size_t after(size_t position) const { return after_[std::min(position, end_)]; }

private:
  TokenKind kindAt(size_t position) const { return tokens_[std::min(position, end_)].kind; }
  size_t afterStatement(size_t position) const;

  llvm::ArrayRef<Token> tokens_;
  size_t end_;
  std::vector<size_t> openers_;
  std::vector<size_t> after_;
};

}  // namespace brcc::syntax
