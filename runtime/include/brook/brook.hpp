// The Brook runtime, as C++ programs include it.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

// BrookGPU's header brought these in, and its programs rely on that. core.h does without them.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <iostream>
#include <vector>

#include "brook/compat/host_names.h"
#include "brook/core.h"
#include "brook/fixed.h"
#include "brook/ranks.h"

#endif
