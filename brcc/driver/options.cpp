#include "driver/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MemoryBuffer.h>

#include "source/preprocessed_source.h"

namespace brcc {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kHelp = R"(Compiles programs in the Brook stream language.

Usage:
  brcc [flags] x.br                 write x.cpp and x.h; then: g++ x.cpp -lbrook
  brcc build [flags] FILE... -o APP build a program from .br, C++, C and object files
  brcc run [flags] FILE... [-- ARG] build a program, run it, and pass on its exit status
  brcc module [flags] x.br          write x.so, which Python and C programs can load
  brcc check [flags] x.br...        report errors and write nothing
  brcc devices                      list the devices that programs can run on

Examples:
  brcc run saxpy.br
  brcc build kernels.br main.cpp -I include -o app

Flags:
  -o NAME             the prefix that replaces x, or the program that build writes
  -I DIR              look for included files in DIR
  -D NAME[=VALUE]     define a macro
  -U NAME             undefine one
  --host-flags FILE   take the macros of the C++ compiler's flags, which FILE lists one to a line
  --header FILE       write x.h under another name
  --emit=KIND         print the kernels as ast, ir, opencl or asm, and write nothing
  --no-fma            never fuse a multiply with an add
  --fast-math         allow faster arithmetic that is not IEEE
  --shader-math       make zero times anything zero, as old graphics hardware did
  --isa=LIST          make machine code only for these of sse, avx2 and avx512, or none
  --check-bounds      report an index out of range, or a push past its bound
  --remarks           say what keeps kernels from running at full speed
  -std=STANDARD       the dialect of host code (default: gnu++20)
  -x, -Werror         treat brcc's warnings as errors
  -k                  also write the OpenCL C as x.cl
  -t                  do not check the kernel calls in host code
  -n                  check the kernels only, and write nothing
  -v                  print the files written or reused, and the commands run
  -MD, -MMD           write x.cpp.d, a make rule; -MMD leaves out system headers
  -MF FILE, -MP       give the rule's file another name; add an empty rule for each header
  --no-cache          make run rebuild everything, and keep nothing
  -h, --help          print this text
  --version           print the version

module also takes:
  --instance 'K<A, B>' compile only this instance of the template K
  --host              compile the host code too, with the C++ compiler
  --stdin             take the text of x.br from the standard input

build and run pass these to the C++ compiler, which is $CXX or g++:
  -l LIB  -L DIR  -O...  -g...  -f...  -m...  -W...  -pthread

Accepted for old makefiles, and without effect:
  -p TARGET  -f [COMPILER]  -a [ARCH]  -w SIZE  -n l  -pp  -N -A -S -y -l -d -r -c -e -s -b

The program chooses its device when it starts: set BRT_RUNTIME to cpu or opencl.
'man brcc' says more.
)";

/// Old flags of one letter that take no value and change nothing.
constexpr llvm::StringLiteral kIgnoredLetters = "NASyldrcesb";

class Parser {
public:
  Parser(llvm::ArrayRef<const char*> arguments, Diagnostics& diagnostics)
      : rest_(arguments), diagnostics_(diagnostics) {}

  Options run() && {
    readCommand();
    if (links()) options_.language.followCompiler(kDefaultOptimisation);
    while (!rest_.empty()) {
      const llvm::ArrayRef<const char*> unread = rest_;
      const StringRef argument = take();
      if (argument == "--") {
        auto& list = options_.command == Command::Run ? options_.programArguments : options_.inputs;
        list.insert(list.end(), rest_.begin(), rest_.end());
        break;
      }
      if (!argument.starts_with("-")) {
        options_.inputs.push_back(argument.str());
      } else if (argument == "-v") {
        options_.isVerbose = true;
      } else if (readCommonFlag(argument) || readDepfileFlag(argument) ||
                 readModuleFlag(argument)) {
        recordFlag(unread);
      } else if (readCompilerFlag(argument)) {
        continue;
      } else if (readLetters(argument)) {
        recordFlag(unread);
      } else {
        diagnostics_.report({}, Diag::UnknownFlag, argument);
      }
    }
    if (!diagnostics_.hasErrors()) checkInputs();
    return std::move(options_);
  }

private:
  StringRef peek() const { return rest_.empty() ? "" : rest_.front(); }

