// Where the bytes of a buffer belong, unless something else is known.
#ifndef BROOK_RANKS_SLABS_H
#define BROOK_RANKS_SLABS_H

#include <vector>

#include "base/layout.h"

namespace brook::detail {

/// Equally long runs of bytes at equal distances, such as the rows of a view.
struct Steps {
  /// Those along an axis of a view that is not empty, and has one element on any slower axis.
  static Steps along(unsigned axis, const abi::View& view, uint32_t elementSize);
  static Steps ofBytes(uint64_t offset, uint64_t count) { return {offset, 1, 1, count}; }

  /// From the start of step `begin` to the end of the one before `end`.
  ByteRange span(uint64_t begin, uint64_t end) const {
    if (begin >= end) return {};
    return {first + begin * pitch, first + (end - 1) * pitch + length};
  }
  ByteRange span() const { return span(0, count); }

  uint64_t first;
  uint64_t pitch;
  uint64_t length;
  uint64_t count;
};

/// Rank r takes the items from `cuts[r]` up to `cuts[r + 1]`.
using Cuts = std::vector<uint64_t>;

/// The first of the `items` that `rank` takes, if all take as many as can be.
uint64_t evenCut(uint64_t items, unsigned rank, unsigned ranks);

/// Each rank has a range of the outermost axis. See BufferPool::acquire.
struct Slabs {
  uint64_t startOf(unsigned rank) const;
  /// Gives each step to the rank in whose slab it starts.
  Cuts cutsOf(const Steps& steps) const;

  uint64_t bytes;
  uint64_t stepBytes;
  unsigned ranks;
};

}  // namespace brook::detail

#endif
