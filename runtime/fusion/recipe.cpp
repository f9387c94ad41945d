#include "fusion/recipe.h"

#include <algorithm>

#include "call/footprint.h"

namespace brook::detail {
namespace {

using abi::Role;

/// A stencil's loop may well be shorter than it counts.
constexpr uint32_t kMostStencilWork = 4 * abi::kMostFusedWork;
constexpr uint32_t kLargestElement = 64;
/// A reach counts as near if it spans at most this part of an axis.
constexpr int64_t kNearShare = 4;

/// The dense shape of the whole storage that has the window as a box, or all 0.
Extents gridOf(const Window& window) {
  if (window.isWhole) return window.extents();
  const uint64_t count = window.storage->bytes() / window.type->size;
  Extents grid = {};
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    const uint64_t outer = axis + 1 < kMaxRank ? pitchOf(window.view, axis + 1) : count;
    const uint64_t pitch = pitchOf(window.view, axis);
    if (pitch == 0 || outer % pitch != 0 || outer / pitch > UINT32_MAX) return {};
    grid[axis] = outer / pitch;
  }
  if (volume(grid) * window.type->size != window.storage->bytes()) return {};
  for (unsigned axis = 0; axis < kMaxRank; ++axis)
    if (cornerOf(window.view)[axis] + window.view.extent[axis] > grid[axis]) return {};
  return grid;
}

/// The window has a grid.
Extents cornerIn(const Window& window) {
  Extents corner = {};
  if (!window.isWhole) std::ranges::copy(cornerOf(window.view), corner.begin());
  return corner;
}

bool isStencil(const Operand& operand) {
  if (operand.role != Role::Gather || !operand.parameter->footprint) return false;
  const abi::Reach& slowest = operand.parameter->footprint[operand.parameter->rank - 1];
  return slowest.termCount != 0 && slowest.scale != 0;
}

const char* obstacleIn(const Call& call, const Operand& operand, const Window& first) {
  if (operand.window && operand.storage().isPinned()) return "uses the program's own memory";
  switch (operand.role) {
  case Role::Input:
  case Role::Iterator:
  case Role::Gather: return nullptr;
  case Role::Survivors: return operand.window ? "runs under a mask" : nullptr;
  case Role::Report: return "prints, asserts or is checked";
  case Role::Output: break;
  default: return "scatters";
  }
  const Window& window = *operand.window;
  if (window.type->size > kLargestElement) return "has large elements";
  const auto writesItToo = [&](const Operand& other) {
    return &other != &operand && other.isWritten() && &other.storage() == &operand.storage();
  };
  if (volume(gridOf(window)) == 0 || gridOf(window) != gridOf(first) ||
      cornerIn(window) != cornerIn(first) || std::ranges::any_of(call.operands, writesItToo)) {
    return "writes to unlike views";
  }
  return nullptr;
}

/// Alone, a partial call works in place. In a pass it may have to copy the rest of its outputs.
bool mayBePartial(const Call& call, const Window& first) {
  const bool coversMost =
      2 * volume(std::to_array(call.dispatch.launch.size)) > volume(gridOf(first));
  return std::ranges::all_of(call.operands, [&](const Operand& output) {
    if (output.role != Role::Output || output.storage().contents()->producer) return true;
    return coversMost && std::ranges::none_of(call.operands, [&](const Operand& other) {
             return other.window && &other.storage() == &output.storage() &&
                    (other.role == Role::Gather || !coincide(*other.window, *output.window));
           });
  });
}

Access::Reach reachOf(const abi::Offsets& offsets, int64_t instances, int64_t extent,
                      int64_t shift) {
  const bool moves = offsets.isKnown && offsets.scale != 0;
  if (!moves || (offsets.scale != abi::kScaleOne && shift != 0))
    return {shift - (instances - 1), shift + extent - 1};
  // Clamping can pull a coordinate towards either end of the view.
  const int64_t overshoot = (instances - 1) * offsets.scale / abi::kScaleOne - (extent - 1);
  return {shift + std::min<int64_t>(offsets.low, -overshoot), shift + std::max(offsets.high, 0),
          offsets.scale};
}

}  // namespace

void WorkingSet::add(const Entry& entry) {
  if (entries_.size() < kMostEntries && !std::ranges::count(entries_, entry))
    entries_.push_back(entry);
}

WorkingSet::WorkingSet(const Call& call) {
  for (const Operand& operand : call.operands) {
    if (!operand.window) continue;
    const Storage& storage = operand.storage();
    // Of a small view, only that much is touched.
    if (2 * operand.window->bytes() > storage.bytes()) add({&storage, storage.bytes()});
    // A call that gathers from its own output needs a second buffer for it.
    const auto writesIt = [&](const Operand& other) {
      return other.isWritten() && &other.storage() == &storage;
    };
    if (operand.role == Role::Gather && std::ranges::any_of(call.operands, writesIt))
      add({&storage.contents(), storage.bytes()});
    const Recipe* producer = recipeOf(*storage.contents());
    if (!producer || !isRead(operand, !operand.window->isWhole)) continue;
    for (const Entry& entry : producer->streams.entries_) add(entry);
  }
}

