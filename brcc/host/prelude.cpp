#include "host/prelude.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "host/dialect.h"

namespace brcc {
namespace {

/// The global names, beyond C89's, that the prelude's headers would take from the program.
constexpr llvm::StringLiteral kLibraryExtras[] = {
    "index", "rindex", "time", "random", "gamma", "y0", "y1", "yn", "j0", "j1", "jn", "lerp"};

std::vector<llvm::StringRef> namesToHide(const KernelSource& source) {
  std::vector<llvm::StringRef> names;
  for (const llvm::StringRef name : kLibraryExtras) {
    const auto found = source.hostNames.find(name);
    // A function can overload the library's, except one that a using-declaration brings in.
    if (found != source.hostNames.end() && (!found->second.isFunction || name == "lerp")) {
      names.push_back(name);
    }
  }
  return names;
}

bool includes(const PreprocessedSource& source, llvm::StringRef header) {
  return llvm::any_of(source.files, [&](const SourceFile& file) {
    return llvm::any_of(file.includes, [&](const Include& other) { return other.name == header; });
  });
}

/// BrookGPU's generated files included these for every program. They are slow to parse, so ours do
/// only for a program that seems to rely on it.
std::string reliedOnIncludes(const PreprocessedSource& source, const llvm::StringSet<>& words) {
  std::string text;
  const auto provide = [&](llvm::StringRef header, std::initializer_list<llvm::StringRef> names) {
    const auto isUsed = [&](llvm::StringRef name) { return words.contains(name); };
    if (isUsed("std") && llvm::any_of(names, isUsed) && !includes(source, header)) {
      text += llvm::formatv("#include <{0}>\n", header);
    }
  };
  provide("iostream", {"cin", "cout", "cerr"});
  provide("string", {"string"});
  provide("vector", {"vector"});
  return text;
}

}  // namespace

std::string printPrelude(const PreprocessedSource& source, const Outline& outline,
                         const llvm::StringSet<>& taggedKernels) {
  const std::vector<llvm::StringRef> hidden = namesToHide(outline.kernelSource);
  std::string text;
  for (const llvm::StringRef name : hidden) {
    text += llvm::formatv("#define {0} brook_hidden_{0}\n", name);
  }
  text += kImplicitIncludes;
  text += reliedOnIncludes(source, outline.hostWords);
  text += "#include <brook/generated.h>\n";
  for (const llvm::StringRef name : hidden) text += llvm::formatv("#undef {0}\n", name);

  if (!hidden.empty()) {
    text +=
        "#ifndef __clang__\n#pragma GCC diagnostic ignored "
        "\"-Wbuiltin-declaration-mismatch\"\n#endif\n";
  }

  std::vector<llvm::StringRef> tags(taggedKernels.keys().begin(), taggedKernels.keys().end());
  llvm::sort(tags);
  for (const llvm::StringRef tag : tags) {
    text += llvm::formatv("namespace {0} {{ struct {1}; }\n", kKernelTagNamespace, tag);
  }
  return text;
}

std::string printDefinitions(const LanguageOptions& options) {
  std::string text;
  llvm::StringSet<> seen;
  // The last definition of a name wins.
  for (const llvm::StringRef definition : llvm::reverse(options.definitions)) {
    const llvm::StringRef line =
        definition.take_until([](char c) { return c == '\n' || c == '\r'; });
    const auto [head, value] = line.split('=');
    const llvm::StringRef name = head.split('(').first;
    if (!seen.insert(name).second) continue;
    // The empty line survives a backslash at the end of the value.
    text += llvm::formatv("#ifndef {0}\n#define {1} {2}\n\n#endif\n", name, head,
                          line.contains('=') ? value : "1");
  }
  return text;
}

}  // namespace brcc
