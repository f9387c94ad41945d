// The functions that are compiled into libbrook. Programs include <brook/stdlib.h>.
#ifndef BROOK_STDLIB_FUNCTIONS_H
#define BROOK_STDLIB_FUNCTIONS_H

#include "brook/stdlib/holes.h"

#endif
