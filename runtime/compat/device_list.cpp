// Brook+'s way to choose devices: arrays of descriptions, and a choice for each thread.
#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "api/devices.h"
#include "api/thread_settings.h"
#include "brook/Device.h"

namespace brook {
namespace detail {

/// The GPUs, the devices of other drivers, and the native device, so that every kind is one slice.
class DeviceList {
public:
  using Description = brook::Device;

  /// Never destroyed, since programs keep pointers into it.
  static DeviceList& get() {
    static DeviceList& list = *new DeviceList;
    return list;
  }

  std::span<Description> ofKind(std::string_view kind) {
    const std::span all(devices_);
    if (kind == "all") return all;
    if (kind == "cal") return gpuCount_ != 0 ? all.first(gpuCount_) : std::span(&current(), 1);
    const auto isOfKind = [&](const DeviceInfo& info) { return info.backend == kind; };
    return all.subspan(std::ranges::find_if(infos_, isOfKind) - infos_.begin(),
                       std::ranges::count_if(infos_, isOfKind));
  }

  Description& current() {
    const DeviceInfo device = describeCurrentDevice();
    const auto isCurrent = [&](const DeviceInfo& other) {
      return other.adapter == device.adapter && other.name == device.name;
    };
    return devices_.at(std::ranges::find_if(infos_, isCurrent) - infos_.begin());
  }

  /// A program may pass a copy of a description.
  const DeviceInfo& infoOf(const Description& description) const {
    return *std::ranges::find(infos_, description.name(),
                              [](const DeviceInfo& info) { return info.name.c_str(); });
  }

private:
  DeviceList() : infos_(listDevices()) {
    std::ranges::stable_sort(infos_, {}, &DeviceInfo::kind);
    gpuCount_ = std::ranges::count(infos_, DeviceInfo::Kind::Gpu, &DeviceInfo::kind);
    for (const DeviceInfo& info : infos_) {
      const char* type = info.kind == DeviceInfo::Kind::Gpu ? "cal" : info.backend;
      devices_.push_back({info.name.c_str(), type, info.adapter, info.shortcomings.c_str()});
    }
  }

  std::vector<DeviceInfo> infos_;
  std::vector<Description> devices_;
  size_t gpuCount_;
};

}  // namespace detail

Device* getDevices(const char* kind, unsigned* count) {
  const std::span<Device> devices =
      detail::guarded([&] { return detail::DeviceList::get().ofKind(kind ? kind : "all"); });
  if (count) *count = static_cast<unsigned>(devices.size());
  return devices.empty() ? nullptr : devices.data();
}

Device* useDevices(const Device* devices, unsigned count, unsigned* oldCount) {
  return detail::guarded([&] {
    detail::DeviceList& list = detail::DeviceList::get();
    Device& previous = list.current();
    detail::useDevice(devices && count != 0 ? &list.infoOf(*devices) : nullptr);
    if (oldCount) *oldCount = 1;
    return &previous;
  });
}

}  // namespace brook
