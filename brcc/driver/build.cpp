#include "driver/build.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "driver/compile.h"
#include "driver/process.h"
#include "driver/translate.h"
#include "source/preprocessed_source.h"

namespace brcc {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Keeps the compiler from reading a name as a flag or as a response file.
std::string asOperand(const std::string& name) {
  return name.starts_with('-') || name.starts_with('@') ? "./" + name : name;
}

bool isCppSource(llvm::StringRef name) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C"}, path::extension(name));
}

/// Only an earlier program, or an empty file made for the purpose, may be replaced.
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

/// Programs are not cached but linked anew, so no key needs the user's libraries and objects.
std::optional<Cache> openCache(const Options& options, const Installation& installation,
                               llvm::StringRef scratchFolder) {
  if (options.command != Command::Run || !options.usesCache) return std::nullopt;
  // Debugging information, and relative paths, mean something else in another folder.
  llvm::SmallString<128> currentFolder;
  if (fs::current_path(currentFolder)) return std::nullopt;
  CacheKey tools(path::filename(scratchFolder).str());
  tools.add(BROOK_VERSION)
      .addStamp(installation.executable)
      .addStamp(installation.libraryDirectory + "/libbrook.so")
      .add(currentFolder);
  return Cache::open(std::move(tools));
}

class Builder {
public:
  Builder(const Options& options, const Installation& installation, std::string folder,
          Diagnostics& diagnostics)
      : options_(options),
        installation_(installation),
        folder_(std::move(folder)),
        cache_(openCache(options, installation, folder_)),
        diagnostics_(diagnostics) {}

  int run() {
    const std::string program = programPath();
    const auto isProgram = [&](const std::string& input) { return fs::equivalent(input, program); };
    if (!isReplaceableByProgram(program) || llvm::any_of(options_.inputs, isProgram)) {
      diagnostics_.report({}, Diag::WouldOverwrite, program, "-o");
      return 1;
    }
    bool isSound = true;
    for (const std::string& input : options_.inputs) isSound &= addInput(input);
    if (!isSound) return 1;
    if (options_.listing || options_.onlyParses) return 0;
    if (!compile() || !link(program)) return 1;
    if (options_.command == Command::Build) return 0;

    CommandLine command = {path::has_parent_path(program) ? program : "./" + program};
    llvm::append_range(command, options_.programArguments);
    return runCommands({command}, options_.isVerbose, diagnostics_);
  }

private:
  struct Unit {
    std::string source;
    std::string object;
    /// Where a generated source looks for the files that it includes in quotes.
    std::string home;
  };

  const Cache* cache() const { return cache_ ? &*cache_ : nullptr; }

  std::string programPath() const {
    if (!options_.output.empty()) return options_.output;
    const std::string name = path::stem(options_.inputs.front()).str();
    return options_.command == Command::Run ? folder_ + '/' + name + ".out" : name;
  }

  bool addInput(const std::string& input) {
    if (const std::error_code error = fs::access(input, fs::AccessMode::Exist)) {
      diagnostics_.report({}, Diag::CannotRead, input, error.message());
      return false;
    }
    // A folder for each input, since two can have one name.
    const std::string folder = folder_ + '/' + std::to_string(inputCount_++);
    if (hasBrookExtension(input)) return addBrookFile(input, folder);
    if (isCppSource(input) || path::extension(input) == ".c") {
      addUnit({asOperand(input), folder + ".o", ""});
    } else {
      linkInputs_.push_back(asOperand(input));
    }
    return true;
  }

