// The seam through which a stream can keep its errors instead of throwing them.
#ifndef BROOK_API_ERROR_SINK_H
#define BROOK_API_ERROR_SINK_H

#include <cstdint>

#include "brook/error.h"
#include "brook/handles.h"

namespace brook::detail {

enum class Operation : uint8_t { Read, Write, Assign, Domain, Wait };

/// A stream and all its views share one. It is used outside any turn.
class ErrorSink {
public:
  virtual ~ErrorSink() = default;

  /// Throws if the stream could not be made.
  virtual void requireMade(const char* operation) const = 0;
  /// Throws if its elements come from an operation that failed.
  virtual void requireSound(const char* operation) const = 0;

  virtual void record(Operation operation, const error& failure) = 0;
  /// What `domain` returns once its failure has been recorded.
  virtual stream failedView(const abi::ElementType& type, const error& failure) const = 0;
};

}  // namespace brook::detail

#endif
