#ifndef BROOK_STREAM_ITERATOR_H
#define BROOK_STREAM_ITERATOR_H

#include "base/host_vector.h"
#include "stream/window.h"

namespace brook::detail {

/// The range of an iterator with the type and shape of `values`, whose bounds are elements too.
abi::IteratorRange iteratorRange(const Window& values, const void* low, const void* high);

/// The components of an iterator's elements in row-major order, `length` in all.
HostVector<float> iteratorValues(const abi::IteratorRange& range, uint64_t length);

}  // namespace brook::detail

#endif
