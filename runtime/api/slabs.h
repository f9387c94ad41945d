// Transfers of a window that has `slabOf`. They are called within a turn, with its storage claimed.
#ifndef BROOK_API_SLABS_H
#define BROOK_API_SLABS_H

#include "base/host_region.h"
#include "stream/window.h"

namespace brook::detail {

void uploadToSlab(const Window& window, const HostRegion& source);
void downloadFromSlab(const Window& window, const HostRegion& destination);

}  // namespace brook::detail

#endif
