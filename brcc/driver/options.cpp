#include "driver/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include "driver/flags.h"
#include "passes/pass_names.h"
#include "source/preprocessed_source.h"

namespace brcc {
namespace {

using llvm::StringRef;
using llvm::opt::Arg;
using llvm::opt::Visibility;

class Parser {
public:
  Parser(llvm::ArrayRef<const char*> words, Diagnostics& diagnostics)
      : words_(words), list_(words.begin(), words.end()), diagnostics_(diagnostics) {}

  Options run() && {
    readCommand();
    if (links()) options_.language.followCompiler(kDefaultOptimisation);
    while (next_ < words_.size()) readArgument();
    if (!diagnostics_.hasErrors()) checkInputs();
    return std::move(options_);
  }

private:
  StringRef peek() const { return next_ < words_.size() ? words_[next_] : ""; }

  bool linksProgram() const {
    return options_.command == Command::Build || options_.command == Command::Run;
  }

  bool links() const { return linksProgram() || options_.command == Command::Module; }

  void readCommand() {
    const auto command = llvm::StringSwitch<std::optional<Command>>(peek())
                             .Case("build", Command::Build)
                             .Case("run", Command::Run)
                             .Case("module", Command::Module)
                             .Case("check", Command::Check)
                             .Case("lsp", Command::Lsp)
                             .Case("devices", Command::Devices)
                             .Default(std::nullopt);
    if (!command) return;
    options_.command = *command;
    ++next_;
  }

  Visibility visibility() const {
    switch (options_.command) {
    case Command::Build: return Visibility(flags::ForAll | flags::ForPrograms);
    case Command::Run: return Visibility(flags::ForAll | flags::ForPrograms | flags::ForRun);
    case Command::Module: return Visibility(flags::ForAll | flags::ForModule);
    case Command::Lsp: return Visibility(flags::ForAll | flags::ForLsp);
    default: return Visibility(flags::ForAll);
    }
  }

  void readArgument() {
    const unsigned first = next_;
    const StringRef word = peek();
    const std::unique_ptr<Arg> argument = table_.ParseOneArg(list_, next_, visibility());
    if (!argument) return diagnostics_.report({}, Diag::FlagNeedsValue, word);
    const llvm::opt::Option& option = argument->getOption();
    if (option.matches(flags::Rest)) {
      auto& list = options_.command == Command::Run ? options_.programArguments : options_.inputs;
      return llvm::append_range(list, argument->getValues());
    }
    if (!word.starts_with("-")) return options_.inputs.push_back(word.str());
    if (option.matches(flags::Compiler)) {
      options_.compilerFlags.push_back(word.str());
      return options_.language.followCompiler(word);
    }

    if (option.matches(flags::Letters) ||
        llvm::is_contained({flags::UNKNOWN, flags::INPUT}, option.getID())) {
      next_ = first + 1;
      if (!readLetters(word.drop_front())) diagnostics_.report({}, Diag::UnknownFlag, word);
    } else {
      readFlag(*argument);
    }
    if (!option.matches(flags::Verbose) && !option.matches(flags::Linker))
      llvm::append_range(options_.translationFlags, words_.slice(first, next_ - first));
  }

  void readFlag(const Arg& argument) {
    const llvm::opt::Option& option = argument.getOption();
    const Arg& written = argument.getAlias() ? *argument.getAlias() : argument;
    const StringRef name = written.getSpelling().rtrim('=');
    const StringRef value = argument.getNumValues() == 0 ? "" : argument.getValue();
    if (argument.getNumValues() != 0 && value.empty() && !option.matches(flags::Debug))
      return diagnostics_.report({}, Diag::FlagNeedsValue, name);
    if (option.matches(flags::Linker)) return options_.linkerFlags.push_back((name + value).str());
    if (option.matches(flags::Depfile)) {
      options_.depfile.isWanted = true;
      if (links() || options_.command == Command::Check)
        diagnostics_.report({}, Diag::FlagOnlyTranslates, name);
    }
    apply(option.getID(), value);
  }

  void apply(unsigned flag, StringRef value) {
    switch (flag) {
    case flags::Help: options_.command = Command::Help; break;
    case flags::Version: options_.command = Command::Version; break;
    case flags::Verbose: options_.isVerbose = true; break;
    case flags::Output: options_.output = value; break;
    case flags::Header: options_.header = value; break;
    case flags::Emit: readListing(value); break;
    case flags::KeepOpenCl: options_.keepsOpenCl = true; break;
    case flags::TrustCalls: options_.checksCalls = false; break;
    case flags::OnlyParse: options_.onlyParses |= value.empty(); break;
    case flags::NoCache: options_.usesCache = false; break;

    case flags::Include: options_.language.includeDirectories.push_back(value.str()); break;
    case flags::Define: options_.language.define(value); break;
    case flags::Undefine: undefine(value); break;
    case flags::Standard: options_.language.standard = value; break;
    case flags::HostFlags: readHostFlags(value); break;

    case flags::Isa: readLevels(value); break;
    case flags::Debug: readDebugFlag(("-g" + value).str()); break;
    case flags::Gdb:
      options_.runsInGdb = true;
      readDebugFlag("-g");
      break;
    case flags::NoFma: options_.kernels.fuseMultiplyAdd = false; break;
    case flags::FastMath: options_.kernels.fastMath = true; break;
    case flags::ShaderMath: options_.kernels.shaderMath = true; break;
    case flags::CheckBounds: options_.kernels.checksBounds = true; break;
    case flags::Remarks: options_.diagnostics.showRemarks = true; break;
    case flags::PrintAfter: readPrintedPasses(value); break;
    case flags::TimePasses: options_.timesPasses = true; break;
    case flags::Werror: options_.diagnostics.warningsAreErrors = true; break;

    case flags::MD: options_.depfile.listsSystemHeaders = true; break;
    case flags::MMD: options_.depfile.listsSystemHeaders = false; break;
    case flags::MF: options_.depfile.path = value; break;
    case flags::MP: options_.depfile.hasEmptyRules = true; break;

    case flags::Instance: options_.module.instance = value; break;
    case flags::Host: options_.module.hasHostCode = true; break;
    case flags::Stdin: options_.module.readsStandardInput = true; break;
    default: break;  // Those that are only accepted.
    }
  }

