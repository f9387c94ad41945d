#include "driver/build.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "driver/compile.h"
#include "driver/module.h"
#include "driver/objects.h"
#include "driver/process.h"
#include "driver/translate.h"
#include "source/preprocessed_source.h"

namespace brcc {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

CommandLine inGdb(const CommandLine& program) {
  CommandLine command = {"gdb", "-quiet"};
  // No other device can stop in a kernel.
  if (!llvm::sys::Process::GetEnv("BRT_RUNTIME"))
    command.insert(command.end(), {"-ex", "set environment BRT_RUNTIME cpu"});
  command.emplace_back("--args");
  llvm::append_range(command, program);
  return command;
}

/// A program that runs here and is then removed needs code for no other machine.
Options withLevels(Options options) {
  if (options.command == Command::Run && options.output.empty() && !options.kernels.levels)
    options.kernels.levels = {kNativeLevel.str()};
  return options;
}

/// Programs are not cached but linked anew, so no key needs the user's libraries and objects.
class Builder {
public:
  Builder(const Options& options, const Installation& installation, std::string folder,
          Diagnostics& diagnostics)
      : options_(withLevels(options)),
        installation_(installation),
        folder_(std::move(folder)),
        cache_(options.command == Command::Run && options.usesCache
                   ? Cache::open(installation, folder_)
                   : std::nullopt),
        diagnostics_(diagnostics),
        objects_(cache(), options.kernels.workers, options.isVerbose) {}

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
    for (const Unit& unit : units_) start(unit);
    if (!objects_.finish(diagnostics_)) return 1;
    Tasks pruning(options_.kernels.workers);
    if (cache_) pruning.run([&] { cache_->prune(); });
    if (!link(program)) return 1;
    if (options_.command == Command::Build) return 0;

    CommandLine command = {path::has_parent_path(program) ? program : "./" + program};
    llvm::append_range(command, options_.programArguments);
    if (options_.runsInGdb) command = inGdb(command);
    // The program has the machine to itself.
    objects_.finishKeeping();
    pruning.wait();
    return runCommand(command, options_.isVerbose, diagnostics_);
  }

private:
  struct Unit {
    std::string source;
    std::string object;
    /// Where a generated source looks for the files that it includes in quotes.
    std::string home;
  };

  const Cache* cache() const { return cache_ ? &*cache_ : nullptr; }

  /// Whether the program is made of one file and Brook's library.
  bool hasOneSource() const { return options_.inputs.size() == 1 && options_.linkerFlags.empty(); }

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
    const unsigned number = inputCount_++;
    const std::string folder = folder_ + '/' + std::to_string(number);
    if (hasBrookExtension(input)) return addBrookFile(input, number, folder);
    if (isCppSource(input) || path::extension(input) == ".c") {
      addUnit({asOperand(input), folder + ".o", ""});
    } else {
      linkInputs_.push_back(asOperand(input));
    }
    return true;
  }

  bool addBrookFile(const std::string& input, unsigned number, const std::string& folder) {
    Diagnostics diagnostics(llvm::errs(), options_.diagnostics);
    if (const std::error_code error = fs::create_directory(folder)) {
      diagnostics.report({}, Diag::CannotWrite, folder, error.message());
      return false;
    }
    // A header that an earlier run left beside the source would be found first, so it is renewed.
    Options options = options_;
    const std::string earlier = defaultPrefix(input) + ".h";
    if (options.header.empty() && isGenerated(earlier)) options.header = earlier;
    headerFolders_.push_back(options.header.empty() ? folder : folderOf(options.header));

    const auto unitOf = [&](const OutputFile& code) {
      return Unit{code.path, folder + ".o", folderOf(input)};
    };
    bool hasStarted = false;
    ProgramPart part{number, cache(), {}};
    if (hasOneSource()) {
      part.takeHostCode = [&](const OutputFile& code) {
        hasStarted = writeFiles(code, diagnostics);
        if (!hasStarted) return;
        linkInputs_.push_back(unitOf(code).object);
        start(unitOf(code));
      };
    }
    auto translation =
        translate(input, folder + '/' + path::stem(input).str(), options, diagnostics, &part);
    if (!translation) return false;
    if (hasStarted) translation->code.reset();
    if (translation->openCl) translation->openCl->path = defaultPrefix(input) + ".cl";
    if (!writeFiles(translation->files(), diagnostics)) return false;

    if (translation->code && isCppSource(translation->code->path))
      addUnit(unitOf(*translation->code));
    if (translation->kernels) linkInputs_.push_back(translation->kernels->path);
    return true;
  }

  void addUnit(Unit unit) {
    linkInputs_.push_back(unit.object);
    units_.push_back(std::move(unit));
  }

  void start(const Unit& unit) {
    CommandLine command = compilerCommand();
    if (path::extension(unit.source) == ".c") {
      command.insert(command.end(), {"-x", "c"});
    } else {
      command.push_back("-std=" + options_.language.standard);
    }
    command.push_back(kDefaultOptimisation.str());
    llvm::append_range(command, options_.compilerFlags);
    if (!unit.home.empty()) command.insert(command.end(), {"-iquote", unit.home});
    llvm::append_range(command, preprocessorFlags(options_.language));
    // Last, so that a generated header hides no other.
    for (const std::string& folder : headerFolders_) {
      command.insert(command.end(), {"-idirafter", folder});
    }
    objects_.start({std::move(command), unit.source, unit.object});
  }

  bool link(const std::string& program) {
    CommandLine command = compilerCommand();
    // It takes a third of the time. With no flags of the user's, nothing else tells the two apart.
    const bool isPlainRun = options_.command == Command::Run && options_.output.empty() &&
                            hasOneSource() && options_.compilerFlags.empty() && command.size() == 1;
    if (isPlainRun && llvm::sys::findProgramByName("ld.gold"))
      command.emplace_back("-fuse-ld=gold");
    llvm::append_range(command, options_.compilerFlags);
    llvm::append_range(command, linkInputs_);
    llvm::append_range(command, options_.linkerFlags);
    const std::string& libraries = installation_.libraryDirectory;
    command.insert(command.end(),
                   {"-L" + libraries, "-lbrook", "-Xlinker", "-rpath", "-Xlinker", libraries});
    return linkTo(program, std::move(command), options_.isVerbose, diagnostics_);
  }

  Options options_;
  const Installation& installation_;
  std::string folder_;
  std::optional<Cache> cache_;
  Diagnostics& diagnostics_;
  unsigned inputCount_ = 0;
  /// Those that wait for the headers of all the Brook files.
  std::vector<Unit> units_;
  std::vector<std::string> linkInputs_;
  std::vector<std::string> headerFolders_;
  ObjectMaker objects_;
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
  const auto removeFolder = llvm::make_scope_exit([&] { (void)fs::remove_directories(folder); });
  if (options.command == Command::Module)
    return buildModule(options, installation, folder.str().str(), diagnostics) ? 0 : 1;
  return Builder(options, installation, folder.str().str(), diagnostics).run();
}

}  // namespace brcc
