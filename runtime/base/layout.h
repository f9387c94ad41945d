// Arithmetic on extents and views. Axes are ordered x first, as in abi.h.
#ifndef BROOK_BASE_LAYOUT_H
#define BROOK_BASE_LAYOUT_H

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "brook/abi.h"

namespace brook::detail {

using abi::kMaxRank;
using Extents = std::array<uint32_t, kMaxRank>;

/// The most instances in a launch of one row. It leaves room to round up to whole work-groups
/// within 32 bits.
inline constexpr uint64_t kLongestFlatRow = UINT32_MAX - 0xFFFF;

struct ByteRange {
  uint64_t size() const { return end - begin; }
  bool isEmpty() const { return begin >= end; }
  bool operator==(const ByteRange&) const = default;

  uint64_t begin = 0;
  uint64_t end = 0;
};

inline ByteRange intersection(ByteRange a, ByteRange b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

/// The least range that holds both.
inline ByteRange hull(ByteRange a, ByteRange b) {
  if (a.isEmpty() || b.isEmpty()) return a.isEmpty() ? b : a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

constexpr uint64_t divideRoundingUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) {
  return divideRoundingUp(value, multiple) * multiple;
}

inline uint64_t volume(const Extents& extents) {
  return uint64_t{extents[0]} * extents[1] * extents[2] * extents[3];
}

/// Unlike std::array's operator, this does not call memcmp.
inline bool sameExtents(const Extents& a, const Extents& b) {
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

/// The slowest axis that has more than one element, and x if none has.
inline unsigned outermostAxis(const Extents& extents) {
  unsigned axis = kMaxRank - 1;
  while (axis > 0 && extents[axis] == 1) --axis;
  return axis;
}

inline Extents extentsOf(const abi::View& view) { return std::to_array(view.extent); }

inline uint64_t pitchOf(const abi::View& view, unsigned axis) {
  return axis == 0 ? 1 : view.pitch[axis - 1];
}

/// The view of a whole stream.
abi::View denseView(const Extents& extents);

/// The box of `size` elements from `origin` in a view.
abi::View partOf(abi::View view, const Extents& origin, const Extents& size);

/// The view of `count` consecutive elements of a buffer.
abi::View rowView(uint64_t offset, uint64_t count);

/// Whether the elements are consecutive in the buffer.
bool isDense(const abi::View& view);

/// The number of elements from the first to the last of a view that is not empty, gaps included.
uint64_t spanOf(const abi::View& view);

/// The position of the view's first element in its stream, which must not be empty.
std::array<uint64_t, kMaxRank> cornerOf(const abi::View& view);

/// How many of the view's elements lie before index `end` of its buffer.
uint64_t elementsBefore(const abi::View& view, uint64_t end);

/// Whether a view that is not empty is a box in the grid of its pitches. One that has been reshaped
/// may start anywhere, and so run over the ends of the grid's rows.
bool isBox(const abi::View& view);

/// Whether two boxes of one stream share an element.
bool overlap(const abi::View& a, const abi::View& b);

/// Extents as they are declared, such as "<480, 640>".
std::string describe(const Extents& extents, unsigned rank);

}  // namespace brook::detail

#endif
