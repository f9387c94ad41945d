#include "device/device.h"

#include <algorithm>

#include "base/fail.h"

namespace brook::detail {

void Device::requireRoomFor(uint64_t bytes) const {
  if (bytes > traits_.largestBuffer) {
    fail("out of memory: a stream needs ", bytes, " bytes, and the largest that device '",
         traits_.name, "' can hold has ", traits_.largestBuffer);
  }
}

uint32_t Device::groupWidth(const abi::Entry& entry) const {
  return std::max(traits_.usesGpuForm ? entry.gpuGroup[0] : entry.cpuGroup[0], 1U);
}

}  // namespace brook::detail
