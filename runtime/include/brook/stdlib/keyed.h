// Filling, counting, grouping and searching by keys. Programs include <brook/stdlib.h>.
#ifndef BROOK_STDLIB_KEYED_H
#define BROOK_STDLIB_KEYED_H

#include <stddef.h>

#include "brook/Stream.h"
#include "brook/stdlib/holes.h"
#include "brook/stdlib/output.h"

namespace brook::stdlib {

/// An argument of any element type. An enum counts as its integer.
struct AnyElement {
  template <class T>
  AnyElement(const T& value) : type(typeOf<T>()), bytes(&value) {}

  template <class T>
  static const abi::ElementType* typeOf() {
    static_assert(__is_trivially_copyable(T), "a stream's elements must be trivially copyable");
    if constexpr (__is_enum(T)) {
      return ElementTraits<__underlying_type(T)>::get();
    } else {
      return ElementTraits<T>::get();
    }
  }

  const abi::ElementType* type;
  const void* bytes;
};

enum class End : bool { Lower, Upper };

BROOK_API void fill(const stream& target, AnyElement value);
BROOK_API void histogram(const stream& keys, const stream& counts);
BROOK_API size_t unique(const stream& keys, Output runKeys);
BROOK_API size_t sumByKey(const stream& keys, const stream& values, Output runKeys, Output totals);
BROOK_API void findBounds(End end, const stream& sorted, const stream& queries, Output positions);
BROOK_API size_t findExtreme(End end, const stream& values);

}  // namespace brook::stdlib

// A program's own function of any of these names is the better match. See Note [Yielding names].

/// Sets every element. A single number is converted, and goes to every component of a vector.
inline void streamFill(brook::stdlib::YieldingStream s, brook::stdlib::AnyElement value) {
  brook::stdlib::fill(s, value);
}

/// Sets `counts[k]` to the number of integer keys that equal k, and ignores keys outside.
inline void streamHistogram(brook::stdlib::YieldingStream keys,
                            brook::stdlib::YieldingStream counts) {
  brook::stdlib::histogram(keys, counts);
}

/// The first key of each run of equal keys, as a 1D stream. Returns the number of runs.
inline size_t streamUnique(brook::stdlib::YieldingStream keys, brook::Output runKeys) {
  return brook::stdlib::unique(keys, runKeys);
}

/// The same, and the sum of the values of each run.
inline size_t streamReduceByKey(brook::stdlib::YieldingStream keys,
                                brook::stdlib::YieldingStream values, brook::Output runKeys,
                                brook::Output totals) {
  return brook::stdlib::sumByKey(keys, values, runKeys, totals);
}

/// For each query, the number of sorted keys that are less than it.
inline void streamLowerBound(brook::stdlib::YieldingStream sorted,
                             brook::stdlib::YieldingStream queries, brook::Output positions) {
  brook::stdlib::findBounds(brook::stdlib::End::Lower, sorted, queries, positions);
}

/// For each query, the number of sorted keys that are not greater than it.
inline void streamUpperBound(brook::stdlib::YieldingStream sorted,
                             brook::stdlib::YieldingStream queries, brook::Output positions) {
  brook::stdlib::findBounds(brook::stdlib::End::Upper, sorted, queries, positions);
}

/// The first position of the least element, skipping NaN. With none, the number of elements.
inline size_t streamArgMin(brook::stdlib::YieldingStream s) {
  return brook::stdlib::findExtreme(brook::stdlib::End::Lower, s);
}

/// The same for the greatest.
inline size_t streamArgMax(brook::stdlib::YieldingStream s) {
  return brook::stdlib::findExtreme(brook::stdlib::End::Upper, s);
}

#endif
