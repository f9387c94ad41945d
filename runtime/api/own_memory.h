// What the rest of this layer needs for the program's own memory. See Note [Pinned storage].
#ifndef BROOK_API_OWN_MEMORY_H
#define BROOK_API_OWN_MEMORY_H

#include <span>

#include "api/context.h"
#include "base/host_region.h"
#include "stream/window.h"

namespace brook::detail {

/// A dense region with its rows `rowBytes` apart instead, unless that is 0. Refuses too few.
HostRegion withRowBytes(HostRegion region, uint64_t rowBytes, const char* operation);

void requireWritable(const Window& window, const char* operation);

/// To be called within a turn, for each handle to pinned storage that ends.
void dropHandleTo(Storage& storage) noexcept;

/// Claims the storages whose elements an operation uses.
[[nodiscard]] inline Claims claimElements(std::span<Claimable* const> storages) {
  Context& shared = context();
  if (shared.loans.hasCopies()) {
    for (const Claimable* storage : storages)
      shared.loans.prepareToUse(*static_cast<const Storage*>(storage));
  }
  return {shared.host.monitor, storages};
}

}  // namespace brook::detail

#endif
