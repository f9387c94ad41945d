#include "driver/process.h"

#include <fcntl.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Program.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace brcc {
namespace {

constexpr int kSignalStatusBase = 128;

Ending run(CommandLine command, const posix_spawn_file_actions_t* actions) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  pid_t child = 0;
  if (const int error =
          posix_spawnp(&child, arguments.front(), actions, nullptr, arguments.data(), environ)) {
    return {1, error};
  }
  int status = 0;
  if (llvm::sys::RetryAfterSignal(-1, ::waitpid, child, &status, 0) < 0) return {1};
  return {WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status)};
}

}  // namespace

std::string spellCommand(const CommandLine& command) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const std::string& argument : command) {
    llvm::sys::printArg(out, argument, /*Quote=*/false);
    out << (&argument == &command.back() ? '\n' : ' ');
  }
  return text;
}

int runCommand(const CommandLine& command, bool isVerbose, Diagnostics& diagnostics) {
  if (isVerbose) llvm::errs() << spellCommand(command);
  const InterruptShield shield;
  const Ending ending = run(command, nullptr);
  explain(ending, command, diagnostics);
  return ending.status;
}

Ending runLogged(const CommandLine& command, const std::string& log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const Ending ending = run(command, &actions);
  posix_spawn_file_actions_destroy(&actions);
  return ending;
}

void explain(const Ending& ending, const CommandLine& command, Diagnostics& diagnostics) {
  if (ending.error == 0) return;
  diagnostics.report({}, Diag::CannotRun, command.front(), llvm::sys::StrError(ending.error));
}

// A child inherits the ignoring of a signal, but not a handler that does nothing.
InterruptShield::InterruptShield() : previous_(std::signal(SIGINT, [](int) {})) {
  if (previous_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

InterruptShield::~InterruptShield() { std::signal(SIGINT, previous_); }

}  // namespace brcc
