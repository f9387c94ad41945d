// For the library's algorithms that move elements between ranks themselves. Programs do not use
// this header.
#ifndef BROOK_RANK_LOCAL_H
#define BROOK_RANK_LOCAL_H

#include <stddef.h>
#include <stdint.h>

#include "brook/export.h"
#include "brook/handles.h"

namespace brook::detail {

class Device;
class SpreadDevice;

/// While it lives, the streams that this thread makes are this rank's own, and so are its calls.
/// All ranks call each of its members together.
class BROOK_API RankLocal {
public:
  /// Whether there are several ranks, and the stream is too large to be kept whole on each.
  static bool suits(const stream& shared);

  /// Some stream suits it.
  RankLocal();
  RankLocal(const RankLocal&) = delete;
  RankLocal& operator=(const RankLocal&) = delete;
  ~RankLocal();

  /// Where the even share of a rank starts, among `count` elements.
  uint64_t startOf(int rank, uint64_t count) const;

  /// A copy of this rank's share of a 1D stream that all ranks have.
  stream take(const stream& shared) const;
  /// The reverse, for a whole stream of the share's bytes.
  stream join(const stream& own, const abi::ElementType* type, uint64_t count) const;
  /// Sends each rank in turn `counts[rank]` elements of a whole stream. Returns the `arriving`
  /// elements that this rank gets, in the order of their senders.
  stream trade(const stream& own, const abi::ElementType* type, const uint64_t* counts,
               uint64_t arriving) const;

  /// Replaces each number by its sum over all ranks, or over those before this one.
  void sum(uint64_t* numbers, size_t count) const;
  void sumBefore(uint64_t* numbers, size_t count) const;

private:
  SpreadDevice* spread_;
  /// What the thread had chosen before.
  Device* chosen_;
};

}  // namespace brook::detail

#endif
