// Tokens of C++ and Brook, in a form that needs none of Clang's headers.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "support/location.h"

namespace brcc {

struct Token {
  /// Keywords are words too: which words are special depends on the place.
  enum class Kind : uint8_t { Word, Number, Literal, Punctuation, End };

  Kind kind = Kind::End;
  bool hasSpaceBefore = false;
  /// Whether it lies in an arm of an `#if` that the preprocessor skipped.
  bool isSkipped = false;
  std::string text;
  /// The bytes [begin, end) of PreprocessedSource::files[file] that it stands for. All the tokens
  /// from a macro stand for the whole invocation.
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  Location location;

  bool isWord() const { return kind == Kind::Word; }
  bool isEnd() const { return kind == Kind::End; }
  bool is(llvm::StringRef spelling) const { return text == spelling; }
  bool isOneOf(std::initializer_list<llvm::StringRef> spellings) const {
    return llvm::is_contained(spellings, llvm::StringRef(text));
  }
  bool opensBracket() const { return isOneOf({"(", "[", "{"}); }
  bool closesBracket() const { return isOneOf({")", "]", "}"}); }
};

/// Tokens to match patterns in. Reading outside them, at -1 too, gives an End token.
class TokenView {
public:
  explicit TokenView(llvm::ArrayRef<Token> tokens);

  const Token& operator[](size_t index) const {
    return index < tokens_.size() ? tokens_[index] : end_;
  }
  size_t size() const { return tokens_.size(); }

  /// The index after this token, or after the whole bracket if it opens one.
  size_t next(size_t index) const { return index < size() ? next_[index] : size(); }
  /// The index after the `>` that matches the `<` at `index`.
  std::optional<size_t> afterAngles(size_t index) const;
  /// The tokens [first, last) on one line.
  std::string spell(size_t first, size_t last) const;

private:
  llvm::ArrayRef<Token> tokens_;
  std::vector<size_t> next_;
  Token end_;
};

/// `int`, `unsigned`, `void` and the other words that C combines into a type.
bool isFundamentalTypeWord(llvm::StringRef word);
/// `float4`, `uint`, `fixed` and the other types that Brook adds.
bool isBrookTypeWord(llvm::StringRef word);
bool isCppKeyword(llvm::StringRef word);

/// `text` as a C string literal.
std::string quote(llvm::StringRef text);

}  // namespace brcc
