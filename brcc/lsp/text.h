// Places as the protocol names them: URIs, lines from 0, and columns in UTF-16 code units.
#pragma once

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>
#include <vector>

#include "support/location.h"

namespace brcc::lsp {

namespace json = llvm::json;

struct Position {
  int64_t line = 0;
  int64_t character = 0;
};

bool fromJSON(const json::Value& value, Position& position, json::Path path);

/// The bytes [begin, end).
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

/// Converts between the offsets of a text, which it does not own, and positions. Whatever lies
/// beyond the end of a line or of the text stands for that end.
class Lines {
public:
  /// An editor drops the byte order mark of a file that it loads, but counts one that it has sent.
  enum class Origin : uint8_t { Editor, Disk };

  explicit Lines(llvm::StringRef text, Origin origin = Origin::Editor);

  size_t offsetOf(Position position) const;
  size_t offsetOf(Location location) const;
  json::Value rangeOf(Span span) const;

private:
  Span line(size_t index) const;
  json::Value positionOf(size_t offset) const;

  llvm::StringRef text_;
  std::vector<size_t> starts_{0};
  size_t hiddenBytes_ = 0;
};

/// Any byte outside ASCII counts as a letter.
bool isWordByte(char byte);

/// JSON holds only UTF-8, and an old file may have another encoding.
std::string asUtf8(llvm::StringRef text);

/// Nothing unless the scheme is `file`.
std::optional<std::string> pathOfUri(llvm::StringRef uri);
std::string uriOfPath(llvm::StringRef path);

}  // namespace brcc::lsp
