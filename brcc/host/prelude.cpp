#include "host/prelude.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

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

bool usesOldHostNames(const Outline& outline) {
  const llvm::StringSet<>& words = outline.hostWords;
  return words.contains("brmalloc") || words.contains("brfree") || words.contains("BRTALIGNED") ||
         (words.contains("int64") && words.contains("brook") &&
          !outline.typeNames.contains("int64"));
}

bool asksForRanks(const PreprocessedSource& source) {
  const TokenView tokens(source.tokens);
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index].isOneOf({"rank", "rankCount"}) && tokens[index + 1].is("(") &&
        tokens[index + 2].is(")"))
      return true;
  }
  return false;
}

bool namesFixedType(const PreprocessedSource& source) {
  const TokenView tokens(source.tokens);
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!tokens[index].is("fixed")) continue;
    const Token& before = tokens[index - 1];
    const bool isQualified =
        before.is("::") && tokens[index - 2].isWord() && !isCppKeyword(tokens[index - 2].text);
    const bool isDeclared = isFundamentalTypeWord(before.text);
    const Token& after = tokens[index + 1];
    if (!isQualified && !isDeclared && !before.isOneOf({"<<", ">>", ".", "->"}) &&
        (after.isWord() || after.isOneOf({"*", "&", ">", ">>", ",", "(", ")", "<"})))
      return true;
  }
  return false;
}

}  // namespace

std::string printOptionalTypes(const PreprocessedSource& source, const Outline& outline) {
  std::string text = namesFixedType(source) ? "#include <brook/fixed.h>\n" : "";
  const std::vector<std::string>& halves = outline.kernelSource.halfTypes;
  if (!halves.empty()) text += "#include <brook/binary16.h>\n";
  for (const std::string& name : halves) text += "using ::brook::binary16::" + name + ";\n";
  return text;
}

std::string printPrelude(const PreprocessedSource& source, const Outline& outline) {
  const std::vector<llvm::StringRef> hidden = namesToHide(outline.kernelSource);
  std::string text;
  for (const llvm::StringRef name : hidden) {
    text += llvm::formatv("#define {0} brook_hidden_{0}\n", name);
  }
  text += kImplicitIncludes;
  text += reliedOnIncludes(source, outline.hostWords);
  text += "#include <brook/generated.h>\n";
  text += printOptionalTypes(source, outline);
  if (asksForRanks(source)) text += "#include <brook/ranks.h>\n";
  if (usesOldHostNames(outline)) text += "#include <brook/compat/host_names.h>\n";
  for (const llvm::StringRef name : hidden) text += llvm::formatv("#undef {0}\n", name);

  if (!hidden.empty()) {
    text +=
        "#ifndef __clang__\n#pragma GCC diagnostic ignored "
        "\"-Wbuiltin-declaration-mismatch\"\n#endif\n";
  }
  return text;
}

std::string printDefinitions(const LanguageOptions& options) {
  std::string text;
  for (const Definition& definition : lastDefinitions(options)) {
    // The empty line survives a backslash at the end of the value.
    text += llvm::formatv("#ifndef {0}\n#define {1} {2}\n\n#endif\n", definition.name(),
                          definition.head, definition.value);
  }
  return text;
}

}  // namespace brcc
