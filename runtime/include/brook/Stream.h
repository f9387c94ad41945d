// The typed interface for C++ code.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

// Brook+ programs count on getting these from here.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <type_traits>
#include <vector>

#include "brook/typed_stream.h"

namespace brook {

template <class T>
auto Stream<T>::toVector() const {
  // A std::vector<bool> has no array to copy into.
  constexpr bool kIsBool = detail::kIsSame<T, bool>;
  std::vector<std::conditional_t<kIsBool, char, T>> values(elementCount());
  detail::writeChecked(*this, type(), values.data(), values.size());
  if constexpr (kIsBool) {
    return std::vector<bool>(values.begin(), values.end());
  } else {
    return values;
  }
}

}  // namespace brook

#endif
