// Makes the element types half to half4 global. A .br file that uses them needs no include.
#ifndef BROOK_HALF_H
#define BROOK_HALF_H

#include "brook/binary16.h"

using ::brook::binary16::half;
using ::brook::binary16::half2;
using ::brook::binary16::half3;
using ::brook::binary16::half4;

#endif
