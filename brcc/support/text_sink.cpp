#include "support/text_sink.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Format.h>

namespace brcc {
namespace {

const char* spell(Severity severity) {
  switch (severity) {
  case Severity::Error: return "error";
  case Severity::Warning: return "warning";
  case Severity::Remark: return "remark";
  case Severity::Note: return "note";
  }
  llvm_unreachable("unknown severity");
}

llvm::raw_ostream::Colors colourOf(Severity severity) {
  switch (severity) {
  case Severity::Error: return llvm::raw_ostream::RED;
  case Severity::Warning: return llvm::raw_ostream::MAGENTA;
  case Severity::Remark: return llvm::raw_ostream::BLUE;
  case Severity::Note: return llvm::raw_ostream::CYAN;
  }
  llvm_unreachable("unknown severity");
}

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

void TextSink::receive(const Message& message) {
  const Location where = message.where;
  out_.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true);
  if (where.isValid()) {
    out_ << message.fileName << ':' << where.line << ':' << where.column << ": ";
  } else {
    out_ << "brcc: ";
  }
  out_.changeColor(colourOf(message.severity), /*Bold=*/true) << spell(message.severity);
  if (message.severity != Severity::Note) out_ << '[' << message.code << ']';
  out_.resetColor() << ": " << message.text << '\n';
  if (where.isValid()) quote(message.fileText, where);
}

void TextSink::quote(llvm::StringRef text, Location where) {
  for (uint32_t line = 1; line < where.line; ++line) text = text.split('\n').second;
  llvm::StringRef before = text.split('\n').first.rtrim('\r');
  llvm::StringRef line = before;
  if (line.empty()) return;

  before = before.take_front(where.column - 1);
  constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";
  if (line.consume_front(kByteOrderMark)) before.consume_front(kByteOrderMark);
  out_ << llvm::format_decimal(where.line, 5) << " | " << line << "\n      | ";
  for (const char byte : before) {
    if (!continuesCharacter(byte)) out_ << (byte == '\t' ? '\t' : ' ');
  }
  out_.changeColor(llvm::raw_ostream::GREEN, /*Bold=*/true) << '^';
  out_.resetColor() << '\n';
}

}  // namespace brcc
