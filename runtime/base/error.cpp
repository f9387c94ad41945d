#include "brook/error.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>

#include "base/fail.h"

namespace brook {
namespace {

std::terminate_handler previousHandler = nullptr;
std::atomic<void (*)()> lastAction = nullptr;
thread_local char latestMessage[sizeof(error)];

[[noreturn]] void reportUncaughtError() {
  if (const std::exception_ptr current = std::current_exception()) {
    try {
      std::rethrow_exception(current);
    } catch (const error& uncaught) {
      std::cout.flush();
      std::fflush(nullptr);
      std::fprintf(stderr, "brook: error: %s\n", uncaught.what());
      if (const auto action = lastAction.load()) action();
      // Other threads may still be running, so static destructors are not safe.
      std::_Exit(EXIT_FAILURE);
    } catch (...) {
      if (previousHandler) previousHandler();
      std::abort();
    }
  }
  if (previousHandler) previousHandler();
  std::abort();
}

}  // namespace

error::error(const char* message) noexcept {
  std::snprintf(message_, sizeof message_, "%s", message);
  std::snprintf(latestMessage, sizeof latestMessage, "%s", message_);
  static std::once_flag installed;
  std::call_once(installed, [] { previousHandler = std::set_terminate(reportUncaughtError); });
}

const char* error::what() const noexcept { return message_; }

const char* detail::latestError() { return latestMessage; }

void detail::beforeFatalExit(void (*action)()) { lastAction = action; }

void detail::throwError(const std::string& message) { throw error(message.c_str()); }

}  // namespace brook
