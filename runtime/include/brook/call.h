// What a generated stub calls. Programs do not use this header themselves.
#ifndef BROOK_CALL_H
#define BROOK_CALL_H

#include "brook/abi.h"

namespace brook::detail {

/// Checks and schedules a call. `arguments` has one pointer for each declared parameter: to the
/// value of a constant, to the `brook::iter` of an iterator, and otherwise to a `brook::stream`,
/// which is rebound if the parameter is a vout.
__attribute__((visibility("default"))) void call(const abi::Kernel& kernel,
                                                 const void* const* arguments);

/// Like `call` for a reduce function, but the accumulator's pointer is to a host variable.
__attribute__((visibility("default"))) void reduceToVariable(const abi::Kernel& kernel,
                                                             const void* const* arguments);

}  // namespace brook::detail

#endif
