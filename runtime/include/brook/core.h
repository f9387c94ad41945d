// The Brook runtime: streams, their operators, and the vector types. Generated code includes
// this and not brook.hpp, because it is much quicker to parse.
#ifndef BROOK_CORE_H
#define BROOK_CORE_H

#include "brook/compat/error_codes.h"
#include "brook/compat/operators.h"
#include "brook/compat/session.h"
#include "brook/compat/stream_interface.h"
#include "brook/compat/write_control.h"
#include "brook/control.h"
#include "brook/element_traits.h"
#include "brook/error.h"
#include "brook/handles.h"
#include "brook/shape.h"
#include "brook/stream_operators.h"
#include "brook/vector_types.h"

#endif
