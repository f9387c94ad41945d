// Work in a process of its own.
//
// Clang cannot be interrupted, and text that is half typed is the hardest input that a compiler
// meets. So the server itself never reads a program. A forked copy does, which sees the buffers as
// they were, can be stopped at any time, and takes its memory and its faults with it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>
#include <sys/types.h>

#include <string>

namespace brcc::lsp {

class Job {
public:
  /// Hands over the result, and ends the process.
  using Finish = llvm::function_ref<void(const llvm::json::Value&)>;

  explicit Job(llvm::function_ref<void(Finish)> work);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Stops it, if it still runs.
  ~Job();

  /// Becomes readable when the result comes, or the process dies. Negative if it never started.
  int descriptor() const { return output_; }
  /// Waits for it.
  llvm::Expected<llvm::json::Value> result();

private:
  pid_t process_ = -1;
  int output_ = -1;
  std::error_code startError_;
};

}  // namespace brcc::lsp
