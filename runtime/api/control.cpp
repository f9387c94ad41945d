#include "brook/control.h"

#include <utility>

#include "api/context.h"
#include "api/devices.h"
#include "api/thread_settings.h"

namespace brook {

using namespace detail;

void finish() {
  guarded([] {
    const Turn turn = takeTurn();
    context().fusion.flush("the program called finish");
    context().loans.giveBackAll();
    // NOLINTNEXTLINE(modernize-loop-convert): another thread may open a device during a wait.
    for (size_t index = 0; index < context().openDevices.size(); ++index) {
      Device& device = *context().openDevices[index];
      device.finish();
      device.shrink();
    }
  });
}

void launchDomain(uint4 offset, uint4 size) {
  threadSettings.nextRange = LaunchRange::of(offset, size);
}

LaunchRange detail::takeLaunchDomain() { return std::exchange(threadSettings.nextRange, {}); }

const char* deviceName() {
  return guarded([] {
    const Turn turn = takeTurn();
    return currentDevice().name().c_str();
  });
}

bool detail::usesGpuForm() {
  return guarded([] {
    const Turn turn = takeTurn();
    return currentDevice().traits().usesGpuForm;
  });
}

void setCpuThreads(unsigned count) {
  guarded([&] {
    if (count > kMostThreads)
      fail("setCpuThreads: ", count, " threads are too many; the limit is ", kMostThreads);
    const Turn turn = takeTurn();
    context().host.threadCount = count;
  });
}

Counters counters() {
  const Turn turn = takeTurn();
  return context().host.counters;
}

}  // namespace brook
