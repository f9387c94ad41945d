// The conditions in which a generated kernel runs, however it is launched.
#ifndef BROOK_FUZZ_CONDITIONS_H
#define BROOK_FUZZ_CONDITIONS_H

#include <stdlib.h>

/// A kernel that trusts uninitialised memory should not be lucky enough to find zeros.
__attribute__((noinline)) inline void dirtyTheStack() {
  volatile unsigned long litter[1 << 14];
  for (volatile unsigned long& word : litter) word = 0x7777777777777777;
}

/// Whether this is the target `threads`, on which each kernel has a number of threads of its own.
inline bool usesThreads() { return getenv("BROOK_FUZZ_THREADS") != nullptr; }

#endif
