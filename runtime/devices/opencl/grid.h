// The work-items of a launch. See Note [Forms].
#ifndef BROOK_DEVICES_OPENCL_GRID_H
#define BROOK_DEVICES_OPENCL_GRID_H

#include <algorithm>
#include <array>
#include <cstddef>

#include "device/dispatch.h"

namespace brook::detail {

using Size3 = std::array<size_t, 3>;

struct Grid {
  /// NVIDIA's hardware takes no more along y and along z.
  static constexpr size_t kMostGroups = 65535;

  size_t groupItems() const { return local[0] * local[1] * local[2]; }
  uint64_t groups() const { return global[0] * global[1] * global[2] / groupItems(); }

  /// Calls `visit` with parts that every device can launch.
  void forEachPart(const auto& visit) const {
    Grid part = *this;
    for (size_t z = 0; z < global[2]; z += part.global[2]) {
      for (size_t y = 0; y < global[1]; y += part.global[1]) {
        part.offset = {offset[0], y, z};
        part.global[1] = std::min(global[1] - y, kMostGroups * local[1]);
        part.global[2] = std::min(global[2] - z, kMostGroups * local[2]);
        visit(part);
      }
    }
  }

  Size3 global;
  Size3 local;
  Size3 offset = {};
};

Grid lanesGrid(const Dispatch& dispatch);

/// With `columns` work-items along x. If the size of a group is free, it is at most `mostItems`.
Grid gpuGrid(const Dispatch& dispatch, size_t columns, size_t mostItems);

}  // namespace brook::detail

#endif
