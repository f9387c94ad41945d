#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/thread.h>

#include "driver/build.h"
#include "driver/installation.h"
#include "driver/options.h"
#include "driver/process.h"
#include "driver/translate.h"
#include "lsp/server.h"
#include "support/pass_log.h"

namespace brcc {
namespace {

/// The limits on nesting multiply: each of 100 inlined calls may lie 1,000 levels deep. A page
/// takes memory only once it is used.
constexpr unsigned kStackBytes = 512U << 20;

bool translateAndWrite(const std::string& input, const Options& options) {
  Diagnostics diagnostics(llvm::errs(), options.diagnostics);
  const std::string prefix = options.output.empty() ? defaultPrefix(input) : options.output;
  const std::optional<Translation> translation = translate(input, prefix, options, diagnostics);
  if (!translation) return false;
  const std::vector<OutputFile> files = translation->files();
  if (!writeFiles(files, diagnostics)) return false;
  if (options.isVerbose) {
    for (const OutputFile& file : files) llvm::errs() << "brcc: wrote " << file.path << '\n';
  }
  return true;
}

int compile(const Options& options, const Installation& installation) {
  if (llvm::is_contained({Command::Build, Command::Run, Command::Module}, options.command)) {
    return buildProgram(options, installation);
  }
  bool isSound = true;
  for (const std::string& input : options.inputs) isSound &= translateAndWrite(input, options);
  return isSound ? 0 : 1;
}

bool wantsColour() {
  using llvm::sys::Process;
  return Process::StandardErrIsDisplayed() && Process::GetEnv("TERM").value_or("dumb") != "dumb" &&
         Process::GetEnv("NO_COLOR").value_or("").empty();
}

int run(llvm::ArrayRef<const char*> arguments) {
  llvm::errs().enable_colors(wantsColour());
  Diagnostics diagnostics(llvm::errs(), {});
  Options options = parseOptions(arguments.drop_front(), diagnostics);
  if (diagnostics.hasErrors()) return 1;
  if (options.command == Command::Help) {
    printHelp(llvm::outs());
    return 0;
  }
  if (options.command == Command::Version) {
    llvm::outs() << "brcc " BROOK_VERSION "\n";
    return 0;
  }

  const Installation installation = Installation::aroundExecutable(arguments.front());
  const bool listsDevices = options.command == Command::Devices;
  const std::string needed = listsDevices ? installation.deviceLister
                                          : installation.includeDirectory + "/brook/generated.h";
  if (!llvm::sys::fs::exists(needed)) {
    diagnostics.report({}, Diag::RuntimeNotFound, needed);
    return 1;
  }
  if (listsDevices) return runCommand({needed}, options.isVerbose, diagnostics);
  options.language.runtimeIncludeDirectory = installation.includeDirectory;
  if (options.command == Command::Lsp)
    return lsp::serve(options.language, options.kernels, options.diagnostics);
  const std::shared_ptr<Workers> workers = makeWorkers();
  options.kernels.workers = workers.get();

  PassLog passLog(llvm::errs(), options.printedPasses);
  if (options.timesPasses || !options.printedPasses.empty()) {
    options.kernels.passLog = &passLog;
    options.usesCache = false;
  }
  const int status = compile(options, installation);
  if (options.timesPasses) passLog.printTimes();
  return status;
}

}  // namespace
}  // namespace brcc

int main(int argc, char** argv) {
  llvm::sys::PrintStackTraceOnErrorSignal(argv[0]);
  int status = 0;
  llvm::thread(std::optional(brcc::kStackBytes), [&] {
    status = brcc::run({argv, static_cast<size_t>(argc)});
  }).join();
  return status;
}
