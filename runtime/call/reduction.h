// What the two kinds of reduction share. See Note [Reduction plan] and Note [Boxes].
#ifndef BROOK_CALL_REDUCTION_H
#define BROOK_CALL_REDUCTION_H

#include "call/call.h"

namespace brook::detail {

/// Contiguous tiles of this length and more are folded by work-groups, in runs of kGroupRun.
inline constexpr uint32_t kShortestGroupRun = 128;
inline constexpr uint32_t kGroupRun = 4096;
/// Each element of a strided run is in another page, and prefetchers follow only so many.
inline constexpr uint32_t kStridedRun = 32;
/// The most instances on one axis of a launch.
inline constexpr uint64_t kLongestRange = uint64_t{1} << 31;

/// Runs a kernel of kind Fold.
void runFold(Call& call);

}  // namespace brook::detail

#endif
