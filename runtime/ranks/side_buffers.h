// The buffers that every part of a launch may write anywhere. Each rank has its own, and they are
// combined once the parts have run.
#ifndef BROOK_RANKS_SIDE_BUFFERS_H
#define BROOK_RANKS_SIDE_BUFFERS_H

#include <vector>

#include "ranks/division.h"
#include "ranks/joint_operation.h"

namespace brook::detail {

/// See Note [Accumulated scatters].
class AccumulatedCopy {
public:
  /// Says what the ranks need of the old values, and makes this rank's copy.
  AccumulatedCopy(JointOperation& operation, Device& own, const Usage& usage);

  void bind(Dispatch& local) const;
  void merge(JointOperation& operation, FloatMode mode) const;

private:
  /// Calls `visit(rank, range)` for the stretch into which each rank merges the total.
  void forEachStretch(const JointOperation& operation, const auto& visit) const;

  const Usage* usage_;
  abi::Accumulation kind_;
  Buffer copy_;
};

// See Note [Reports]. Between launches, every rank's buffer holds the records of all.

void openReport(const JointOperation& operation, SpreadBuffer& report);
void mergeReports(JointOperation& operation, SpreadBuffer& report);

/// What the first pass of a kernel with vouts leaves for the second. See Note [Pushes]. The layers
/// above see one task, which makes all the pushes.
class PushCounts {
public:
  /// Runs the first pass over this rank's part, which is null if it is empty, and gives `cursors`
  /// the totals.
  void count(JointOperation& operation, Device& own, const Division& division, Dispatch* part);
  /// The bytes of vout number `vout` that `rank` writes.
  ByteRange rangeOf(const Usage& usage, unsigned vout, unsigned rank) const;
  /// Runs the second pass over the same part.
  void push(Device& own, const Division& division, Dispatch& part) const;

private:
  Buffer bindCursors(Device& own, const Division& division, Dispatch& part) const;

  size_t vouts_ = 0;
  /// For each of this rank's tasks and each vout, its first index.
  std::vector<uint64_t> cursors_;
  /// The same for each rank, and then the totals.
  std::vector<uint64_t> starts_;
};

}  // namespace brook::detail

#endif
