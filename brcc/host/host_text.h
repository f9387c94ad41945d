// The user's text with edits laid over it. Rendering keeps every line where the user wrote it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/preprocessed_source.h"

namespace brcc {

class Diagnostics;

/// Replaces the bytes [begin, end) of a file. Insertions at one offset keep their order.
struct Edit {
  uint32_t begin = 0;
  uint32_t end = 0;
  std::string text;
  /// Whether the text needs lines of its own, as a directive does. Otherwise it has no newline.
  bool isBlock = false;

  static Edit before(const Token& token, std::string text) {
    return {token.begin, token.begin, std::move(text)};
  }
  static Edit after(const Token& token, std::string text) {
    return {token.end, token.end, std::move(text)};
  }
  static Edit replace(const Token& token, std::string text) {
    return {token.begin, token.end, std::move(text)};
  }
  static Edit block(uint32_t offset, std::string text) {
    return {offset, offset, std::move(text), true};
  }
};

/// A byte of one of the user's files.
struct Origin {
  uint32_t file = 0;
  uint32_t offset = 0;

  auto operator<=>(const Origin&) const = default;
};

struct RenderedText {
  /// From `begin` to the next segment, the text is a copy of `origin` or was generated there.
  struct Segment {
    size_t begin;
    Origin origin;
    bool isCopy;
  };

  std::string text;
  std::vector<Segment> segments;

  /// Nothing for the text that precedes the user's.
  std::optional<Origin> originOf(size_t offset) const;
  bool isGenerated(size_t offset) const;

private:
  const Segment* segmentAt(size_t offset) const;
};

class HostText {
public:
  HostText(const PreprocessedSource& source, const Diagnostics& diagnostics);

  /// The file will be inlined, and so will those that lead to it.
  void markAsBrook(uint32_t file);
  /// The file alone. Its parent must follow.
  void markAsInlined(uint32_t file) { isInlined_[file] = true; }
  bool isInlined(uint32_t file) const { return isInlined_[file]; }

  /// Has no effect on a file that is not inlined.
  void add(uint32_t file, Edit edit) { edits_[file].push_back(std::move(edit)); }

  /// Whether each line keeps its number.
  enum class Lines : uint8_t { Kept, Dropped };
  /// `prelude`, then the main file.
  RenderedText render(std::string prelude, Lines lines = Lines::Kept) const;

private:
  class Renderer;

  const PreprocessedSource& source_;
  const Diagnostics& diagnostics_;
  std::vector<std::vector<Edit>> edits_;
  std::vector<bool> isInlined_;
};

/// The directive that includes the file at an absolute path. A header's name has no escapes, so
/// for a path that neither kind of delimiter can hold this is an `#error`.
std::string includeOf(llvm::StringRef path);

/// For a text of one line.
std::string applyEdits(llvm::StringRef text, std::vector<Edit> edits);

}  // namespace brcc
