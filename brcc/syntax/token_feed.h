// Hands tokens to the parser, and settles what the grammar cannot: which words name types or
// templates, and where `kernel`, `out`, `iter` and the like are keywords. A type of several words
// and a qualified name each become one token.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "syntax/brackets.h"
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
      : tokens_(lex(excerpt)), brackets_(tokens_), fileScope_(fileScope) {}

  Parser::symbol_type next();

  /// The token that `next` returned last, and its neighbours. END stands beyond both ends.
  const Token& current() const { return at(0); }
  const Token& at(ptrdiff_t distance) const;
  llvm::ArrayRef<Token> tokens() const { return tokens_; }
  /// What the parser was given for the current token.
  TokenKind currentKind() const { return previous_; }

  /// Makes a typedef or a tag known: to the whole file unless it lies in a kernel.
  void declareType(llvm::StringRef name);
  /// Each takes the latest word, which hides any type or template until its scope ends.
  void declareValue(llvm::StringRef name) { declareLocal(name, false, latestWord_); }
  void declareEnumerator(llvm::StringRef name) {
    declareLocal(name, false, brackets_.opener(latestWord_));
  }
  /// If the declaration is a template, its name takes arguments in angle brackets from now on.
  void declareKernel(llvm::StringRef name);

  bool isType(llvm::StringRef name) const;

private:
  struct LocalName {
    bool isType;
    /// The position at which its scope ends.
    size_t end;
  };

  TokenKind classifyWord(std::string& text);
  bool isQualifierHere() const;
  std::string joinIntegerWords();
  std::string joinQualifiedName();
  void declareLocal(llvm::StringRef name, bool isType, size_t position);
  /// The innermost that is in scope, or null.
  const LocalName* findLocal(llvm::StringRef name) const;
  size_t here() const { return std::min<size_t>(position_, tokens_.size() - 1); }

  std::vector<Token> tokens_;
  Brackets brackets_;
  ptrdiff_t position_ = -1;
  size_t latestWord_ = 0;
  TokenKind previous_ = Parser::token::END;
  bool isInKernel_ = false;
  KnownNames& fileScope_;
  /// For each name, its declarations so far, innermost last.
  llvm::StringMap<llvm::SmallVector<LocalName, 1>> locals_;
};

}  // namespace brcc::syntax
