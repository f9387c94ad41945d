#include "source/late_directives.h"

#include <llvm/ADT/StringSet.h>

#include <map>

namespace brcc {
namespace {

/// The includes whose text is missing from the tokens, by the number of tokens before them.
std::multimap<size_t, const Include*> unreadIncludes(const PreprocessedSource& source) {
  llvm::StringSet<> read;
  for (const SourceFile& file : source.files) {
    for (const Include& include : file.includes) {
      if (include.file && !source.files[*include.file].isBilingual) read.insert(include.path);
    }
  }
  std::multimap<size_t, const Include*> unread;
  for (const SourceFile& file : source.files) {
    if (file.isBilingual) continue;
    for (const Include& include : file.includes) {
      if (!read.contains(include.path)) unread.emplace(include.tokensBefore, &include);
    }
  }
  return unread;
}

}  // namespace

bool hasLateDirectives(const PreprocessedSource& source) {
  return llvm::any_of(source.tokens, [&](const Token& token) {
    return token.is("#") && source.files[token.file].text[token.begin] != '#';
  });
}

std::string printPreprocessed(const PreprocessedSource& source, const Diagnostics& diagnostics) {
  const auto includes = unreadIncludes(source);
  auto include = includes.begin();
  std::string text;
  llvm::raw_string_ostream out(text);
  Location line;
  for (size_t index = 0; index <= source.tokens.size(); ++index) {
    for (; include != includes.end() && include->first == index; ++include) {
      const bool isAngled = include->second->isAngled;
      out << "\n#include " << (isAngled ? '<' : '"') << include->second->name
          << (isAngled ? '>' : '"');
      line = {};
    }
    if (index == source.tokens.size()) break;

    const Token& token = source.tokens[index];
    if (source.files[token.file].isBilingual) continue;
    const Location& at = token.location;
    if (!line.isValid() || at.file != line.file || at.line != line.line) {
      out << "\n#line " << at.line << ' ' << quote(diagnostics.fileName(at.file)) << '\n';
      out.indent(at.column - 1);
      line = at;
    } else if (token.hasSpaceBefore) {
      out << ' ';
    }
    out << token.text;
  }
  out << '\n';
  return text;
}

}  // namespace brcc
