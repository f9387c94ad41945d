#include "host/host_text.h"

#include <llvm/ADT/StringSet.h>

#include "support/diagnostics.h"

namespace brcc {
namespace {

void sortEdits(std::vector<Edit>& edits) {
  llvm::stable_sort(edits, [](const Edit& a, const Edit& b) {
    return std::tie(a.begin, a.end) < std::tie(b.begin, b.end);
  });
}

bool isPragmaOnce(const Directive& directive) {
  return directive.name() == "pragma" && directive.tokens.back().is("once");
}

}  // namespace

const RenderedText::Segment* RenderedText::segmentAt(size_t offset) const {
  const auto next = llvm::partition_point(
      segments, [&](const Segment& segment) { return segment.begin <= offset; });
  return next == segments.begin() ? nullptr : &*std::prev(next);
}

std::optional<Origin> RenderedText::originOf(size_t offset) const {
  const Segment* segment = segmentAt(offset);
  if (!segment) return std::nullopt;
  Origin origin = segment->origin;
  if (segment->isCopy) origin.offset += offset - segment->begin;
  return origin;
}

bool RenderedText::isGenerated(size_t offset) const {
  const Segment* segment = segmentAt(offset);
  return !segment || !segment->isCopy;
}

class HostText::Renderer {
public:
  Renderer(const HostText& host, Lines lines, RenderedText& out)
      : host_(host), lines_(lines), out_(out) {
    for (const SourceFile& file : host.source_.files) {
      for (const Include& include : file.includes) {
        if (include.file && host.isInlined(*include.file)) inlinedPaths_.insert(include.path);
      }
    }
  }

  void render(uint32_t index) {
    const SourceFile& file = host_.source_.files[index];
    const llvm::StringRef text = file.text;
    uint32_t cursor = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    markLine({index, cursor});
    for (const Edit& edit : editsOf(index)) {
      if (edit.begin < cursor) continue;
      append({index, cursor}, text.slice(cursor, edit.begin), /*isCopy=*/true);
      if (edit.isBlock) {
        renderBlock(index, edit);
      } else {
        append({index, edit.begin}, edit.text + lineBreaksOf(text.slice(edit.begin, edit.end)));
      }
      cursor = edit.end;
    }
    append({index, cursor}, text.substr(cursor), /*isCopy=*/true);
    // The second newline survives a backslash at the very end.
    append({index, static_cast<uint32_t>(text.size())}, "\n\n");
  }

private:
  std::vector<Edit> editsOf(uint32_t index) const {
    const SourceFile& file = host_.source_.files[index];
    const bool isMain = index == PreprocessedSource::kMainFile;
    std::vector<Edit> edits = host_.edits_[index];
    for (const Include& include : file.includes) {
      const uint32_t end = file.directiveAt(include.begin).end();
      if (inlinedPaths_.contains(include.path)) {
        edits.push_back({include.begin, end, "", /*isBlock=*/true});
      } else if (include.isBesideIncluder && !isMain) {
        edits.push_back({include.begin, end, includeOf(include.path), /*isBlock=*/true});
      }
    }
    // The C++ compiler ignores the `#line` after a block if it skips that arm.
    const bool hasBlocks = llvm::any_of(edits, [](const Edit& edit) { return edit.isBlock; });
    for (const Directive& directive : file.directives) {
      if (hasBlocks && (directive.name().starts_with("el") || directive.name() == "endif")) {
        edits.push_back(Edit::block(directive.end(), ""));
      }
      if (!isMain && isPragmaOnce(directive)) {
        edits.push_back({directive.begin(), directive.end(), ""});
      }
    }
    sortEdits(edits);
    return edits;
  }

  void renderBlock(uint32_t index, const Edit& edit) {
    if (!edit.text.empty()) {
      markLine({index, edit.begin});
      append({index, edit.begin}, edit.text);
    } else if (edit.begin != edit.end) {
      const auto included = host_.source_.files[index].includeAt(edit.begin).file;
      if (included) render(*included);
    }
    markLine({index, edit.end});
  }

  /// A continued line stays continued, since it may be part of a macro.
  std::string lineBreaksOf(llvm::StringRef removed) const {
    std::string breaks;
    while (removed.contains('\n')) {
      const auto [line, rest] = removed.split('\n');
      const bool isContinued = line.rtrim('\r').ends_with("\\");
      if (lines_ == Lines::Dropped && !isContinued) return "\n";
      breaks += isContinued ? "\\\n" : "\n";
      removed = rest;
    }
    return breaks;
  }

  void markLine(Origin origin) {
    if (lines_ == Lines::Dropped) return append(origin, "\n\n");
    const Location where = host_.source_.files[origin.file].locate(origin.offset);
    // `cpp` starts its output at line 0, which `#line` cannot name.
    append(origin, llvm::formatv("\n#line {0} {1}\n", std::max(where.line, 1U),
                                 quote(host_.diagnostics_.fileName(where.file)))
                       .str());
  }

  void append(Origin origin, llvm::StringRef text, bool isCopy = false) {
    if (text.empty()) return;
    out_.segments.push_back({out_.text.size(), origin, isCopy});
    out_.text += text;
  }

  const HostText& host_;
  Lines lines_;
  RenderedText& out_;
  llvm::StringSet<> inlinedPaths_;
};

HostText::HostText(const PreprocessedSource& source, const Diagnostics& diagnostics)
    : source_(source),
      diagnostics_(diagnostics),
      edits_(source.files.size()),
      isInlined_(source.files.size()) {
  isInlined_[PreprocessedSource::kMainFile] = true;
}

void HostText::markAsBrook(uint32_t file) {
  for (std::optional<uint32_t> next = file; next; next = source_.files[*next].parent) {
    isInlined_[*next] = true;
  }
}

RenderedText HostText::render(std::string prelude, Lines lines) const {
  RenderedText rendered;
  rendered.text = std::move(prelude);
  Renderer(*this, lines, rendered).render(PreprocessedSource::kMainFile);
  return rendered;
}

std::string includeOf(llvm::StringRef path) {
  const auto lacks = [&](llvm::StringRef bytes) {
    return path.find_first_of(bytes) == llvm::StringRef::npos;
  };
  if (lacks("\"\r\n")) return ("#include \"" + path + "\"").str();
  if (lacks(">\r\n")) return ("#include <" + path + ">").str();
  return "#error " + quote("C++ cannot include a file with this path; rename it: " + path.str());
}

std::string applyEdits(llvm::StringRef text, std::vector<Edit> edits) {
  sortEdits(edits);
  std::string result;
  uint32_t cursor = 0;
  for (const Edit& edit : edits) {
    if (edit.begin < cursor) continue;
    result += text.slice(cursor, edit.begin);
    result += edit.text;
    cursor = edit.end;
  }
  return result + text.substr(cursor).str();
}

}  // namespace brcc
