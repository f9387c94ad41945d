#ifndef BROOK_BASE_DEBUGGER_H
#define BROOK_BASE_DEBUGGER_H

#include "brook/abi.h"

namespace brook::detail {

/// Whether a kernel has code for a debugger, and one is attached or BRT_DEBUG says so. Its calls
/// then run at once, in order and on the caller's thread. See Note [Debugging].
bool isDebugged(const abi::Kernel& kernel);

}  // namespace brook::detail

#endif