uint64_t WorkingSet::bytes() const {
  uint64_t sum = 0;
  for (const Entry& entry : entries_) sum += entry.second;
  return sum;
}

bool followsRecipe(Call& call) {
  const bool isPartial = call.isPartial || !call.find(Role::Output)->window->isWhole;
  return std::ranges::any_of(call.operands, [&](const Operand& operand) {
    return isRead(operand, isPartial) && operand.storage().contents()->producer;
  });
}

const char* obstacleToDeferring(Call& call) {
  const Operand* output = call.find(Role::Output);
  if (!output) return "scatters";
  const Window& first = *output->window;
  const ChainRunner& runner = call.device->chainRunner();
  if (first.storage->bytes() / first.type->size < runner.limits().fewestElements) return "is small";
  if (call.kernel->main.cpuGroup[0] != 0) return "has work-groups";
  for (const Operand& operand : call.operands)
    if (const char* obstacle = obstacleIn(call, operand, first)) return obstacle;

  const bool hasStencil = std::ranges::any_of(call.operands, isStencil);
  if (workOf(*call.kernel) > (hasStencil ? kMostStencilWork : abi::kMostFusedWork))
    return "is costly";
  const bool takesStencils = runner.limits().takesStencils;
  const bool isPartial = call.isPartial || !first.isWhole;
  if (isPartial && !(takesStencils && mayBePartial(call, first)))
    return "writes only a part of a stream";
  // The first call of a pipeline has only a part of its streams.
  const uint64_t least = runner.limits().cachedBytes / (followsRecipe(call) ? 1 : 2);
  if ((hasStencil || isPartial) && WorkingSet(call).bytes() < least) return "fits in the cache";
  const auto isResized = [&](const Operand& input) {
    return input.role == Role::Input &&
           !(input.window->isWhole && input.window->extents() == call.domain);
  };
  if (!takesStencils && std::ranges::any_of(call.operands, isResized))
    return "has an input of another shape";
  if (shouldJoinRows(call) && !mayReshape(call)) return "repeats an input over short rows";
  return runner.takes(*call.kernel) ? nullptr : "cannot be fused on this device";
}

void placeSweep(Sweep& sweep, Call& call) {
  const Window& first = *call.find(Role::Output)->window;
  sweep.grid = gridOf(first);
  sweep.corner = cornerIn(first);
  sweep.isPartial = call.isPartial || !first.isWhole;
}

bool isRead(const Operand& operand, bool isPartial) {
  return operand.role == Role::Input || operand.role == Role::Gather ||
         (operand.role == Role::Output && (operand.parameter->isRead || isPartial));
}

Access accessOf(Call& call, const Sweep& sweep, const Operand& operand) {
  const Window& window = *operand.window;
  Access access{operand.parameter, operand.slot, operand.role == Role::Output, false,
                gridOf(window)};
  if (volume(access.grid) == 0) return access;
  const Extents corner = cornerIn(window);
  access.isElementwise = operand.role != Role::Gather && window.extents() == call.domain &&
                         access.grid == sweep.grid && corner == sweep.corner;
  if (access.isElementwise) return access;

  const Footprint footprint = footprintOf(call, operand);
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    abi::Offsets offsets = footprint[axis];
    // A scale applies to the position in the view, which is the coordinate only without a corner.
    offsets.isKnown &= offsets.scale == abi::kScaleOne || sweep.corner[axis] == 0;
    access.reach[axis] = reachOf(offsets, call.domain[axis], window.view.extent[axis],
                                 int64_t{corner[axis]} - sweep.corner[axis]);
  }
  return access;
}

const char* obstacleToFollowing(const Recipe& producer, const Recipe& reader,
                                const Access& access) {
  if (producer.device != reader.device || producer.isLost) return "runs on another device";
  if (access.isElementwise && producer.count() == reader.count()) return nullptr;
  const ChainRunner::Limits& limits = reader.device->chainRunner().limits();
  if (!limits.takesStencils) return "gathers from it";
  if (reader.streams.bytes() < limits.cachedBytes) return "fits in the cache";
  if (access.grid != producer.sweep.grid) return "reads it in another shape";

  // Boxes are cut on the two slowest axes.
  unsigned tried = 0;
  for (unsigned axis = kMaxRank; axis-- > 0 && tried < 2;) {
    const auto [low, high, scale] = access.reach[axis];
    if (access.grid[axis] == 1) continue;
    if ((std::max<int64_t>(high, 0) - std::min<int64_t>(low, 0)) * kNearShare < access.grid[axis])
      return nullptr;
    ++tried;
  }
  return "reads far from its own position";
}

}  // namespace brook::detail
