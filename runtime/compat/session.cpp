#include "brook/compat/session.h"

#include <algorithm>
#include <chrono>

#include "api/device_choice.h"
#include "api/runtime.h"
#include "base/environment.h"

namespace brook {

using namespace detail;

constexpr const char* kDeviceNames[] = {"cpu", "opencl"};

void initialize(const char* name, void* /*context*/) {
  const auto lock = lockRuntime();
  const bool choosesDevice = name && !namesTheDefault(name);
  if (choosesDevice && std::ranges::count(kDeviceNames, std::string_view(name)) == 0)
    fail("initialize: unknown device '", name, "'; use 'cpu' or 'opencl'");
  runtime().defaultDevice =
      &openDevice(choosesDevice ? name : environment("BRT_RUNTIME"), environment("BRT_ADAPTER"));
}

void createRuntime(bool /*translatesAddresses*/) {
  const auto lock = lockRuntime();
  currentDevice();
}

void finalize() {
  const auto lock = lockRuntime();
  finish();
  runtime().defaultDevice = nullptr;
}

const char** runtimeTargets() {
  static const char* names[] = {kDeviceNames[0], kDeviceNames[1], nullptr};
  return names;
}

long long microseconds() {
  const auto elapsed = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count();
}

}  // namespace brook
