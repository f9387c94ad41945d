#include "ir/scanner.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace brcc::ir {
namespace {

bool isInWord(char each) { return llvm::isAlnum(each) || each == '_' || each == '#'; }
bool isInDottedWord(char each) { return isInWord(each) || llvm::StringRef(".+-").contains(each); }

}  // namespace

bool Scanner::seesDigit() const { return !isAtEnd() && llvm::isDigit(rest_.front()); }
bool Scanner::seesWord(llvm::StringRef word) const { return rest_.take_while(isInWord) == word; }

bool Scanner::accept(char mark) { return sees(mark) && !take(1, "a mark").empty(); }

bool Scanner::acceptWord(llvm::StringRef word) {
  return seesWord(word) && !take(word.size(), "a word").empty();
}

void Scanner::expect(char mark) {
  if (!accept(mark)) take(0, std::string{'\'', mark, '\''}.c_str());
}

llvm::StringRef Scanner::word() { return take(rest_.take_while(isInWord).size(), "a name"); }

llvm::StringRef Scanner::dottedWord() {
  return take(rest_.take_while(isInDottedWord).size(), "an operation or a value");
}

uint64_t Scanner::count(uint64_t most) {
  uint64_t number = 0;
  const llvm::StringRef digits = take(rest_.take_while(llvm::isDigit).size(), "a number");
  if (!digits.getAsInteger(10, number) && number <= most) return number;
  fail("expected a number up to " + llvm::Twine(most));
  return 0;
}

void Scanner::skipEmptyLines() {
  while (rest_.consume_front("\n")) {
    ++line_;
    lineStart_ = rest_.data();
    skipBlanks();
  }
}

void Scanner::endLine() {
  if (!isAtEndOfLine()) take(0, "the end of the line");
  skipEmptyLines();
}

Location Scanner::location() const {
  return {.line = line_, .column = static_cast<uint32_t>(rest_.data() - lineStart_ + 1)};
}

void Scanner::fail(const llvm::Twine& message) {
  if (error_.empty())
    error_ = llvm::formatv("{0}:{1}: {2}", last_.line, last_.column, message.str());
  rest_ = rest_.take_front(0);
}

llvm::StringRef Scanner::take(size_t length, const char* what) {
  last_ = location();
  if (length == 0) fail(llvm::Twine("expected ") + what);
  const llvm::StringRef taken = rest_.take_front(length);
  rest_ = rest_.drop_front(length);
  skipBlanks();
  return taken;
}

void Scanner::skipBlanks() {
  rest_ = rest_.ltrim(" \t\r");
  if (rest_.starts_with("//")) rest_ = rest_.drop_until([](char each) { return each == '\n'; });
}

}  // namespace brcc::ir
