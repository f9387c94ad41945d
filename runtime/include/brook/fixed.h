// Makes the element type `fixed` global. Beside it, the manipulator must be written `std::fixed`.
#ifndef BROOK_FIXED_H
#define BROOK_FIXED_H

#include "brook/vector_types.h"

using ::brook::fixed_point::fixed;

#endif
