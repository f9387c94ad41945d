#ifndef BROOK_BASE_FAIL_H
#define BROOK_BASE_FAIL_H

#include <concepts>
#include <string>
#include <string_view>

namespace brook::detail {

inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, std::integral auto part) { text += std::to_string(part); }

/// Joins strings and integers, whatever the locale.
std::string concat(const auto&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// The message of the last brook::error that this thread has made, or an empty text.
const char* latestError();

/// `action` runs when an error that nothing catches has been printed, before the process ends.
void beforeFatalExit(void (*action)());

[[noreturn]] void throwError(const std::string& message);

/// Throws a brook::error whose message is the joined parts.
[[noreturn, gnu::cold, gnu::noinline]] void fail(const auto&... parts) {
  throwError(concat(parts...));
}

}  // namespace brook::detail

#endif
