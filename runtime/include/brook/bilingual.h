// Lets one text be both Brook and C++. Programs do not use this header themselves.
//
// brcc reads <brook/math.h>, <brook/random.h> and the headers in brook/math/ as kernels, which see
// none of the program's names. To the C++ compiler the same lines are inline functions. They lie in
// a namespace beside their types, and are found through their arguments, so they take no name from
// the program.
#ifndef BROOK_BILINGUAL_H
#define BROOK_BILINGUAL_H

#include <cmath>

#include "brook/vector_types.h"

#ifdef BROOK_READS_KERNELS
#define BROOK_KERNEL kernel
#define BROOK_OUT(Type, name) out Type name<>
#else
#define BROOK_KERNEL inline
#define BROOK_OUT(Type, name) Type& name
#endif

#endif
