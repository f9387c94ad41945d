// The other name by which BrookGPU programs include the runtime.
#ifndef BROOK_BRT_HPP
#define BROOK_BRT_HPP

#include "brook/brook.hpp"

#endif
