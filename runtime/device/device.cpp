#include "device/device.h"

#include <algorithm>

#include "base/fail.h"

namespace brook::detail {
namespace {

uint64_t startOf(const Region& region) { return region.view.offset * region.elementSize; }

uint64_t bytesOf(const Region& region) {
  return volume(extentsOf(region.view)) * region.elementSize;
}

}  // namespace

void Device::requireRoomFor(uint64_t bytes) const {
  if (bytes > traits_.largestBuffer) {
    fail("out of memory: a stream needs ", bytes, " bytes, and the largest that device '", name(),
         "' can hold has ", traits_.largestBuffer);
  }
}

uint32_t Device::groupWidth(const abi::Entry& entry) const {
  return std::max(traits_.usesGpuForm ? entry.gpuGroup[0] : entry.cpuGroup[0], 1U);
}

void Device::uploadRegion(const Region& region, const HostRegion& source) {
  if (!isDense(region.view) || source.hasGaps()) return uploadRows(region, source);
  upload(region.memory, startOf(region), bytesOf(region), source.first);
}

void Device::downloadRegion(const Region& region, const HostRegion& destination) {
  if (!isDense(region.view) || destination.hasGaps()) return downloadRows(region, destination);
  download(region.memory, startOf(region), bytesOf(region), destination.first);
}

void Device::copyRegion(const Region& destination, const Region& source) {
  if (!isDense(destination.view) || !isDense(source.view)) return copyRows(destination, source);
  copy(destination.memory, startOf(destination), source.memory, startOf(source), bytesOf(source));
}

}  // namespace brook::detail
