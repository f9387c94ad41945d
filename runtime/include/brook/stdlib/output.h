#ifndef BROOK_STDLIB_OUTPUT_H
#define BROOK_STDLIB_OUTPUT_H

#include "brook/handles.h"

namespace brook {

/// An output parameter of the standard library. Pass a stream.
///
/// A variable is written in place if it has the right shape and element type, and is replaced
/// otherwise. A view, a temporary or a constant handle cannot be replaced, so it must fit.
class Output {
public:
  Output(stream& variable) : handle_(&variable), variable_(&variable) {}
  Output(const stream& handle) : handle_(&handle) {}

  const stream& handle() const { return *handle_; }
  /// Null if the handle cannot be assigned.
  stream* variable() const { return variable_; }

private:
  const stream* handle_;
  stream* variable_ = nullptr;
};

}  // namespace brook

#endif
