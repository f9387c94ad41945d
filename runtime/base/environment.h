#ifndef BROOK_BASE_ENVIRONMENT_H
#define BROOK_BASE_ENVIRONMENT_H

#include <cstdlib>
#include <string_view>

namespace brook::detail {

/// The value of an environment variable. One that is unset reads as empty.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace brook::detail

#endif
