#ifndef BROOK_DEVICES_CPU_ISA_H
#define BROOK_DEVICES_CPU_ISA_H

#include "brook/abi.h"

namespace brook::detail {

/// The index into Entry::native for this machine: its best, or a lower one that BRT_ISA names.
unsigned isaLevel();

/// The best machine code at or below a level. Null if there is none.
abi::NativeFunction* nativeCode(abi::NativeFunction* const (&code)[abi::kLevelCount],
                                unsigned level);

}  // namespace brook::detail

#endif
