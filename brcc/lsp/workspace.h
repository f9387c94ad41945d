// The buffers that the editor has open. They hide the files on the disk.
#pragma once

#include <map>
#include <set>
#include <string>

#include "lsp/text.h"
#include "source/language_options.h"

namespace brcc::lsp {

struct Document {
  std::string uri;
  /// Absolute. A buffer without a file has a made-up one, in the current folder.
  std::string path;
  std::string text;
  std::optional<int64_t> version;
  /// The identities of the files that its last check read, once it has had one.
  std::optional<std::set<std::string>> reads = std::nullopt;
};

/// The same for all the paths of one file, which need not exist.
std::string identityOf(llvm::StringRef path);

class Workspace {
public:
  explicit Workspace(LanguageOptions language) : language_(std::move(language)) {}

  Document& open(llvm::StringRef uri, std::string text);
  void close(const Document& document);
  /// Each gives null if it is not open.
  Document* find(llvm::StringRef uri);
  const Document* findFile(llvm::StringRef path) const;
  /// By their identities.
  const std::map<std::string, Document>& documents() const { return documents_; }

  /// The server's own flags, those of the nearest `compile_flags.txt`, and the other buffers.
  LanguageOptions languageOf(const Document& document) const;

  Lines linesOf(llvm::StringRef path, llvm::StringRef text) const;
  /// The protocol's Location.
  json::Value locationOf(llvm::StringRef path, llvm::StringRef text, Span span) const;

private:
  LanguageOptions language_;
  std::map<std::string, Document> documents_;
};

}  // namespace brcc::lsp
