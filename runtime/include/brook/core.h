// The Brook runtime: streams, their operators, and the vector types. Generated code includes
// this and not brook.hpp, because it is much quicker to parse.
#ifndef BROOK_CORE_H
#define BROOK_CORE_H

#include <stddef.h>

#include "brook/compat/operators.h"
#include "brook/compat/session.h"
#include "brook/compat/write_control.h"
#include "brook/control.h"
#include "brook/element_traits.h"
#include "brook/error.h"
#include "brook/export.h"
#include "brook/handles.h"
#include "brook/shape.h"
#include "brook/vector_types.h"

/// Copies dense host data into a stream. The data may be reused as soon as this returns.
inline void streamRead(const ::brook::stream& destination, const void* source) {
  destination.read(source);
}

/// Copies a stream to dense host data.
inline void streamWrite(const ::brook::stream& source, void* destination) {
  source.write(destination);
}

// A handle converts to a pointer, but not to one to its elements.
void streamRead(const ::brook::stream&, const ::brook::stream&) = delete;
void streamWrite(const ::brook::stream&, const ::brook::stream&) = delete;

/// Exchanges two variables. No elements move.
inline void streamSwap(::brook::stream& first, ::brook::stream& second) { first.swap(second); }

/// The extents with x first. Unused components are 0.
BROOK_API float4 streamSize(const ::brook::stream& source);

/// The number of elements, not counting the padding that follows the pushes of a `vout`.
BROOK_API size_t streamCount(const ::brook::stream& source);

/// Prints a line for each row. The flag is accepted for old programs and changes nothing.
BROOK_API void streamPrint(const ::brook::stream& source, bool flatten = false);

#endif
