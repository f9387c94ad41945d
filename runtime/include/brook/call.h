// What a generated stub calls. Programs do not use this header themselves.
#ifndef BROOK_CALL_H
#define BROOK_CALL_H

#include "brook/abi.h"
#include "brook/call_options.h"
#include "brook/export.h"

namespace brook::detail {

/// A call as its stub makes it.
struct CallRequest {
  const abi::Kernel& kernel;
  /// A pointer for each declared parameter: to the value of a constant, to the `brook::iter` of an
  /// iterator, and otherwise to a `brook::stream`, which is rebound if the parameter is a vout.
  const void* const* arguments;
  /// Bit i % 32 is set if the pointer of accumulator number i is to a host variable.
  uint32_t variables = 0;
  CallOptions options = {};

  bool isVariable(uint32_t index) const {
    unsigned number = 0;
    for (uint32_t before = 0; before < index; ++before)
      number += kernel.parameters[before].role == abi::Role::Accumulator;
    return (variables >> number % 32 & 1) != 0;
  }
};

/// Checks and schedules exactly this call. The standard library's kernels enter here.
BROOK_API void submit(const CallRequest& request);

/// Throws, for a call by a name that different kernels of the program have.
[[noreturn]] BROOK_API void refuseAmbiguousName(const char* name);

}  // namespace brook::detail

#endif
