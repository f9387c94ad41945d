// The holes family with BrookGPU's signatures, for programs that declare it by hand. A program's
// own definition takes the place of one of these, and the library never calls them.
#include "brook/stdlib/holes.h"

#define BROOK_LINKAGE BROOK_API
#define BROOK_PARAMETER(T) T
#define BROOK_STREAM ::brook::stream
BROOK_ALL_HOLES  // NOLINT(misc-use-internal-linkage): no header declares them.
