#include "brook/memory.h"

#include <optional>
#include <span>
#include <vector>

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"
#include "api/own_memory.h"

namespace brook::memory {

using namespace detail;

namespace {

/// The view of `extents` elements of `size` bytes from byte `start` on, as a range of the slowest
/// axis of a longer stream. There is none if `start` lies inside a step of that axis.
std::optional<abi::View> viewFrom(uint64_t start, const Extents& extents, uint32_t size) {
  const unsigned outer = outermostAxis(extents);
  const uint64_t stepBytes = volume(extents) / extents[outer] * size;
  const uint64_t steps = start / stepBytes;
  if (start % stepBytes != 0 || steps + extents[outer] > UINT32_MAX) return std::nullopt;
  Extents origin = {};
  Extents longer = extents;
  origin[outer] = static_cast<uint32_t>(steps);
  longer[outer] += origin[outer];
  return partOf(denseView(longer), origin, extents);
}

bool exchangesMemory(const Window& to) { return to.isWhole && !to.storage->isPinned(); }

/// Takes all the memory that the donation needs.
void prepare(const Window& from, const Window& to, Device& device) {
  from.storage->forReading(device);
  if (!exchangesMemory(to)) to.storage->forUpdating(device);
}

void complete(const Window& from, const Window& to, Device& device) {
  if (exchangesMemory(to)) {
    to.storage->exchangeContents(*from.storage);
  } else {
    const Region source = {from.storage->forReading(device), denseView(to.extents()),
                           to.type->size};
    device.copyRegion(to.regionOn(device, to.storage->forUpdating(device)), source);
  }
  to.noteWritten(to.view);
}

}  // namespace

stream scratch(const abi::ElementType* type, const Shape& shape) {
  stream fresh(type, shape);
  guarded([&] {
    Storage& storage = *HandleAccess::of(fresh)->storage;
    const Turn turn = takeTurn();
    storage.replace(storage.allocate(currentDevice()));
  });
  return fresh;
}

stream reinterpret(const stream& source, const abi::ElementType* type, const Shape& shape) {
  return guarded([&] {
    const Window& window = requireHandle(source, "reinterpret");
    if (window.slabOf) fail("the stream", kOnlyForTransfers);
    if (!type) fail("reinterpret: the element type is null");
    const Extents extents = checkedExtents(shape, type->size);
    const uint64_t bytes = volume(extents) * type->size;
    if (bytes > window.bytes())
      fail("reinterpret: the new shape has ", bytes, " bytes, but the stream has ", window.bytes());
    if (bytes == 0) return stream(type, shape);

    const auto aliasOf = [&](const abi::View& view) {
      stream alias = makeHandle({window.storage, keepType(*type), shape.rank, view});
      HandleAccess::of(alias)->isView = !HandleAccess::of(alias)->isWhole;
      return alias;
    };
    if (type->size == window.type->size && shape == source.shape()) return aliasOf(window.view);
    const auto view = viewFrom(window.view.offset * window.type->size, extents, type->size);
    const bool hasGaps = window.storage->isPinned() && window.storage->loan()->hasGaps();
    if (view && window.isDense && !hasGaps) return aliasOf(*view);
    const stream dense = scratch(window.type, source.shape());
    dense.assign(source);
    return reinterpret(dense, type, shape);
  });
}

void donate(const Donation* donations, size_t count) {
  guarded([&] {
    std::vector<std::pair<const Window*, const Window*>> moves;
    std::vector<Claimable*> storages;
    for (const Donation& donation : std::span(donations, count)) {
      const Window& from = requireHandle(donation.from, "donate");
      const Window& to = requireHandle(donation.to, "donate");
      if (from.bytes() != to.bytes())
        fail("donate: the donor has ", from.bytes(), " bytes, but the recipient has ", to.bytes());
      if (from.slabOf || to.slabOf) fail("an output", kOnlyForTransfers);
      if (to.count == 0) continue;
      if (!from.isWhole || from.storage == to.storage)
        fail("donate: the donor must be a whole stream, and not the recipient's");
      if (from.storage->isPinned()) fail("donate: the donor cannot be wrapped memory");
      requireWritable(to, "donate");
      moves.emplace_back(&from, &to);
      storages.insert(storages.end(), {from.storage.get(), to.storage.get()});
    }

    const Turn turn = takeTurn();
    const Claims claims = claimElements(storages);
    Device& device = currentDevice();
    for (const auto& [from, to] : moves) prepare(*from, *to, device);
    // Copies go first, since only they can still fail, and only if the driver does.
    for (const bool isExchange : {false, true}) {
      for (const auto& [from, to] : moves) {
        if (exchangesMemory(*to) == isExchange) complete(*from, *to, device);
      }
    }
  });
}

void markPadding(const stream& whole, size_t first, size_t count) {
  guarded([&] {
    const Window& window = requireHandle(whole, "markPadding");
    if (!window.isWhole || first > window.count || count > window.count - first)
      fail("markPadding: the padding must lie within a whole stream");
    const Turn turn = takeTurn();
    window.storage->padding = {first * window.type->size, (first + count) * window.type->size};
  });
}

}  // namespace brook::memory
