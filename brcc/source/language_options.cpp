#include "source/language_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

namespace brcc {
namespace {

/// The flags that define macros, and that GCC and Clang both know.
constexpr llvm::StringLiteral kMacroFlags =
    "^-(O[0-3sgz]?|Ofast|f(no-)?(fast-math|finite-math-only)|march=.+|"
    "m(no-)?(sse[23]?|ssse3|sse4(\\.[12])?|avx2?|avx512(f|bw|cd|dq|vl)|fma|bmi2?|f16c|popcnt))$";

Definition parse(llvm::StringRef definition) {
  const llvm::StringRef line = definition.take_until([](char c) { return c == '\n' || c == '\r'; });
  const auto [head, value] = line.split('=');
  return {head, line.contains('=') ? value : "1"};
}

}  // namespace

void LanguageOptions::define(llvm::StringRef definition) {
  definitions.push_back(definition.str());
}

void LanguageOptions::undefine(llvm::StringRef name) {
  llvm::erase_if(definitions, [&](const std::string& each) { return parse(each).name() == name; });
  macroFlags.push_back("-U" + name.str());
}

void LanguageOptions::followCompiler(llvm::ArrayRef<llvm::StringRef> flags) {
  const llvm::Regex changesMacros(kMacroFlags);
  for (; !flags.empty(); flags = flags.drop_front()) {
    // CMake marks with this the options that it leaves to the shell.
    llvm::StringRef flag = flags.front();
    flag.consume_front("SHELL:");
    if (flag.starts_with("-D") || flag.starts_with("-U")) {
      llvm::StringRef value = flag.drop_front(2).ltrim();
      if (value.empty() && flags.size() > 1) value = (flags = flags.drop_front()).front();
      flag[1] == 'D' ? define(value) : undefine(value);
    } else if (flag.split('=').first == "-fopenmp") {
      // GCC's version. Clang itself is kept from parsing OpenMP, whose header it may lack.
      macroFlags.emplace_back("-D_OPENMP=201511");
    } else if (changesMacros.match(flag)) {
      macroFlags.push_back(flag.str());
    }
  }
}

std::vector<Definition> lastDefinitions(const LanguageOptions& options) {
  std::vector<Definition> last;
  llvm::StringSet<> seen;
  for (const Definition definition : llvm::map_range(llvm::reverse(options.definitions), parse)) {
    if (seen.insert(definition.name()).second) last.push_back(definition);
  }
  return last;
}

}  // namespace brcc
