#ifndef BROOK_DEVICES_CPU_TILED_CHAIN_H
#define BROOK_DEVICES_CPU_TILED_CHAIN_H

#include "device/dispatch.h"

namespace brook::detail {

/// Runs every step on one tile before the next tile, with the native code of `level`.
void runTiled(const Chain& chain, unsigned level);

}  // namespace brook::detail

#endif
