// Cuts the text of the IR into words, numbers and marks, as the parser asks for them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

#include <string>

#include "support/location.h"

namespace brcc::ir {

/// After the first error the text seems to have ended, so a parser's loops need no other test.
class Scanner {
public:
  explicit Scanner(llvm::StringRef text) : rest_(text), lineStart_(text.data()) { skipBlanks(); }

  bool isAtEnd() const { return rest_.empty(); }
  bool isAtEndOfLine() const { return isAtEnd() || sees('\n'); }
  bool sees(char mark) const { return rest_.starts_with(mark); }
  bool seesDigit() const;
  bool seesWord(llvm::StringRef word) const;

  bool accept(char mark);
  bool acceptWord(llvm::StringRef word);
  void expect(char mark);
  /// Letters, digits, `_` and `#`.
  llvm::StringRef word();
  /// The same with dots and signs, such as "load.lanes" or "-1.5e+10".
  llvm::StringRef dottedWord();
  uint64_t count(uint64_t most = UINT32_MAX);
  void skipEmptyLines();
  void endLine();

  Location location() const;
  /// The message is about the last thing that was read.
  void fail(const llvm::Twine& message);
  /// Empty if there is none.
  const std::string& error() const { return error_; }

private:
  llvm::StringRef take(size_t length, const char* what);
  void skipBlanks();

  llvm::StringRef rest_;
  const char* lineStart_;
  uint32_t line_ = 1;
  Location last_;
  std::string error_;
};

}  // namespace brcc::ir
