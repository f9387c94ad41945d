#include "base/host_region.h"

#include <bit>
#include <cstring>

namespace brook::detail {

HostRegion HostRegion::dense(const void* data, const Extents& extents, uint32_t elementSize) {
  return of(data, denseView(extents), elementSize);
}

HostRegion HostRegion::of(const void* buffer, const abi::View& view, uint32_t elementSize) {
  return {static_cast<std::byte*>(const_cast<void*>(buffer)) + view.offset * elementSize,
          extentsOf(view),
          elementSize,
          {view.pitch[0] * elementSize, view.pitch[1] * elementSize, view.pitch[2] * elementSize}};
}

uint64_t HostRegion::span() const {
  if (volume(extents) == 0) return 0;
  uint64_t bytes = rowBytes();
  for (unsigned axis = 1; axis < kMaxRank; ++axis) bytes += (extents[axis] - 1) * pitch[axis - 1];
  return bytes;
}

uint64_t HostRegion::rowOffset(uint64_t row) const {
  uint64_t offset = 0;
  for (unsigned axis = 1; row != 0 && axis < kMaxRank; ++axis) {
    offset += row % extents[axis] * pitch[axis - 1];
    row /= extents[axis];
  }
  return offset;
}

void copyRows(const HostRegion& to, const HostRegion& from) {
  for (uint64_t row = 0; row < from.rowCount(); ++row)
    std::memcpy(to.first + to.rowOffset(row), from.first + from.rowOffset(row), from.rowBytes());
}

bool overlap(const HostRegion& a, const HostRegion& b) {
  const auto startA = std::bit_cast<uintptr_t>(a.first);
  const auto startB = std::bit_cast<uintptr_t>(b.first);
  if (a.span() == 0 || b.span() == 0 || startA + a.span() <= startB || startB + b.span() <= startA)
    return false;
  if (!a.hasGaps() && !b.hasGaps()) return true;
  for (uint64_t rowA = 0, rowB = 0; rowA < a.rowCount() && rowB < b.rowCount();) {
    const uint64_t atA = startA + a.rowOffset(rowA);
    const uint64_t atB = startB + b.rowOffset(rowB);
    if (atA + a.rowBytes() <= atB) {
      ++rowA;
    } else if (atB + b.rowBytes() <= atA) {
      ++rowB;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace brook::detail
