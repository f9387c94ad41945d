// The standard library, as C++ sees it. docs/library.md is its reference.
//
// In a .br file brcc finds another header of this name first, which adds the kernels and the
// functions that take a kernel.
#ifndef BROOK_STDLIB_H
#define BROOK_STDLIB_H

#include "brook/stdlib/functions.h"

#endif
