#ifndef BROOK_SHAPE_H
#define BROOK_SHAPE_H

#include <stdint.h>

#include "brook/abi.h"

namespace brook {

/// The extents of a stream in declaration order, slowest axis first: `Shape{height, width}`.
/// They are checked when a stream is made from them.
struct Shape {
  /// Takes a number of any type, without the narrowing errors of a brace list.
  struct Extent {
    template <class Number, class = decltype(static_cast<int64_t>(Number()))>
    constexpr Extent(Number number) : value(static_cast<int64_t>(number)) {
      if (value < 0 && number > Number()) value = INT64_MAX;
    }
    int64_t value;
  };

  constexpr Shape() = default;
  constexpr Shape(Extent x) : rank(1), extents{x.value} {}
  constexpr Shape(Extent y, Extent x) : rank(2), extents{y.value, x.value} {}
  constexpr Shape(Extent z, Extent y, Extent x) : rank(3), extents{z.value, y.value, x.value} {}
  constexpr Shape(Extent w, Extent z, Extent y, Extent x)
      : rank(4), extents{w.value, z.value, y.value, x.value} {}

  constexpr int64_t operator[](unsigned axis) const { return extents[axis]; }

  friend constexpr bool operator==(const Shape& a, const Shape& b) {
    bool same = a.rank == b.rank;
    for (unsigned axis = 0; same && axis < a.rank; ++axis) same = a[axis] == b[axis];
    return same;
  }
  friend constexpr bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

  unsigned rank = 0;
  int64_t extents[abi::kMaxRank] = {};
};

}  // namespace brook

#endif
