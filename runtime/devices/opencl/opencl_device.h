#ifndef BROOK_DEVICES_OPENCL_OPENCL_DEVICE_H
#define BROOK_DEVICES_OPENCL_OPENCL_DEVICE_H

#include <string_view>

#include "device/device.h"

namespace brook::detail {

/// The OpenCL device that a value of BRT_ADAPTER names. Throws if there is none.
Device& openclDevice(std::string_view adapter);

/// The same if the machine has a GPU, and otherwise null. A GPU that nobody named and that fails to
/// open counts as absent.
Device* openclGpu(std::string_view adapter);

}  // namespace brook::detail

#endif
