// What brcc must know to see a file as the C++ compiler will.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace brcc {

struct LanguageOptions {
  /// As `-D` and `-U` do. The later of the two wins.
  void define(llvm::StringRef definition);
  void undefine(llvm::StringRef name);

  /// Takes those of the C++ compiler's flags that change its macros, and ignores the rest.
  void followCompiler(llvm::ArrayRef<llvm::StringRef> flags);

  std::vector<std::string> includeDirectories;
  /// Each is `NAME` or `NAME=VALUE`. Generated code repeats them.
  std::vector<std::string> definitions;
  /// Flags for Clang that change the compiler's own macros.
  std::vector<std::string> macroFlags;
  /// The folder that holds `brook/brook.hpp`.
  std::string runtimeIncludeDirectory;
  std::string standard = "gnu++20";
  /// The paths and texts of an editor's buffers, which are read in place of those files.
  std::vector<std::pair<std::string, std::string>> unsavedFiles;
};

struct Definition {
  /// The name, with any parameters.
  llvm::StringRef head;
  llvm::StringRef value;

  llvm::StringRef name() const { return head.split('(').first; }
};

/// The last definition of each name.
std::vector<Definition> lastDefinitions(const LanguageOptions& options);

}  // namespace brcc
