#include "lsp/workspace.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace brcc::lsp {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string tidied(llvm::StringRef name) {
  llvm::SmallString<128> absolute = name;
  if (fs::make_absolute(absolute)) return name.str();
  path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

std::string pathFor(llvm::StringRef uri) {
  return pathOfUri(uri).value_or(tidied("unsaved-" + llvm::toHex(uri) + ".br"));
}

/// The format is clangd's: a flag to a line, with paths from the file's own folder.
void followFlags(llvm::StringRef text, llvm::StringRef folder, LanguageOptions& language) {
  llvm::SmallVector<llvm::StringRef> flags;
  llvm::SplitString(text, flags, "\r\n");
  for (llvm::StringRef& flag : flags) flag = flag.trim();
  language.followCompiler(flags);
  for (size_t index = 0; index < flags.size(); ++index) {
    llvm::StringRef flag = flags[index];
    if (flag.consume_front("-std=") && flag.contains("++")) language.standard = flag;
    if (!flag.consume_front("-I") && !flag.consume_front("-isystem")) continue;
    if (flag.empty() && index + 1 < flags.size()) flag = flags[++index];
    llvm::SmallString<128> directory = flag.ltrim();
    fs::make_absolute(folder, directory);
    language.includeDirectories.push_back(directory.str().str());
  }
}

}  // namespace

std::string identityOf(llvm::StringRef name) {
  llvm::SmallString<128> real;
  if (!fs::real_path(name, real)) return real.str().str();
  if (fs::real_path(path::parent_path(name), real)) return tidied(name);
  path::append(real, path::filename(name));
  return real.str().str();
}

Document& Workspace::open(llvm::StringRef uri, std::string text) {
  if (const Document* earlier = find(uri)) close(*earlier);
  const std::string name = pathFor(uri);
  return documents_[identityOf(name)] = {uri.str(), name, std::move(text), std::nullopt};
}

void Workspace::close(const Document& document) {
  documents_.erase(
      llvm::find_if(documents_, [&](auto& each) { return &each.second == &document; }));
}

Document* Workspace::find(llvm::StringRef uri) {
  // What a path leads to may have changed since it was opened.
  const std::string name = pathFor(uri);
  for (auto& [identity, document] : documents_) {
    if (document.path == name) return &document;
  }
  return nullptr;
}

const Document* Workspace::findFile(llvm::StringRef name) const {
  const auto found = documents_.find(identityOf(name));
  return found == documents_.end() ? nullptr : &found->second;
}

LanguageOptions Workspace::languageOf(const Document& document) const {
  LanguageOptions language = language_;
  for (llvm::StringRef folder = path::parent_path(document.path); !folder.empty();
       folder = path::parent_path(folder)) {
    if (const auto flags = llvm::MemoryBuffer::getFile(folder + "/compile_flags.txt")) {
      followFlags((*flags)->getBuffer(), folder, language);
      break;
    }
  }
  for (const auto& [identity, other] : documents_) {
    if (&other != &document) language.unsavedFiles.emplace_back(other.path, other.text);
  }
  return language;
}

Lines Workspace::linesOf(llvm::StringRef name, llvm::StringRef text) const {
  return Lines(text, findFile(name) ? Lines::Origin::Editor : Lines::Origin::Disk);
}

json::Value Workspace::locationOf(llvm::StringRef name, llvm::StringRef text, Span span) const {
  const Document* document = findFile(name);
  // An editor prefers the path that it knows, but `..` after a link leads elsewhere.
  const std::string plain = tidied(name);
  const std::string uri = document                      ? document->uri
                          : fs::equivalent(plain, name) ? uriOfPath(plain)
                                                        : uriOfPath(identityOf(name));
  return json::Object{{"uri", uri}, {"range", linesOf(name, text).rangeOf(span)}};
}

}  // namespace brcc::lsp
