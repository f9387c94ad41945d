#include "brook/control.h"

#include "api/device_choice.h"
#include "api/runtime.h"

namespace brook {

using namespace detail;

void finish() {
  const auto lock = lockRuntime();
  runtime().fusion.flush();
  for (Device* device : runtime().openDevices) device->finish();
}

void launchDomain(uint4 offset, uint4 size) {
  setLaunchOffset(offset);
  setLaunchSize(size);
}

const char* deviceName() {
  const auto lock = lockRuntime();
  return currentDevice().traits().name.c_str();
}

Counters counters() {
  const auto lock = lockRuntime();
  return runtime().counters;
}

}  // namespace brook
