#include "api/devices.h"

#include <algorithm>

#include "api/context.h"
#include "api/thread_settings.h"
#include "base/environment.h"
#include "base/fail.h"
#include "device/registry.h"
#include "ranks/spread_device.h"

namespace brook::detail {
namespace {

std::vector<std::string_view>& namesOfDefault() {
  static auto& names = *new std::vector<std::string_view>{""};
  return names;
}

bool namesDefault(std::string_view name) { return std::ranges::count(namesOfDefault(), name) != 0; }

Device& findDefault(std::string_view name, std::string_view adapter, const abi::Kernel* kernel) {
  Host& host = context().host;
  for (Backend* backend : backends()) {
    // An adapter asks for a back end that has some, unless BRT_RUNTIME has asked for the default.
    if (name.empty() && !adapter.empty() && backend->traits().hasAdapters)
      return backend->open(host, adapter);
    if (Device* offered = backend->offer(host, adapter, kernel)) return *offered;
  }
  fail("there is no device to run on");
}

Device& find(std::string_view name, std::string_view adapter, std::string_view origin) {
  if (namesDefault(name)) return findDefault(name, adapter, nullptr);
  for (Backend* backend : backends()) {
    if (name == backend->traits().name) return backend->open(context().host, adapter);
  }
  std::string choices;
  for (const char* choice : backendNames())
    choices += concat(choices.empty() ? "'" : " or '", choice, "'");
  fail("unknown device '", name, "' in ", origin, "; use ", choices);
}

/// Returns the device that the layers above are to use for it.
Device& noteOpen(Device& own) {
  Job& job = context().job;
  Device*& spread = context().spreadDevices[&own];
  if (!spread && job.count() > 1) spread = new SpreadDevice(job, own);
  Device& device = job.count() > 1 ? *spread : own;
  std::vector<Device*>& open = context().openDevices;
  if (std::ranges::count(open, &device) == 0) open.push_back(&device);
  return device;
}

Device& open(std::string_view name, std::string_view adapter, std::string_view origin) {
  context().job.join();
  return noteOpen(find(name, adapter, origin));
}

void openDefault(std::string_view name, std::string_view origin) {
  const std::string_view adapter = environment("BRT_ADAPTER");
  context().defaultDevice = &open(name, adapter, origin);
  context().isDefaultNamed = !namesDefault(name) || !adapter.empty();
}

void openFromEnvironment() { openDefault(environment("BRT_RUNTIME"), "BRT_RUNTIME"); }

}  // namespace

Device& currentDevice() {
  if (context().lastDevice) return *context().lastDevice;
  if (Device* chosen = threadSettings.device) return *chosen;
  if (!context().defaultDevice) openFromEnvironment();
  return *context().defaultDevice;
}

Device& deviceFor(const abi::Kernel& kernel) {
  Device& device = currentDevice();
  if (threadSettings.device || context().isDefaultNamed || device.canRun(kernel)) return device;
  context().defaultDevice = &noteOpen(findDefault("", "", &kernel));
  return *context().defaultDevice;
}

DeviceInfo describeCurrentDevice() {
  const Turn turn = takeTurn();
  return currentDevice().traits().info;
}

std::vector<DeviceInfo> listDevices() {
  const Turn turn = takeTurn();
  std::vector<DeviceInfo> devices;
  for (Backend* backend : backends()) {
    for (DeviceInfo& device : backend->list()) devices.push_back(std::move(device));
  }
  return devices;
}

std::vector<const char*> backendNames() {
  std::vector<const char*> names;
  for (const Backend* backend : backends()) names.push_back(backend->traits().name);
  // NOLINTNEXTLINE(modernize-use-transparent-functors): that would compare addresses.
  std::ranges::sort(names, std::less<std::string_view>());
  return names;
}

void addNameOfDefault(const char* name) { namesOfDefault().emplace_back(name); }

void useDevice(const DeviceInfo* device) {
  const Turn turn = takeTurn();
  threadSettings.device =
      device
          ? &open(device->backend, device->adapter < 0 ? "" : concat(device->adapter), "useDevices")
          : nullptr;
}

void chooseDefaultDevice(std::string_view name, std::string_view origin) {
  const Turn turn = takeTurn();
  namesDefault(name) ? openFromEnvironment() : openDefault(name, origin);
}

void openLastDevice() { context().lastDevice = &noteOpen(findDefault("", "", nullptr)); }

void forgetDefaultDevice() {
  const Turn turn = takeTurn();
  context().defaultDevice = nullptr;
}

}  // namespace brook::detail
