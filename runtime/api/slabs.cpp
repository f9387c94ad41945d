// What a program sees of the ranks: their numbers, and its own slabs. See Note [Ranks].
#include "api/slabs.h"

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"
#include "brook/control.h"
#include "ranks/spread_device.h"

namespace brook {

using namespace detail;

namespace {

Transport::Place placeInJob() {
  return guarded([] {
    const Turn turn = takeTurn();
    Job& job = context().job;
    job.join();
    return Transport::Place{job.rank(), job.count()};
  });
}

Steps stepsOf(const Window& whole) {
  return Steps::along(whole.rank - 1, whole.view, whole.type->size);
}

Cuts cutsOf(const Window& whole, unsigned ranks) {
  return Slabs{whole.storage->bytes(), whole.storage->stepBytes(), ranks}.cutsOf(stepsOf(whole));
}

/// This rank's range of the slowest axis.
Part slabOf(const Window& whole, Transport::Place place) {
  if (whole.count == 0) return {0, place.rank == 0 ? whole.view.extent[whole.rank - 1] : 0};
  const Cuts cuts = cutsOf(whole, place.count);
  return {cuts[place.rank], cuts[place.rank + 1]};
}

/// Calls `transfer(device, region)` with this rank's own device, unless the window is empty.
void accessSlab(const Window& window, bool isWriting, const auto& transfer) {
  Device& device = currentDevice();
  if (!device.traits().isSpread) fail("a localPart cannot be used in the child of a fork");
  auto& spread = static_cast<SpreadDevice&>(device);
  Storage& storage = *window.storage;
  Memory memory = isWriting ? storage.forUpdating(device) : storage.forReading(device);
  const char* name = isWriting ? "streamRead of a localPart" : "streamWrite of a localPart";
  device.measure(name, window.bytes(), [&] {
    spread.accessParts(name, memory, stepsOf(*window.slabOf),
                       cutsOf(*window.slabOf, context().job.count()), isWriting,
                       [&](SpreadBuffer& buffer) {
                         if (window.count == 0) return;
                         buffer.cover({}, window.type->size);
                         transfer(spread.own(), buffer.local(window.view, window.type->size));
                       });
  });
}

}  // namespace

int detail::ownRank() { return static_cast<int>(placeInJob().rank); }

int detail::ranksInJob() { return static_cast<int>(placeInJob().count); }

stream stream::localPart() const {
  return guarded([&] {
    const Handle& whole = requireHandle(*this, "localPart");
    if (whole.slabOf) return *this;
    const Transport::Place place = placeInJob();
    const Part slab = slabOf(whole, place);
    int64_t low[kMaxRank] = {};
    int64_t high[kMaxRank] = {};
    std::ranges::copy(whole.view.extent, high);
    low[whole.rank - 1] = static_cast<int64_t>(slab.begin);
    high[whole.rank - 1] = static_cast<int64_t>(slab.end);
    stream part = domain(whole.rank, low, high);
    if (place.count > 1 && whole.count != 0)
      HandleAccess::of(part)->slabOf = std::make_shared<Window>(whole);
    return part;
  });
}

int64_t stream::localOffset() const {
  return guarded([&] {
    const Window& window = requireHandle(*this, "localOffset");
    return static_cast<int64_t>(
        slabOf(window.slabOf ? *window.slabOf : window, placeInJob()).begin);
  });
}

void detail::uploadToSlab(const Window& window, const HostRegion& source) {
  accessSlab(window, true,
             [&](Device& own, const Region& region) { own.uploadRegion(region, source); });
  window.noteWritten(window.slabOf->view);
}

void detail::downloadFromSlab(const Window& window, const HostRegion& destination) {
  accessSlab(window, false,
             [&](Device& own, const Region& region) { own.downloadRegion(region, destination); });
}

}  // namespace brook
