#ifndef BROOK_RANKS_SPREAD_LAUNCH_H
#define BROOK_RANKS_SPREAD_LAUNCH_H

#include <map>

#include "ranks/joint_operation.h"
#include "ranks/side_buffers.h"

namespace brook::detail {

/// Both passes of a call have the same Cursors buffer.
using PushCountsByCall = std::map<const SpreadBuffer*, PushCounts>;

/// Runs this rank's part of a launch on its own device. The buffers are SpreadBuffers.
void launchOnRanks(JointOperation& operation, Device& own, Dispatch& dispatch,
                   PushCountsByCall& pushes);

}  // namespace brook::detail

#endif
