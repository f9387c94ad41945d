// Evaluates the formulas of Note [Footprints] for one launch.
#ifndef BROOK_DEVICE_REACH_H
#define BROOK_DEVICE_REACH_H

#include <array>

#include "device/dispatch.h"

namespace brook::detail {

using Footprint = std::array<abi::Offsets, kMaxRank>;

/// The block has its views.
Footprint footprintOfGather(Dispatch& dispatch, const abi::Parameter& gather);

}  // namespace brook::detail

#endif
