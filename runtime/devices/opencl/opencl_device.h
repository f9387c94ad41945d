#ifndef BROOK_DEVICES_OPENCL_OPENCL_DEVICE_H
#define BROOK_DEVICES_OPENCL_OPENCL_DEVICE_H

#include "device/device.h"
#include "devices/opencl/adapters.h"

namespace brook::detail {

/// The device lives until the process ends.
Device& openOpenclDevice(Host& host, const Adapter& adapter);

}  // namespace brook::detail

#endif
