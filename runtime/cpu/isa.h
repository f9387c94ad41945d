#ifndef BROOK_CPU_ISA_H
#define BROOK_CPU_ISA_H

namespace brook::detail {

/// The index into Entry::native for this machine: its best, or a lower one that BRT_ISA names.
unsigned isaLevel();

}  // namespace brook::detail

#endif