  /// Flags that share a dash, as in `-kt`. LLVM's own grouping knows neither commands nor values
  /// that may be left out.
  bool readLetters(StringRef letters) {
    if (letters.empty()) return false;
    while (!letters.empty()) {
      const flags::Table::Info* row = flags::Table::letter(letters.front());
      if (!row) return false;
      letters = letters.drop_front();
      const StringRef following = letters.empty() ? peek() : letters;
      const bool needsValue = row->Kind == llvm::opt::Option::JoinedOrSeparateClass;
      const bool hasValue =
          needsValue ||
          (row->Values && llvm::is_contained(llvm::split(row->Values, ','), following));
      if (needsValue && following.empty())
        diagnostics_.report({}, Diag::FlagNeedsValue, row->PrefixedName);
      if (hasValue && std::exchange(letters, "").empty() && next_ < words_.size()) ++next_;
      apply(table_.getOption(row->ID).getUnaliasedOption().getID(), hasValue ? following : "");
    }
    return true;
  }

  void readDebugFlag(StringRef flag) {
    followDebugFlag(flag);
    if (links()) options_.compilerFlags.push_back(flag.str());
  }

  /// Others that start alike, such as `-gz`, only say how the information is kept.
  void followDebugFlag(StringRef flag) {
    if (llvm::Regex("^-g((gdb|lldb)?[0-3]?|dwarf(-[2-5])?|line-tables-only)$").match(flag))
      options_.kernels.isDebuggable = !flag.ends_with("0");
  }

  void undefine(StringRef name) {
    options_.language.undefine(name);
    if (links()) options_.compilerFlags.push_back("-U" + name.str());
  }

  void readHostFlags(StringRef path) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return diagnostics_.report({}, Diag::CannotRead, path, file.getError().message());
    llvm::SmallVector<StringRef> flags;
    llvm::SplitString((*file)->getBuffer(), flags, "\r\n");
    options_.language.followCompiler(flags);
    for (const StringRef flag : flags) followDebugFlag(flag);
    llvm::append_range(options_.translationFlags, flags);
  }

  void readListing(StringRef name) {
    options_.listing = llvm::StringSwitch<std::optional<Listing>>(name)
                           .Case("ast", Listing::Ast)
                           .Case("ir", Listing::Ir)
                           .Case("opencl", Listing::OpenCl)
                           .Case("asm", Listing::Assembly)
                           .Default(std::nullopt);
    if (!options_.listing) diagnostics_.report({}, Diag::UnknownListing, name);
  }

  void readLevels(StringRef list) {
    std::vector<std::string>& levels = options_.kernels.levels.emplace();
    if (list == "none") return;
    for (const StringRef name : llvm::split(list, ',')) {
      if (!llvm::is_contained(levelNames(), name))
        diagnostics_.report({}, Diag::UnknownLevel, name, llvm::join(levelNames(), ", "));
      levels.push_back(name.str());
    }
  }

  void readPrintedPasses(StringRef list) {
    const std::vector<StringRef> known = passes::passNames();
    for (const StringRef name : llvm::split(list, ',')) {
      if (name != "all" && !llvm::is_contained(known, name))
        diagnostics_.report({}, Diag::UnknownPass, name, llvm::join(known, ", "));
      options_.printedPasses.push_back(name.str());
    }
  }

  void checkInputs() {
    if (options_.inputs.empty() && options_.isVerbose && options_.command == Command::Translate) {
      options_.command = Command::Version;
    }
    if (options_.command == Command::Help || options_.command == Command::Version) return;
    if (options_.command == Command::Devices || options_.command == Command::Lsp) {
      if (!options_.inputs.empty())
        diagnostics_.report({}, Diag::TakesNoInput, words_[0], options_.inputs[0]);
      return;
    }
    if (options_.inputs.empty()) diagnostics_.report({}, Diag::NoInput);
    if (options_.command == Command::Module) requireOneBrookInput("module");
    if (!options_.depfile.path.empty()) requireOneBrookInput("-MF");
    if (!options_.header.empty()) requireOneBrookInput("--header");
    if (!linksProgram() && !options_.output.empty()) requireOneBrookInput("-o");
  }

  void requireOneBrookInput(StringRef flag) {
    const size_t count = linksProgram() ? llvm::count_if(options_.inputs, hasBrookExtension)
                                        : options_.inputs.size();
    if (count > 1) diagnostics_.report({}, Diag::FlagNeedsOneInput, flag, count);
  }

  flags::Table table_;
  llvm::ArrayRef<const char*> words_;
  llvm::opt::InputArgList list_;
  unsigned next_ = 0;
  Diagnostics& diagnostics_;
  Options options_;
};

}  // namespace

Options parseOptions(llvm::ArrayRef<const char*> arguments, Diagnostics& diagnostics) {
  return Parser(arguments, diagnostics).run();
}

}  // namespace brcc
