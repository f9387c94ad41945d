// Hands tokens to the parser, and settles what the grammar cannot: which words name types or
// templates, and where `kernel`, `out`, `iter` and the like are keywords. A type of several words,
// a qualified name, `operator*` and `this->x` each become one token.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "syntax/brackets.h"
#include "syntax/lexer.h"

namespace brcc::syntax {

/// The full names that change how later text parses.
struct KnownNames {
  const Namespaces& namespaces;
  llvm::StringSet<> builtinTypes = {};
  llvm::StringSet<> types = {};
  llvm::StringSet<> templates = {};
};

class TokenFeed {
public:
  TokenFeed(const SourceDeclaration& source, KnownNames& fileScope)
      : tokens_(lex(source.excerpt)),
        brackets_(tokens_),
        isInKernel_(source.kind == SourceDeclaration::Kind::Constructor),
        fileScope_(fileScope),
        viewpoint_(source.viewpoint) {}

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

  /// Obeys a `using` in a kernel.
  std::optional<Import> import(llvm::StringRef name, bool takesAll);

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
  std::string joinOperatorName();
  bool isAmong(const llvm::StringSet<>& known, llvm::StringRef name) const;
  void declareLocal(llvm::StringRef name, bool isType, size_t position);
  /// The innermost that is in scope, or null.
  const LocalName* findLocal(llvm::StringRef name) const;
  size_t here() const { return std::min<size_t>(position_, tokens_.size() - 1); }

  std::vector<Token> tokens_;
  Brackets brackets_;
  ptrdiff_t position_ = -1;
  size_t latestWord_ = 0;
  TokenKind previous_ = Parser::token::END;
  /// Where the tag of a struct stands if an `alignas` comes before it.
  size_t afterAlignment_ = SIZE_MAX;
  bool isInKernel_;
  KnownNames& fileScope_;
  Viewpoint viewpoint_;
  /// For each name, its declarations so far, innermost last.
  llvm::StringMap<llvm::SmallVector<LocalName, 1>> locals_;
};

}  // namespace brcc::syntax
