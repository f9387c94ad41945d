// Brook+'s way to choose devices: arrays of descriptions, and a choice for each thread.
#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "api/device_choice.h"
#include "api/runtime.h"
#include "brook/Device.h"
#include "devices/cpu/cpu_device.h"
#include "devices/opencl/adapters.h"
#include "devices/opencl/float_mode.h"

namespace brook {
namespace detail {

/// The GPUs, the other OpenCL devices, and the native device, so that every kind is one slice.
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
    if (kind == "cpu") return all.last(1);
    if (kind == "opencl") return all.first(all.size() - 1);
    if (kind == "cal") return gpuCount_ != 0 ? all.first(gpuCount_) : std::span(&current(), 1);
    return {};
  }

  Description& current() {
    const Device& device = currentDevice();
    // The name is compared first, so that no unrelated device is opened.
    return *std::ranges::find_if(devices_, [&](const Description& description) {
      return description.name() == device.traits().name && &open(description) == &device;
    });
  }

  static Device& open(const Description& description) {
    if (description.adapter_ < 0) return openDevice("cpu", "");
    return openDevice("opencl", std::to_string(description.adapter_));
  }

private:
  DeviceList() {
    const FloatModeKeeper keeper;
    const std::vector<Adapter> adapters = listAdapters();
    gpuCount_ = std::ranges::count_if(adapters, &Adapter::isGpu);
    for (const bool isGpu : {true, false}) {
      for (size_t index = 0; index < adapters.size(); ++index) {
        if (adapters[index].isGpu != isGpu) continue;
        const std::string& name = names_.emplace_back(adapters[index].deviceName());
        devices_.push_back({name.c_str(), isGpu ? "cal" : "opencl", static_cast<int>(index)});
      }
    }
    devices_.push_back({cpuDevice().traits().name.c_str(), "cpu", -1});
  }

  std::deque<std::string> names_;
  std::vector<Description> devices_;
  size_t gpuCount_;
};

}  // namespace detail

Device* getDevices(const char* kind, unsigned* count) {
  const auto lock = detail::lockRuntime();
  const std::span<Device> devices = detail::DeviceList::get().ofKind(kind ? kind : "all");
  if (count) *count = static_cast<unsigned>(devices.size());
  return devices.empty() ? nullptr : devices.data();
}

Device* useDevices(const Device* devices, unsigned count, unsigned* oldCount) {
  const auto lock = detail::lockRuntime();
  Device& previous = detail::DeviceList::get().current();
  detail::useDevice(devices && count != 0 ? &detail::DeviceList::open(*devices) : nullptr);
  if (oldCount) *oldCount = 1;
  return &previous;
}

}  // namespace brook
