// Elements in the host's memory, whose rows may have gaps.
#ifndef BROOK_BASE_HOST_REGION_H
#define BROOK_BASE_HOST_REGION_H

#include <cstddef>

#include "base/layout.h"

namespace brook::detail {

/// Its rows lie at ascending addresses, and share no byte.
struct HostRegion {
  /// One without gaps. It is written only if the caller may write `data`.
  static HostRegion dense(const void* data, const Extents& extents, uint32_t elementSize);
  /// The elements that a view picks from a buffer.
  static HostRegion of(const void* buffer, const abi::View& view, uint32_t elementSize);

  uint64_t rowBytes() const { return uint64_t{extents[0]} * elementSize; }
  uint64_t rowCount() const { return uint64_t{extents[1]} * extents[2] * extents[3]; }
  /// The bytes from the start of the first element to the end of the last, gaps included.
  uint64_t span() const;
  bool hasGaps() const { return span() != rowBytes() * rowCount(); }

  /// How many bytes after the first a row or an element starts, by its number in row-major order.
  uint64_t rowOffset(uint64_t row) const;
  uint64_t elementOffset(uint64_t element) const {
    return rowOffset(element / extents[0]) + element % extents[0] * elementSize;
  }

  bool operator==(const HostRegion&) const = default;

  std::byte* first;
  Extents extents;
  uint32_t elementSize;
  /// In bytes, along y, z and w.
  std::array<uint64_t, kMaxRank - 1> pitch;
};

/// They have the same extents and size of element.
void copyRows(const HostRegion& to, const HostRegion& from);

/// Whether they share a byte. Regions that only interleave do not.
bool overlap(const HostRegion& a, const HostRegion& b);

}  // namespace brook::detail

#endif
