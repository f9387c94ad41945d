#ifndef BROOK_DEVICES_CPU_CPU_DEVICE_H
#define BROOK_DEVICES_CPU_CPU_DEVICE_H

#include "device/device.h"

namespace brook::detail {

/// Runs the machine code that brcc put in the program, on all cores.
Device& cpuDevice();

}  // namespace brook::detail

#endif
