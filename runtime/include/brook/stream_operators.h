// The global functions on streams that the language has.
#ifndef BROOK_STREAM_OPERATORS_H
#define BROOK_STREAM_OPERATORS_H

#include <stddef.h>

#include "brook/export.h"
#include "brook/handles.h"
#include "brook/vector_types.h"

/// Copies host data into a stream. The overloads are those of `stream::read`.
inline void streamRead(const ::brook::stream& destination, const void* source) {
  destination.read(source);
}
template <class T>
void streamRead(const ::brook::stream& destination, const volatile T* source) {
  destination.read(source);
}
template <class T, size_t Length>
BROOK_INLINE void streamRead(const ::brook::stream& destination, T (&source)[Length]) {
  destination.read(source);
}
template <class Pointer>
BROOK_INLINE void streamRead(const ::brook::stream& destination, Pointer&& source,
                             size_t rowBytes) {
  destination.read(source, rowBytes);
}

/// Copies a stream to host data.
inline void streamWrite(const ::brook::stream& source, void* destination) {
  source.write(destination);
}
template <class T>
void streamWrite(const ::brook::stream& source, volatile T* destination) {
  source.write(destination);
}
template <class T, size_t Length>
BROOK_INLINE void streamWrite(const ::brook::stream& source, T (&destination)[Length]) {
  source.write(destination);
}
template <class Pointer>
BROOK_INLINE void streamWrite(const ::brook::stream& source, Pointer&& destination,
                              size_t rowBytes) {
  source.write(destination, rowBytes);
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
