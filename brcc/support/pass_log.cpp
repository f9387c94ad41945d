#include "support/pass_log.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <ctime>

namespace brcc {
namespace {

std::chrono::nanoseconds timeOfThread() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

void PassLog::printAfter(llvm::StringRef pass, llvm::function_ref<void(llvm::raw_ostream&)> print) {
  if (!llvm::is_contained(printed_, pass) && !llvm::is_contained(printed_, "all")) return;
  // The stream may have no buffer of its own.
  std::string text;
  llvm::raw_string_ostream buffer(text);
  print(buffer);
  const std::scoped_lock lock(mutex_);
  out_ << text;
}

void PassLog::addTime(llvm::StringRef pass, std::chrono::nanoseconds time) {
  const std::scoped_lock lock(mutex_);
  Total& total = totals_[pass.str()];
  total.time += time;
  ++total.runs;
}

void PassLog::printTimes() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<std::string, Total>> rows(totals_.begin(), totals_.end());
  llvm::stable_sort(rows,
                    [](const auto& a, const auto& b) { return a.second.time > b.second.time; });
  Total all;
  for (const Total& each : llvm::make_second_range(rows)) {
    all.time += each.time;
    all.runs += each.runs;
  }
  rows.emplace_back("total", all);
  out_ << "        ms    runs  pass\n";
  for (const auto& [pass, total] : rows) {
    out_ << llvm::formatv("{0,10:f2}{1,8}  {2}\n",
                          std::chrono::duration<double, std::milli>(total.time).count(), total.runs,
                          pass);
  }
}

PassTimer::PassTimer(PassLog* log, llvm::StringRef pass) : log_(log), pass_(pass) {
  if (log_) start_ = timeOfThread();
}

PassTimer::~PassTimer() {
  if (log_) log_->addTime(pass_, timeOfThread() - start_);
}

}  // namespace brcc
