// A Brook file and the user's headers, both as written and after preprocessing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "source/token.h"

namespace brcc {

struct Directive {
  /// From the `#` to the end of the line.
  std::vector<Token> tokens;

  llvm::StringRef name() const { return tokens.size() > 1 ? llvm::StringRef(tokens[1].text) : ""; }
  uint32_t begin() const { return tokens.front().begin; }
  uint32_t end() const { return tokens.back().end; }
};

/// An `#include` that the preprocessor obeyed.
struct Include {
  /// The offset of the `#`.
  uint32_t begin = 0;
  std::string name;
  bool isAngled = false;
  /// The absolute path, or nothing if the file was not found.
  std::string path;
  /// Whether the file was found in the folder of the one that includes it.
  bool isBesideIncluder = false;
  /// Set for a user's file that was read. A guarded file is read only once.
  std::optional<uint32_t> file;
  /// How many of PreprocessedSource::tokens precede it.
  size_t tokensBefore = 0;
  Location location;
};

/// One inclusion of a file of the user's.
struct SourceFile {
  std::string path;
  std::string text;
  /// The file that included it, and where. The main file has none.
  std::optional<uint32_t> parent;
  uint32_t includedAt = 0;
  /// Whether it is one of Brook's headers that are both kernels and C++, and so need no rewriting.
  bool isBilingual = false;
  /// As written, in every arm, without the directives. The last is an End token.
  std::vector<Token> tokens;
  std::vector<Directive> directives;
  std::vector<Include> includes;
  /// The ascending stretches [first, second) that were skipped, with the directives at both ends.
  std::vector<std::pair<uint32_t, uint32_t>> skipped;
  /// Each macro that was expanded, after the offset of the outermost invocation around it.
  std::set<std::pair<uint32_t, std::string>> macroUses;

  /// Follows line markers.
  Location locate(uint32_t offset) const;
  const Directive& directiveAt(uint32_t begin) const;
  const Include& includeAt(uint32_t begin) const;
};

struct PreprocessedSource {
  static constexpr uint32_t kMainFile = 0;

  /// A file comes after the one that includes it.
  std::vector<SourceFile> files;
  /// The paths of the other files that were read.
  std::vector<std::string> systemHeaders;
  /// After macro expansion, without those of system headers.
  std::vector<Token> tokens;
  /// The compiler's own integer macros that the user's text has expanded, with their values.
  std::map<std::string, std::string> compilerMacros;
  /// Those of `half` to `half4` that another library's header declares as types.
  std::set<std::string> foreignHalfTypes;
  /// Whether NDEBUG is defined at the end.
  bool dropsAssertions = false;
};

/// Whether the name ends in `.br`, `.brh`, `.bri` or `.brhi`, in either case.
bool hasBrookExtension(llvm::StringRef path);

}  // namespace brcc
