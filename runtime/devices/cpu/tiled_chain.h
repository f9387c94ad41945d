#ifndef BROOK_DEVICES_CPU_TILED_CHAIN_H
#define BROOK_DEVICES_CPU_TILED_CHAIN_H

#include "device/device.h"
#include "devices/cpu/threads.h"

namespace brook::detail {

/// Runs every step on one tile before the next tile, with the native code of `level`. It takes all
/// its memory first, since a step may overwrite an input.
void runTiled(Device& device, Threads& threads, const Chain& chain, unsigned level);

}  // namespace brook::detail

#endif
