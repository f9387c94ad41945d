#include "lsp/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace brcc::lsp {
namespace {

constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// Takes a character off a text, and gives its UTF-16 code units. A stray byte is one character.
int takeCharacter(llvm::StringRef& text) {
  const bool isSound = llvm::isLegalUTF8Sequence(text.bytes_begin(), text.bytes_end());
  const unsigned bytes = isSound ? llvm::getNumBytesForUTF8(text.front()) : 1;
  text = text.drop_front(bytes);
  return bytes == 4 ? 2 : 1;
}

}  // namespace

bool fromJSON(const json::Value& value, Position& position, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("line", position.line) &&
         object.map("character", position.character) && position.line >= 0 &&
         position.character >= 0;
}

Lines::Lines(llvm::StringRef text, Origin origin) : text_(text) {
  if (origin == Origin::Disk && text.starts_with(kByteOrderMark))
    hiddenBytes_ = kByteOrderMark.size();
  for (size_t next = 1; next <= text.size(); ++next) {
    const char byte = text[next - 1];
    if (byte == '\n' || (byte == '\r' && !text.substr(next).starts_with("\n")))
      starts_.push_back(next);
  }
}

Span Lines::line(size_t index) const {
  if (index >= starts_.size()) return {text_.size(), text_.size()};
  return {starts_[index], std::min(text_.find_first_of("\r\n", starts_[index]), text_.size())};
}

size_t Lines::offsetOf(Position position) const {
  const Span span = line(position.line);
  llvm::StringRef rest = text_.slice(std::max(span.begin, hiddenBytes_), span.end);
  while (position.character > 0 && !rest.empty()) position.character -= takeCharacter(rest);
  return span.end - rest.size();
}

size_t Lines::offsetOf(Location location) const {
  const Span span = line(location.line - 1);
  return std::min(span.begin + location.column - 1, span.end);
}

json::Value Lines::positionOf(size_t offset) const {
  const int64_t line = llvm::upper_bound(starts_, offset) - starts_.begin() - 1;
  llvm::StringRef before = text_.slice(std::max(starts_[line], hiddenBytes_), offset);
  int64_t character = 0;
  while (!before.empty()) character += takeCharacter(before);
  return json::Object{{"line", line}, {"character", character}};
}

json::Value Lines::rangeOf(Span span) const {
  return json::Object{{"start", positionOf(span.begin)}, {"end", positionOf(span.end)}};
}

bool isWordByte(char byte) { return llvm::isAlnum(byte) || byte == '_' || !llvm::isASCII(byte); }

std::string asUtf8(llvm::StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

std::optional<std::string> pathOfUri(llvm::StringRef uri) {
  if (!uri.consume_front_insensitive("file:")) return std::nullopt;
  if (uri.consume_front("//")) uri = uri.substr(uri.find('/'));
  if (!uri.starts_with("/")) return std::nullopt;
  std::string path;
  for (; !uri.empty(); uri = uri.drop_front()) {
    uint8_t byte = uri.front();
    if (byte == '%' && uri.size() > 2 && llvm::tryGetHexFromNibbles(uri[1], uri[2], byte))
      uri = uri.drop_front(2);
    path += static_cast<char>(byte);
  }
  return path;
}

std::string uriOfPath(llvm::StringRef path) {
  std::string uri = "file://";
  for (const char byte : path) {
    const bool isPlain = llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte);
    uri += isPlain ? std::string(1, byte) : "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return uri;
}

}  // namespace brcc::lsp