  StringRef take() {
    const StringRef argument = rest_.front();
    rest_ = rest_.drop_front();
    return argument;
  }

  /// Records what has been taken since the arguments were `unread`.
  void recordFlag(llvm::ArrayRef<const char*> unread) {
    llvm::append_range(options_.translationFlags, unread.drop_back(rest_.size()));
  }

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
                             .Case("devices", Command::Devices)
                             .Default(std::nullopt);
    if (!command) return;
    options_.command = *command;
    take();
  }

  /// The value of `flag`, joined to it or in the next argument. Nothing if this is another flag.
  std::optional<std::string> valueOf(StringRef argument, StringRef flag) {
    if (!argument.consume_front(flag)) return std::nullopt;
    if (!argument.empty() && flag.starts_with("--") && !argument.consume_front("=")) {
      return std::nullopt;
    }
    if (argument.empty() && !rest_.empty()) argument = take();
    if (argument.empty()) diagnostics_.report({}, Diag::FlagNeedsValue, flag);
    return argument.str();
  }

  bool readCommonFlag(StringRef argument) {
    if (argument == "--help") {
      options_.command = Command::Help;
    } else if (argument == "--version") {
      options_.command = Command::Version;
    } else if (argument == "--no-fma") {
      options_.kernels.fuseMultiplyAdd = false;
    } else if (argument == "--fast-math") {
      options_.kernels.fastMath = true;
    } else if (argument == "--shader-math") {
      options_.kernels.shaderMath = true;
    } else if (argument == "--check-bounds") {
      options_.kernels.checksBounds = true;
    } else if (argument == "--remarks") {
      options_.diagnostics.showRemarks = true;
    } else if (argument == "--no-cache") {
      options_.usesCache = false;
    } else if (argument == "-Werror") {
      options_.diagnostics.warningsAreErrors = true;
    } else if (argument.consume_front("-std=")) {
      options_.language.standard = argument;
    } else if (const auto listing = valueOf(argument, "--emit")) {
      readListing(*listing);
    } else if (const auto levels = valueOf(argument, "--isa")) {
      readLevels(*levels);
    } else if (const auto header = valueOf(argument, "--header")) {
      options_.header = *header;
    } else if (const auto output = valueOf(argument, "-o")) {
      options_.output = *output;
    } else if (const auto definition = valueOf(argument, "-D")) {
      options_.language.define(*definition);
    } else if (const auto name = valueOf(argument, "-U")) {
      options_.language.undefine(*name);
      if (links()) options_.compilerFlags.push_back("-U" + *name);
    } else if (const auto file = valueOf(argument, "--host-flags")) {
      readHostFlags(*file);
    } else {
      return readIncludeFlag(argument);
    }
    return true;
  }

  void readHostFlags(const std::string& path) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return diagnostics_.report({}, Diag::CannotRead, path, file.getError().message());
    llvm::SmallVector<StringRef> flags;
    llvm::SplitString((*file)->getBuffer(), flags, "\r\n");
    options_.language.followCompiler(flags);
    llvm::append_range(options_.translationFlags, flags);
  }

  bool readIncludeFlag(StringRef argument) {
    for (const StringRef flag : {"-I", "-isystem", "-i"}) {
      if (const auto directory = valueOf(argument, flag)) {
        options_.language.includeDirectories.push_back(*directory);
        return true;
      }
    }
    return false;
  }

  bool readDepfileFlag(StringRef argument) {
    DepfileOptions& depfile = options_.depfile;
    if (argument == "-MD" || argument == "-MMD") {
      depfile.listsSystemHeaders = argument == "-MD";
    } else if (argument == "-MP") {
      depfile.hasEmptyRules = true;
    } else if (const auto path = valueOf(argument, "-MF")) {
      depfile.path = *path;
    } else {
      return false;
    }
    depfile.isWanted = true;
    if (links() || options_.command == Command::Check) {
      diagnostics_.report({}, Diag::FlagOnlyTranslates, argument);
    }
    return true;
  }

  bool readModuleFlag(StringRef argument) {
    if (options_.command != Command::Module) return false;
    if (argument == "--host") {
      options_.module.hasHostCode = true;
    } else if (argument == "--stdin") {
      options_.module.readsStandardInput = true;
    } else if (const auto instance = valueOf(argument, "--instance")) {
      options_.module.instance = *instance;
    } else {
      return false;
    }
    return true;
  }

  void readListing(StringRef name) {
    options_.listing = llvm::StringSwitch<std::optional<Listing>>(name)
                           .Case("ast", Listing::Ast)
                           .Case("ir", Listing::Ir)
                           .Case("opencl", Listing::OpenCl)
                           .Case("asm", Listing::Assembly)
                           .Default(std::nullopt);
    if (!options_.listing && !name.empty()) diagnostics_.report({}, Diag::UnknownListing, name);
  }

  void readLevels(StringRef list) {
    std::vector<std::string>& levels = options_.kernels.levels.emplace();
    if (list.empty() || list == "none") return;
    for (const StringRef name : llvm::split(list, ',')) {
      if (!llvm::is_contained(levelNames(), name))
        diagnostics_.report({}, Diag::UnknownLevel, name, llvm::join(levelNames(), ", "));
      levels.push_back(name.str());
    }
  }

  /// Old makefiles never link with brcc, so where it does, `-l` and `-f` are the C++ compiler's.
  bool readCompilerFlag(StringRef argument) {
    if (!linksProgram()) return false;
    for (const StringRef flag : {"-l", "-L"}) {
      if (const auto value = valueOf(argument, flag)) {
        options_.linkerFlags.push_back(flag.str() + *value);
        return true;
      }
    }
    if (argument.starts_with("-Wl,")) {
      options_.linkerFlags.push_back(argument.str());
    } else if (argument == "-pthread" || argument.starts_with("-O") || argument.starts_with("-g") ||
               (argument.size() > 2 && StringRef("fmW").contains(argument[1]))) {
      options_.compilerFlags.push_back(argument.str());
      options_.language.followCompiler(argument);
    } else {
      return false;
    }
    return true;
  }

  /// Flags of one letter, which may share a dash as in `-kt`.
  bool readLetters(StringRef argument) {
    if (argument == "-" || argument.starts_with("--")) return false;
    for (StringRef letters = argument.drop_front(); !letters.empty();) {
      const char letter = letters.front();
      letters = letters.drop_front();
      switch (letter) {
      case 'k': options_.keepsOpenCl = true; break;
      case 't': options_.checksCalls = false; break;
      case 'v': options_.isVerbose = true; break;
      case 'x': options_.diagnostics.warningsAreErrors = true; break;
      case 'h': options_.command = Command::Help; break;
      case 'n': options_.onlyParses |= !skipValue(letters, {"l"}); break;
      case 'a': skipValue(letters, {"default", "x800", "6800"}); break;
      case 'f': skipValue(letters, {"default", "cgc", "fxc"}); break;
      // Joined to its value, this also reads Brook+'s `-pp`.
      case 'p':
      case 'w': {
        const std::string flag = {'-', letter};
        return valueOf(flag + letters.str(), flag).has_value();
      }
      default:
        if (!kIgnoredLetters.contains(letter)) return false;
      }
    }
    return true;
  }

  /// BrookGPU and Brook+ disagree on whether some flags take a value, so only known values count.
  bool skipValue(StringRef& joined, std::initializer_list<StringRef> values) {
    if (!llvm::is_contained(values, joined.empty() ? peek() : joined)) return false;
    if (std::exchange(joined, "").empty()) take();
    return true;
  }

  void checkInputs() {
    if (options_.inputs.empty() && options_.isVerbose && options_.command == Command::Translate) {
      options_.command = Command::Version;
    }
    if (options_.command == Command::Help || options_.command == Command::Version) return;
    if (options_.command == Command::Devices) {
      if (!options_.inputs.empty()) diagnostics_.report({}, Diag::TakesNoInput, options_.inputs[0]);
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

  llvm::ArrayRef<const char*> rest_;
  Diagnostics& diagnostics_;
  Options options_;
};

}  // namespace

Options parseOptions(llvm::ArrayRef<const char*> arguments, Diagnostics& diagnostics) {
  return Parser(arguments, diagnostics).run();
}

llvm::StringRef helpText() { return kHelp; }

}  // namespace brcc
