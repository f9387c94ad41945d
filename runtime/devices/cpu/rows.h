// Boxes of the values that a tiled chain moves, in memory or on a belt.
#ifndef BROOK_DEVICES_CPU_ROWS_H
#define BROOK_DEVICES_CPU_ROWS_H

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace brook::detail {

struct Interval {
  int64_t begin;
  int64_t end;

  int64_t length() const { return end - begin; }
  bool isEmpty() const { return end <= begin; }
  Interval operator&(Interval other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// Where a value's element at the coordinates (0, 0) is, or would be, and how the others follow.
struct Rows {
  uintptr_t origin;
  int64_t rowBytes;
  int64_t columnBytes;

  std::byte* at(int64_t row, int64_t column) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the origin may lie outside any object.
    return reinterpret_cast<std::byte*>(origin + row * rowBytes + column * columnBytes);
  }
  /// One row of a value with three axes, whose columns are then rows of elements.
  Rows plane(int64_t row, int64_t elementSize) const {
    return {origin + row * rowBytes, columnBytes, elementSize};
  }
};

void copyBox(const Rows& to, const Rows& from, Interval rows, Interval columns,
             bool isStreamed = false);

/// Copies all of a box but a hole, which need not lie within it.
void copyAround(const Rows& to, const Rows& from, Interval rows, Interval columns,
                Interval holeRows, Interval holeColumns);

}  // namespace brook::detail

#endif
