// What the implementations of the C interface share. Programs do not use this header themselves.
#ifndef BROOK_C_SUPPORT_H
#define BROOK_C_SUPPORT_H

#include <exception>

#include "brook/c.h"
#include "brook/error.h"
#include "brook/handles.h"

struct brook_stream {
  brook::stream handle;
  /// Empty unless `handle` holds the values of this.
  brook::iter iterator = {};
};

namespace brook::detail {

/// For brook_last_error.
void keepLastError(const char* message) noexcept;

/// What `body` returns, or null or false if it throws.
template <class Body>
auto catching(const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (const std::exception& failure) {
    keepLastError(failure.what());
  } catch (...) {
    keepLastError("host code threw what is no std::exception");
  }
  return {};
}

template <class Body>
bool succeeds(const Body& body) noexcept {
  return catching([&] { return body(), true; });
}

/// So that the failure of an earlier function, if it goes unnoticed, ends in an error.
template <class T>
T& required(T* pointer) {
  if (!pointer) throw error("an argument of the C interface is a null pointer");
  return *pointer;
}

inline const abi::ElementType* fromC(const brook_type* type) {
  return reinterpret_cast<const abi::ElementType*>(type);
}
inline const brook_type* toC(const abi::ElementType* type) {
  return reinterpret_cast<const brook_type*>(type);
}

}  // namespace brook::detail

#endif
