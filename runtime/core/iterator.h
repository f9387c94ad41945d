#ifndef BROOK_CORE_ITERATOR_H
#define BROOK_CORE_ITERATOR_H

#include <vector>

#include "brook/abi.h"

namespace brook::detail {

/// The elements of an iterator in row-major order, each of `width` floats.
std::vector<float> iteratorValues(const abi::IteratorRange& range, unsigned width);

}  // namespace brook::detail

#endif
