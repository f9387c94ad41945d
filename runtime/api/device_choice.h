#ifndef BROOK_API_DEVICE_CHOICE_H
#define BROOK_API_DEVICE_CHOICE_H

#include <string_view>

#include "device/device.h"

namespace brook::detail {

/// Whether `name` is empty or that of an old back end.
bool namesTheDefault(std::string_view name);

/// The device that values of BRT_RUNTIME and BRT_ADAPTER ask for. Each is opened once, and lives
/// until the process ends.
Device& openDevice(std::string_view name, std::string_view adapter);

/// Where this thread's calls run: on the device that it chose, or else on the runtime's default.
Device& currentDevice();

/// Chooses for this thread, and null returns it to the default. Streams move when they are used.
void useDevice(Device* device);

}  // namespace brook::detail

#endif
