#include "codegen/snippets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "codegen/dialect.h"
#include "support/diagnostics.h"

namespace brcc::codegen {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kSources =
#include "codegen/library_sources.inc"
    ;

llvm::StringMap<std::string> readSnippets() {
  llvm::StringMap<std::string> snippets;
  std::string* open = nullptr;
  for (StringRef line : llvm::split(kSources, '\n')) {
    if (line.consume_front("//! ")) {
      const auto [entry, isNew] = snippets.try_emplace(line);
      if (!isNew) internalError("two snippets are called '" + line + "'");
      open = &entry->second;
    } else if (open && !line.empty() && !line.ltrim().starts_with("//")) {
      open->append(open->empty() ? "" : "\n").append(line);
    }
  }
  return snippets;
}

StringRef sourceOf(StringRef name) {
  static const llvm::StringMap<std::string> kSnippets = readSnippets();
  const auto found = kSnippets.find(name);
  if (found == kSnippets.end()) internalError("no snippet is called '" + name + "'");
  return found->second;
}

/// Takes the name of a blank from the text that follows its `$`.
StringRef takeBlank(StringRef& rest) {
  const bool isBraced = rest.consume_front("{");
  const StringRef blank = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  rest = rest.drop_front(blank.size() + (isBraced ? 1 : 0));
  return blank;
}

void appendIndented(std::string& text, StringRef lines, size_t indentation) {
  for (const char each : lines) {
    text += each;
    if (each == '\n') text.append(indentation, ' ');
  }
}

}  // namespace

Snippet::Snippet(StringRef name, ir::Type type) : name_(name) {
  with("vector", typeName(type)).with("scalar", typeName(type.scalar)).with("lanes", type.lanes);
  with("unsigned", typeName({ir::unsignedOf(type.scalar), type.lanes}));
}

Snippet& Snippet::with(StringRef blank, StringRef text) {
  fillings_.emplace_back(blank, text.str());
  return *this;
}

Snippet& Snippet::with(StringRef blank, uint64_t number) {
  return with(blank, std::to_string(number));
}

StringRef Snippet::filling(StringRef blank) const {
  for (const auto& [name, text] : fillings_) {
    if (name == blank) return text;
  }
  internalError("nothing fills '$" + blank + "' in the snippet '" + name_ + "'");
}

std::string Snippet::text() const {
  std::string text;
  for (StringRef rest : llvm::split(sourceOf(name_), '\n')) {
    if (!text.empty()) text += '\n';
    const size_t indentation = rest.find_first_not_of(' ');
    for (size_t dollar = rest.find('$'); dollar != StringRef::npos; dollar = rest.find('$')) {
      text += rest.take_front(dollar);
      rest = rest.drop_front(dollar + 1);
      appendIndented(text, filling(takeBlank(rest)), indentation);
    }
    text += rest;
  }
  return text;
}

}  // namespace brcc::codegen
