#ifndef BROOK_STREAM_ITERATOR_H
#define BROOK_STREAM_ITERATOR_H

#include "base/host_vector.h"
#include "brook/abi.h"

namespace brook::detail {

/// The elements of an iterator in row-major order, each of `width` floats.
HostVector<float> iteratorValues(const abi::IteratorRange& range, unsigned width);

}  // namespace brook::detail

#endif
