#ifndef BROOK_BASE_ENVIRONMENT_H
#define BROOK_BASE_ENVIRONMENT_H

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace brook::detail {

/// The value of an environment variable. One that is unset reads as empty.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// The whole number in a variable, or `unset`. Nothing if it holds anything else.
inline std::optional<uint64_t> numberInEnvironment(const char* name, uint64_t unset) {
  const std::string_view text = environment(name);
  if (text.empty()) return unset;
  uint64_t number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  return status == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace brook::detail

#endif
