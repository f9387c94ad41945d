// Recognises the forms of C and C++ that kernels lack, so that the error can say what to write.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace brcc::syntax {

class TokenFeed;
struct Token;

struct ForeignForm {
  std::string name;
  std::string advice;
};

/// The form that starts at the current token, if any. No valid kernel has one.
std::optional<ForeignForm> foreignFormAt(const TokenFeed& feed);

/// Why the parser has stopped in a declaration at file scope, as words to follow "because it ".
std::string whyUnreadable(const TokenFeed& feed);

/// The names of a declaration that could not be parsed, as far as its punctuation shows.
std::vector<llvm::StringRef> guessDeclaredNames(llvm::ArrayRef<Token> tokens);

}  // namespace brcc::syntax
