#include "driver/compile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "driver/output_files.h"
#include "source/clang_invocation.h"
#include "source/preprocessed_source.h"

namespace brcc {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

CommandLine compilerCommand() {
  const std::string setting = llvm::sys::Process::GetEnv("CXX").value_or("");
  if (fs::can_execute(setting)) return {setting};
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(setting, words);
  return words.empty() ? CommandLine{"g++"} : CommandLine(words.begin(), words.end());
}

std::string asOperand(const std::string& name) {
  return name.starts_with('-') || name.starts_with('@') ? "./" + name : name;
}

std::string folderOf(llvm::StringRef file) {
  return path::has_parent_path(file) ? asOperand(path::parent_path(file).str()) : ".";
}

bool isCppSource(llvm::StringRef name) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C"}, path::extension(name));
}

CommandLine preprocessorFlags(const LanguageOptions& language) {
  CommandLine flags;
  for (const std::string& directory : language.includeDirectories) {
    llvm::append_range(flags, includeFlags(asOperand(directory)));
  }
  for (const std::string& definition : language.definitions) flags.push_back("-D" + definition);
  flags.push_back("-I" + language.runtimeIncludeDirectory);
  return flags;
}

bool isReplaceableByProgram(const std::string& name) {
  if (!fs::exists(name)) return !hasBrookExtension(name) && !isCppSource(name);
  uint64_t size = 0;
  llvm::file_magic magic;
  if (!fs::is_regular_file(name) || fs::file_size(name, size) ||
      llvm::identify_magic(name, magic)) {
    return false;
  }
  return size == 0 || (fs::can_execute(name) && (magic == llvm::file_magic::elf_executable ||
                                                 magic == llvm::file_magic::elf_shared_object));
}

bool linkTo(const std::string& output, CommandLine command, bool isVerbose,
            Diagnostics& diagnostics) {
  const Draft draft(output);
  command.insert(command.end(), {"-o", asOperand(draft.path())});
  if (runCommand(command, isVerbose, diagnostics) != 0) return false;
  const std::error_code error = draft.publish();
  if (error) diagnostics.report({}, Diag::CannotWrite, output, error.message());
  return !error;
}

}  // namespace brcc