  bool addBrookFile(const std::string& input, const std::string& folder) {
    Diagnostics diagnostics(llvm::errs(), options_.diagnostics);
    if (const std::error_code error = fs::create_directory(folder)) {
      diagnostics.report({}, Diag::CannotWrite, folder, error.message());
      return false;
    }
    // A header that an earlier run left beside the source would be found first, so it is renewed.
    Options options = options_;
    const std::string earlier = defaultPrefix(input) + ".h";
    if (options.header.empty() && isGenerated(earlier)) options.header = earlier;
    auto translation =
        translate(input, folder + '/' + path::stem(input).str(), options, diagnostics, cache());
    if (!translation) return false;
    if (translation->openCl) translation->openCl->path = defaultPrefix(input) + ".cl";
    if (!writeFiles(translation->files(), diagnostics)) return false;

    headerFolders_.push_back(options.header.empty() ? folder : folderOf(options.header));
    if (translation->code && isCppSource(translation->code->path)) {
      addUnit({translation->code->path, folder + ".o", folderOf(input)});
    }
    return true;
  }

  static std::string folderOf(llvm::StringRef file) {
    return path::has_parent_path(file) ? asOperand(path::parent_path(file).str()) : ".";
  }

  void addUnit(Unit unit) {
    linkInputs_.push_back(unit.object);
    units_.push_back(std::move(unit));
  }

  bool compile() {
    std::vector<Compilation> compilations;
    for (const Unit& unit : units_) {
      CommandLine command = compilerCommand();
      if (path::extension(unit.source) == ".c") {
        command.insert(command.end(), {"-x", "c"});
      } else {
        command.push_back("-std=" + options_.language.standard);
      }
      command.push_back(kDefaultOptimisation.str());
      llvm::append_range(command, options_.compilerFlags);
      if (!unit.home.empty()) command.insert(command.end(), {"-iquote", unit.home});
      appendPreprocessorFlags(command);
      compilations.push_back({std::move(command), unit.source, unit.object});
    }
    return compileAll(compilations, cache(), options_.isVerbose, diagnostics_);
  }

  void appendPreprocessorFlags(CommandLine& command) const {
    for (const std::string& directory : options_.language.includeDirectories) {
      llvm::append_range(command, includeFlags(asOperand(directory)));
    }
    for (const std::string& definition : options_.language.definitions) {
      command.push_back("-D" + definition);
    }
    command.push_back("-I" + installation_.includeDirectory);
    // Last, so that a generated header hides no other.
    for (const std::string& folder : headerFolders_) {
      command.insert(command.end(), {"-idirafter", folder});
    }
  }

  bool link(const std::string& program) {
    const Draft draft(program);
    CommandLine command = compilerCommand();
    llvm::append_range(command, options_.compilerFlags);
    llvm::append_range(command, linkInputs_);
    llvm::append_range(command, options_.linkerFlags);
    const std::string& libraries = installation_.libraryDirectory;
    command.insert(command.end(), {"-L" + libraries, "-lbrook", "-Xlinker", "-rpath", "-Xlinker",
                                   libraries, "-o", asOperand(draft.path())});
    if (runCommands({command}, options_.isVerbose, diagnostics_) != 0) return false;
    const std::error_code error = draft.publish();
    if (error) diagnostics_.report({}, Diag::CannotWrite, program, error.message());
    return !error;
  }

  const Options& options_;
  const Installation& installation_;
  std::string folder_;
  std::optional<Cache> cache_;
  Diagnostics& diagnostics_;
  unsigned inputCount_ = 0;
  std::vector<Unit> units_;
  std::vector<std::string> linkInputs_;
  std::vector<std::string> headerFolders_;
};

}  // namespace

int buildProgram(const Options& options, const Installation& installation) {
  Diagnostics diagnostics(llvm::errs(), options.diagnostics);
  llvm::SmallString<128> folder;
  if (const std::error_code error = fs::createUniqueDirectory("brcc", folder)) {
    path::system_temp_directory(/*erasedOnReboot=*/true, folder);
    diagnostics.report({}, Diag::CannotWrite, folder, error.message());
    return 1;
  }
  const auto removeFolder = llvm::make_scope_exit([&] { fs::remove_directories(folder); });
  return Builder(options, installation, folder.str().str(), diagnostics).run();
}

}  // namespace brcc
