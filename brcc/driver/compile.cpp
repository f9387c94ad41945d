#include "driver/compile.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "driver/output_files.h"
#include "source/clang_invocation.h"
#include "source/preprocessed_source.h"

namespace brcc {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

// Note [Keys of objects]
// An object's key holds the compiler's own preprocessed text. A list of the headers last read would
// be quicker, but would miss a new header that hides one of them. `-dD` adds the predefined macros,
// which tell the compiler's version, and what `-march=native` means on this machine.

std::string preprocessedPath(const Compilation& compilation) { return compilation.object + ".ii"; }

/// Compilers know a terminal when they see one, but not all of them know NO_COLOR.
CommandLine withColourChoice(CommandLine command) {
  if (llvm::errs().is_displayed() && !llvm::errs().colors_enabled()) {
    command.push_back("-fdiagnostics-color=never");
  }
  return command;
}

CommandLine compileCommand(const Compilation& compilation) {
  CommandLine command = withColourChoice(compilation.command);
  command.insert(command.end(), {"-c", compilation.source, "-o", compilation.object});
  return command;
}

/// Warnings are left to the compilation.
CommandLine preprocessCommand(const Compilation& compilation) {
  CommandLine command = withColourChoice(compilation.command);
  command.insert(command.end(),
                 {"-E", "-dD", "-w", compilation.source, "-o", preprocessedPath(compilation)});
  return command;
}

bool runOnEach(llvm::ArrayRef<Compilation> compilations,
               CommandLine (*commandFor)(const Compilation&), bool isVerbose,
               Diagnostics& diagnostics) {
  const auto commands = llvm::map_to_vector(compilations, commandFor);
  return runCommands(commands, isVerbose, diagnostics) == 0;
}

/// As `-fprofile-use=app.profdata` and `-fplugin=check.so` do.
bool namesFile(llvm::StringRef flag) {
  return flag.starts_with("-f") && fs::exists(flag.split('=').second);
}

/// See Note [Keys of objects]. Nothing if the object depends on a file that is not in the text.
std::optional<CacheKey> keyOf(const Compilation& compilation, const Cache& cache) {
  const auto text = llvm::MemoryBuffer::getFile(preprocessedPath(compilation));
  if (!text || (*text)->getBuffer().contains(".incbin") ||
      llvm::any_of(compilation.command, namesFile)) {
    return std::nullopt;
  }
  CacheKey key = cache.newKey();
  key.add("object").add((*text)->getBuffer());
  for (const std::string& word : compilation.command) key.add(word);
  for (const std::string& word : compilerCommand()) {
    if (const auto program = llvm::sys::findProgramByName(word)) key.addStamp(*program);
  }
  return key;
}

bool compileMissing(llvm::ArrayRef<Compilation> compilations, const Cache& cache, bool isVerbose,
                    Diagnostics& diagnostics) {
  if (!runOnEach(compilations, preprocessCommand, isVerbose, diagnostics)) return false;
  std::vector<Compilation> missing;
  std::vector<std::optional<CacheKey>> keys;
  for (const Compilation& compilation : compilations) {
    const std::optional<CacheKey> key = keyOf(compilation, cache);
    const std::optional<std::string> object = key ? cache.find(*key) : std::nullopt;
    if (!object || writeNewFile(compilation.object, *object)) {
      missing.push_back(compilation);
      keys.push_back(key);
    } else if (isVerbose) {
      llvm::errs() << "brcc: reused the object of " << path::filename(compilation.source) << '\n';
    }
  }
  if (!runOnEach(missing, compileCommand, isVerbose, diagnostics)) return false;

  // A file that was saved while the compiler ran must not enter the cache under its earlier key.
  if (!runOnEach(missing, preprocessCommand, isVerbose, diagnostics)) return false;
  for (const auto& [compilation, key] : llvm::zip(missing, keys)) {
    const std::optional<CacheKey> keyNow = keyOf(compilation, cache);
    if (!key || !keyNow || key->digest() != keyNow->digest()) continue;
    if (const auto object = llvm::MemoryBuffer::getFile(compilation.object)) {
      cache.store(*key, (*object)->getBuffer());
    }
  }
  return true;
}

}  // namespace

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
  if (runCommands({command}, isVerbose, diagnostics) != 0) return false;
  const std::error_code error = draft.publish();
  if (error) diagnostics.report({}, Diag::CannotWrite, output, error.message());
  return !error;
}

bool compileAll(llvm::ArrayRef<Compilation> compilations, const Cache* cache, bool isVerbose,
                Diagnostics& diagnostics) {
  return cache ? compileMissing(compilations, *cache, isVerbose, diagnostics)
               : runOnEach(compilations, compileCommand, isVerbose, diagnostics);
}

}  // namespace brcc
