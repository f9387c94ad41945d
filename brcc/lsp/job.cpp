#include "lsp/job.h"

#include <fcntl.h>
#include <llvm/Support/Error.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "lsp/transport.h"

namespace brcc::lsp {
namespace {

/// Far more than any file needs. An `#include` of a pipe would wait for ever.
constexpr unsigned kMostSeconds = 60;

[[noreturn]] void runChild(llvm::function_ref<void(Job::Finish)> work, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(kMostSeconds);
  // The standard streams belong to the protocol.
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  work([&](const llvm::json::Value& result) {
    llvm::raw_fd_ostream(output, /*shouldClose=*/true) << result;
    _exit(0);
  });
  _exit(1);
}

}  // namespace

Job::Job(llvm::function_ref<void(Finish)> work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) {
    startError_ = llvm::errnoAsErrorCode();
    return;
  }
  process_ = fork();
  if (process_ == 0) runChild(work, ends[1]);
  if (process_ < 0) {
    startError_ = llvm::errnoAsErrorCode();
    close(ends[0]);
  } else {
    output_ = ends[0];
  }
  close(ends[1]);
}

Job::~Job() {
  if (output_ >= 0) close(output_);
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

llvm::Expected<llvm::json::Value> Job::result() {
  if (startError_) return llvm::errorCodeToError(startError_);
  std::string text;
  while (readSome(output_, text)) continue;
  int status = 0;
  waitpid(std::exchange(process_, -1), &status, 0);
  if (status == 0) return llvm::json::parse(text);
  if (!WIFSIGNALED(status)) return llvm::createStringError("it gave up");
  return llvm::createStringError(WTERMSIG(status) == SIGALRM ? "it took too long"
                                                             : strsignal(WTERMSIG(status)));
}

}  // namespace brcc::lsp
