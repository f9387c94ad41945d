#include "devices/opencl/grid.h"

#include <bit>

#include "device/tasks.h"

namespace brook::detail {
namespace {

constexpr size_t kPreferredGroup = 256;
/// In 2D, groups of several rows let neighbouring gathers share cache lines.
constexpr size_t kPreferredGroupWidth = 64;

}  // namespace

Grid lanesGrid(const Dispatch& dispatch) {
  return {{divideRoundingUp(unitCount(dispatch), dispatch.launch.grain), 1, 1}, {1, 1, 1}};
}

Grid gpuGrid(const Dispatch& dispatch, size_t columns, size_t mostItems) {
  const auto& size = dispatch.launch.size;
  const auto& group = dispatch.entry->gpuGroup;
  Size3 local = {group[0], std::max(group[1], 1U), std::max(group[2], 1U)};
  if (group[0] == 0) {
    const size_t items = std::bit_floor(std::min(kPreferredGroup, mostItems));
    local[0] = std::min(items, std::bit_ceil(columns));
    if (size[1] >= kPreferredGroup / kPreferredGroupWidth)
      local[0] = std::min(local[0], kPreferredGroupWidth);
    local[1] = std::min(items / local[0], std::bit_ceil<size_t>(size[1]));
  }
  return {{roundUp(columns, local[0]), roundUp(size[1], local[1]), size_t{size[2]} * size[3]},
          local};
}

}  // namespace brook::detail
