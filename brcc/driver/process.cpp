#include "driver/process.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <optional>

namespace brcc {
namespace {

constexpr int kSignalStatusBase = 128;

void echo(const CommandLine& command) {
  for (const std::string& argument : command) {
    llvm::sys::printArg(llvm::errs(), argument, /*Quote=*/false);
    llvm::errs() << (&argument == &command.back() ? '\n' : ' ');
  }
}

std::optional<pid_t> start(CommandLine command, bool isInterruptible, Diagnostics& diagnostics) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  sigset_t restored;
  sigemptyset(&restored);
  if (isInterruptible) sigaddset(&restored, SIGINT);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments.front(), nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return child;
  diagnostics.report({}, Diag::CannotRun, command.front(), llvm::sys::StrError(error));
  return std::nullopt;
}

int waitFor(pid_t child) {
  int status = 0;
  if (llvm::sys::RetryAfterSignal(-1, ::waitpid, child, &status, 0) < 0) return 1;
  return WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

int runCommands(llvm::ArrayRef<CommandLine> commands, bool isVerbose, Diagnostics& diagnostics) {
  // Ctrl-C reaches the children too. brcc outlives them, to remove its temporary files.
  const auto previous = std::signal(SIGINT, SIG_IGN);
  const auto restore = llvm::make_scope_exit([&] { std::signal(SIGINT, previous); });

  const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  std::deque<pid_t> running;
  int failure = 0;
  while (!running.empty() || (failure == 0 && !commands.empty())) {
    if (failure == 0 && !commands.empty() && running.size() < cores) {
      if (isVerbose) echo(commands.front());
      const auto child = start(commands.front(), previous != SIG_IGN, diagnostics);
      if (child) running.push_back(*child);
      if (!child) failure = 1;
      commands = commands.drop_front();
    } else {
      const int status = waitFor(running.front());
      running.pop_front();
      if (failure == 0) failure = status;
    }
  }
  return failure;
}

}  // namespace brcc
