// Sharing and handing over the memory of streams, for libraries that compute in several passes.
#ifndef BROOK_MEMORY_H
#define BROOK_MEMORY_H

#include <stddef.h>

#include "brook/export.h"
#include "brook/handles.h"

namespace brook::memory {

/// A new stream whose elements are unspecified, which saves clearing it. It has its memory already.
BROOK_API stream scratch(const abi::ElementType* type, const Shape& shape);

/// The first bytes of `source`, in row-major order, under another type and shape. It shares
/// the memory if the shape and the size of an element stay. Otherwise it is a copy if `source` has
/// gaps, or starts inside a row of the new shape.
BROOK_API stream reinterpret(const stream& source, const abi::ElementType* type,
                             const Shape& shape);

/// `to` gets the bytes of `from`, a whole stream of as many, whose own become unspecified.
struct Donation {
  stream from;
  stream to;
};

/// Makes all the donations, or throws and changes no `to`. Whole streams exchange their memory, and
/// views are copied on the device.
BROOK_API void donate(const Donation* donations, size_t count);

/// Makes `streamCount` leave out `count` elements from `first` on, until one of them is written.
BROOK_API void markPadding(const stream& whole, size_t first, size_t count);

}  // namespace brook::memory

#endif
