// Hands tokens to the parser, and settles what the grammar cannot: which words name types or
// templates, and where `kernel`, `out`, `iter` and the like are keywords.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "syntax/lexer.h"

namespace brcc::syntax {

/// The names that change how later text parses.
struct KnownNames {
  llvm::StringSet<> types;
  llvm::StringSet<> templates;
};

class TokenFeed {
public:
  TokenFeed(const Excerpt& excerpt, KnownNames& fileScope)
      : tokens_(lex(excerpt)), fileScope_(fileScope) {}

  Parser::symbol_type next();

  /// The token that `next` returned last, and its neighbours. END stands beyond both ends.
  const Token& current() const { return at(0); }
  const Token& at(ptrdiff_t distance) const;

  /// Makes a typedef or a tag known: to the whole file unless it lies in a kernel.
  void declareType(llvm::StringRef name);
  /// If the declaration is a template, its name takes arguments in angle brackets from now on.
  void declareKernel(llvm::StringRef name);

private:
  TokenKind classifyWord(std::string& text);
  bool isQualifierHere() const;
  bool isType(llvm::StringRef name) const;
  std::string joinIntegerWords();

  std::vector<Token> tokens_;
  ptrdiff_t position_ = -1;
  TokenKind previous_ = Parser::token::END;
  bool isInKernel_ = false;
  KnownNames& fileScope_;
  llvm::StringSet<> localTypes_;
  /// Types whose names a variable of this declaration has taken, as in `Ray ray` after
  /// `typedef struct ray {...} Ray`.
  llvm::StringSet<> hiddenTypes_;
};

}  // namespace brcc::syntax
