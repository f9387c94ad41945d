// What a brook::stream points to.
#ifndef BROOK_API_HANDLE_H
#define BROOK_API_HANDLE_H

#include <atomic>
#include <memory>

#include "api/error_sink.h"
#include "api/thread_settings.h"
#include "brook/handles.h"
#include "stream/window.h"

namespace brook::detail {

/// Once the program has it, only the count of references ever changes.
struct Handle : Window {
  /// Gives it the window that it stands for.
  void open(Window window);

  std::atomic<size_t> references = 1;
  /// Slowest axis first, and then 1.
  Extents declaredExtents = {1, 1, 1, 1};
  bool isView = false;
  /// Null unless the stream records its errors.
  std::shared_ptr<ErrorSink> errors;
};

struct HandleAccess {
  /// Null for an empty handle.
  static Handle* of(const stream& handle) { return handle.handle_; }
  static const stream& values(const iter& iterator) { return iterator.values_; }
  /// A handle that is still to be opened.
  static stream unopened() {
    stream handle;
    handle.handle_ = new Handle;
    return handle;
  }
};

/// These are called outside any turn.
stream makeHandle(Window window);
const abi::ElementType& keepType(const abi::ElementType& type);

/// Refuses a negative extent, and a size that overflows.
Extents checkedExtents(const Shape& shape, uint32_t elementSize);

/// Refuses an empty handle, which `operation` cannot use.
const Handle& requireHandle(const stream& handle, const char* operation);

/// Runs the body of a member of `subject`. Returns false if it failed and `subject` recorded that.
bool attempt(const stream& subject, Operation operation, const auto& body) {
  return guarded([&] {
    const Handle* handle = HandleAccess::of(subject);
    try {
      reportingMemory(body);
      return true;
    } catch (const error& failure) {
      if (!handle || !handle->errors) throw;
      handle->errors->record(operation, failure);
      return false;
    }
  });
}

}  // namespace brook::detail

#endif
