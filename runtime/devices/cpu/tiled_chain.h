// Runs a chain on the cpu device. See Note [Wavefront].
#ifndef BROOK_DEVICES_CPU_TILED_CHAIN_H
#define BROOK_DEVICES_CPU_TILED_CHAIN_H

#include "base/monitor.h"
#include "devices/cpu/chain_plan.h"
#include "devices/cpu/scratch.h"
#include "devices/cpu/threads.h"

namespace brook::detail {

/// With the machine code of that instruction-set level.
void runTiled(Chain& chain, const ChainPlan& plan, unsigned level, Threads& threads,
              Scratch& scratch, Monitor& monitor);

}  // namespace brook::detail

#endif
