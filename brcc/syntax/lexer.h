#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

#include "support/kernel_source.h"
#include "syntax/parser.h"

namespace brcc::syntax {

using TokenKind = Parser::token_kind_type;

struct Token {
  /// Every word that C does not reserve is a NAME here. TokenFeed tells them apart.
  TokenKind kind;
  llvm::StringRef text;
  Location location;
};

/// The result ends with an END token, and points into the excerpt.
std::vector<Token> lex(const Excerpt& excerpt);

}  // namespace brcc::syntax
