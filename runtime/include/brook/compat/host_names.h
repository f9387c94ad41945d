// The names that the runtime header of BrookGPU 0.5 gave host code.
#ifndef BROOK_COMPAT_HOST_NAMES_H
#define BROOK_COMPAT_HOST_NAMES_H

#include <stdlib.h>

#ifndef BRTALIGNED
#define BRTALIGNED __attribute__((aligned(16)))
#endif

/// Memory that is aligned to 16 bytes, as malloc's is on every 64-bit system. These are templates,
/// so that a program's own functions of these names are the better match.
template <class = void>
void* brmalloc(size_t bytes) {
  return malloc(bytes);
}
template <class = void>
void brfree(void* memory) {
  free(memory);
}

namespace brook {
using int64 = long long;
}

#endif
