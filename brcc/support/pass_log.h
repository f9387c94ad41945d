// What `--print-after` and `--time-passes` show. Several threads may use one log.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace brcc {

class PassLog {
public:
  /// `printed` names the passes whose results are shown, or holds "all".
  PassLog(llvm::raw_ostream& out, std::vector<std::string> printed)
      : out_(out), printed_(std::move(printed)) {}

  /// Calls `print` if what that pass leaves is to be shown.
  void printAfter(llvm::StringRef pass, llvm::function_ref<void(llvm::raw_ostream&)> print);
  void addTime(llvm::StringRef pass, std::chrono::nanoseconds time);
  /// A table of the passes that have run, the slowest first.
  void printTimes();

private:
  struct Total {
    std::chrono::nanoseconds time{};
    unsigned runs = 0;
  };

  llvm::raw_ostream& out_;
  std::vector<std::string> printed_;
  std::mutex mutex_;
  std::map<std::string, Total> totals_;
};

/// Counts the processor time of its thread, for as long as it lives, as one run of a pass.
class PassTimer {
public:
  /// `log` may be null.
  PassTimer(PassLog* log, llvm::StringRef pass);
  PassTimer(const PassTimer&) = delete;
  PassTimer& operator=(const PassTimer&) = delete;
  ~PassTimer();

private:
  PassLog* log_;
  llvm::StringRef pass_;
  std::chrono::nanoseconds start_{};
};

}  // namespace brcc
