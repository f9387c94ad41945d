// Registers OpenCL's devices with the runtime.
#include <algorithm>
#include <map>

#include "brook/error.h"
#include "device/registry.h"
#include "devices/opencl/float_mode.h"
#include "devices/opencl/gpu_drivers.h"
#include "devices/opencl/opencl_device.h"

namespace brook::detail {
namespace {

/// Ranks on one machine take turns among the devices of the model that each would choose alone.
const Adapter& shareOut(const std::vector<Adapter>& adapters, const Adapter& choice,
                        const Host& host) {
  std::vector<const Adapter*> alike;
  for (const Adapter& each : adapters) {
    if (each.name == choice.name && each.platformName == choice.platformName)
      alike.push_back(&each);
  }
  return *alike[host.placeOnMachine % alike.size()];
}

class OpenclBackend final : public Backend {
public:
  OpenclBackend() : Backend({.name = kBackendName, .preference = 1, .hasAdapters = true}) {}

  std::vector<DeviceInfo> list() override {
    std::vector<DeviceInfo> devices;
    if (areDriversLost()) return devices;
    const FloatModeKeeper keeper;
    for (const Adapter& adapter : loadAdapters()) devices.push_back(adapter.info());
    return devices;
  }

  Device& open(Host& host, std::string_view wanted) override {
    requireDrivers();
    const FloatModeKeeper keeper;
    const std::vector<Adapter> adapters = loadAdapters();
    const Adapter& choice = chooseAdapter(adapters, wanted);
    return open(host, wanted.empty() ? shareOut(adapters, choice, host) : choice);
  }

  /// Only a GPU. One that nobody named and that fails to open counts as absent.
  Device* offer(Host& host, std::string_view wanted, const abi::Kernel* kernel) override {
    if (areDriversLost() || !mayHaveGpuDriver()) return nullptr;
    const FloatModeKeeper keeper;
    try {
      const std::vector<Adapter> adapters = loadAdapters();
      const auto gpu = std::ranges::find_if(adapters, [&](const Adapter& each) {
        return each.isGpu && each.isUsable && (!kernel || each.canRun(*kernel, true));
      });
      if (gpu == adapters.end()) return nullptr;
      return &open(
          host, wanted.empty() ? shareOut(adapters, *gpu, host) : chooseAdapter(adapters, wanted));
    } catch (const error&) {
      if (!wanted.empty()) throw;
      return nullptr;
    }
  }

  /// The drivers' threads are gone.
  void forgetParent() noexcept override {
    if (!hasLoadedDrivers_) return;
    lossOfDrivers =
        "in the child of a process that has used it; fork before the first stream is made, or run "
        "with BRT_RUNTIME=cpu";
  }

  void retire() override {
    if (areDriversLost()) return;
    for (const auto& [id, device] : devices_)
      if (device) device->saveBuffers();
    lossOfDrivers = "once the program has begun to exit";
  }

private:
  std::vector<Adapter> loadAdapters() {
    hasLoadedDrivers_ = true;
    return listAdapters();
  }

  Device& open(Host& host, const Adapter& adapter) {
    Device*& device = devices_[adapter.id];
    if (!device) device = &openOpenclDevice(host, adapter);
    return *device;
  }

  bool hasLoadedDrivers_ = false;
  std::map<cl_device_id, Device*> devices_;
};

[[maybe_unused]] const OpenclBackend& backend = *new OpenclBackend;

}  // namespace
}  // namespace brook::detail
