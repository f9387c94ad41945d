#include "api/device_choice.h"

#include <algorithm>

#include "api/runtime.h"
#include "base/environment.h"
#include "base/fail.h"
#include "devices/cpu/cpu_device.h"
#include "devices/opencl/opencl_device.h"

namespace brook::detail {
namespace {

/// The back ends of BrookGPU and Brook+ are among them.
constexpr std::string_view kNamesOfTheDefault[] = {"", "ogl", "dx9", "gles", "ctm", "cal"};

thread_local Device* threadDevice = nullptr;

Device& findDevice(std::string_view name, std::string_view adapter) {
  if (name == "cpu") return cpuDevice();
  if (name == "opencl") return openclDevice(adapter);
  if (!namesTheDefault(name))
    fail("unknown device '", name, "' in BRT_RUNTIME; use 'cpu' or 'opencl'");
  if (name.empty() && !adapter.empty()) return openclDevice(adapter);
  Device* gpu = openclGpu(adapter);
  return gpu ? *gpu : cpuDevice();
}

}  // namespace

bool namesTheDefault(std::string_view name) {
  return std::ranges::count(kNamesOfTheDefault, name) != 0;
}

Device& openDevice(std::string_view name, std::string_view adapter) {
  Device& device = findDevice(name, adapter);
  std::vector<Device*>& open = runtime().openDevices;
  if (std::ranges::count(open, &device) == 0) open.push_back(&device);
  return device;
}

Device& currentDevice() {
  if (threadDevice) return *threadDevice;
  Device*& fallback = runtime().defaultDevice;
  if (!fallback) fallback = &openDevice(environment("BRT_RUNTIME"), environment("BRT_ADAPTER"));
  return *fallback;
}

void useDevice(Device* device) { threadDevice = device; }

}  // namespace brook::detail
