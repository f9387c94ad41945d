// Choosing among the devices that back ends have registered.
#ifndef BROOK_API_DEVICES_H
#define BROOK_API_DEVICES_H

#include <string_view>
#include <vector>

#include "device/device.h"

namespace brook::detail {

/// Where this thread's calls run: on the device that it chose, or else on the default. Streams move
/// when they are used. Unlike the rest of this file, these two are called within a turn.
Device& currentDevice();
/// The same for a call. A default that nobody named, and that cannot run the kernel, first gives
/// way to one that can.
Device& deviceFor(const abi::Kernel& kernel);

DeviceInfo describeCurrentDevice();
std::vector<DeviceInfo> listDevices();

/// The names of the back ends, in alphabetical order.
std::vector<const char*> backendNames();

/// Lets BRT_RUNTIME give `name` for the default device. To be called as libbrook is loaded.
void addNameOfDefault(const char* name);

/// Chooses for this thread, and null returns it to the default.
void useDevice(const DeviceInfo* device);

/// Opens the default device anew, as if BRT_RUNTIME were `name`, unless that stands for the default
/// itself. `origin` says in an error where the name came from.
void chooseDefaultDevice(std::string_view name, std::string_view origin);
void forgetDefaultDevice();

/// Within a turn. See Context::lastDevice.
void openLastDevice();

}  // namespace brook::detail

#endif
