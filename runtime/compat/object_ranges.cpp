// The ranges that a thread has set on kernel objects, each for that object's next call.
#include <algorithm>
#include <array>
#include <utility>

#include "api/thread_settings.h"
#include "base/fail.h"
#include "brook/compat/entry.h"

namespace brook::detail {
namespace {

struct PendingRange {
  /// An error that was thrown since it was set may have skipped the call that it was meant for.
  bool isValid() const { return range.isGiven() && failures == threadSettings.failures; }

  abi::Digest object = 0;
  uint64_t failures = 0;
  LaunchRange range;
};

/// Not a vector, which would die before the destructors of the program's statics have made their
/// calls.
struct PendingRanges {
  PendingRange* begin() { return slots.data(); }
  PendingRange* end() { return begin() + used; }

  std::array<PendingRange, 64> slots = {};
  size_t used = 0;
};

constinit thread_local PendingRanges pendingRanges;

PendingRange* find(abi::Digest object) {
  return std::ranges::find_if(pendingRanges, [&](const PendingRange& pending) {
    return pending.object == object && pending.isValid();
  });
}

LaunchRange& rangeOf(abi::Digest object) {
  if (PendingRange* known = find(object); known != pendingRanges.end()) return known->range;
  PendingRange* free = std::ranges::find_if_not(pendingRanges, &PendingRange::isValid);
  if (free == pendingRanges.end()) {
    if (pendingRanges.used == pendingRanges.slots.size())
      fail("more than ", pendingRanges.used, " kernels have a range that waits for their call");
    ++pendingRanges.used;
  }
  *free = {object, threadSettings.failures, {}};
  return free->range;
}

}  // namespace

void setObjectOffset(abi::Digest object, uint4 offset) {
  LaunchRange& range = rangeOf(object);
  range.offset = offset;
  range.hasOffset = true;
}

void setObjectSize(abi::Digest object, uint4 size) {
  LaunchRange& range = rangeOf(object);
  range.size = size;
  range.hasSize = true;
}

LaunchRange takeObjectRange(abi::Digest object) {
  PendingRange* known = find(object);
  return known == pendingRanges.end() ? LaunchRange() : std::exchange(known->range, {});
}

}  // namespace brook::detail
