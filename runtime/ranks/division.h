// How a launch is divided among the ranks, and which bytes each part of it touches.
#ifndef BROOK_RANKS_DIVISION_H
#define BROOK_RANKS_DIVISION_H

#include <vector>

#include "device/reach.h"
#include "ranks/spread_buffer.h"

namespace brook::detail {

// Note [Division]
// A launch is cut along its outermost axis, into units: single positions, or work-groups. Each rank
// runs its units with the arguments of the whole launch, so an instance computes what it would in
// one process. The passes of a reduction are launches like any other, and so keep their tree.
//
// The cuts follow the slabs of one large buffer, the anchor, and are even if there is none. A
// launch that is light, and has only small buffers, is run whole by every rank. One that scatters
// to unknown places is run by rank 0 alone, since two ranks could resolve its collisions otherwise.

/// The units [begin, end).
struct Part {
  bool isEmpty() const { return begin >= end; }

  uint64_t begin = 0;
  uint64_t end = 0;
};

/// What a launch does with one of its buffers.
struct Usage {
  enum class Pattern : uint8_t {
    Untouched,
    /// Any element of the view.
    Anywhere,
    /// The elements at the positions of the domain, as they are or resized to the view.
    Domain,
    Resized,
    /// By its footprint, or by its chunk.
    Stencil,
    Chunked,
    /// One element for each position: the results of a pass of a reduction.
    Results,
    /// What such a pass of an operator takes in. See Note [Folds].
    Runs,
    /// Each rank has its own, and they are combined afterwards.
    Accumulated,
    Report,
    Cursors,
    Pushes,
  };

  uint32_t elementSize() const { return parameter->type->size; }
  ByteRange span() const {
    return {view.offset * elementSize(), (view.offset + spanOf(view)) * elementSize()};
  }
  /// Whether Division::rangesOf says what it touches.
  bool hasRanges() const { return pattern != Pattern::Untouched && pattern < Pattern::Accumulated; }

  const abi::Parameter* parameter;
  unsigned slot;
  SpreadBuffer* buffer;
  abi::View view;
  Pattern pattern = Pattern::Untouched;
  bool isRead = false;
  bool isWritten = false;
  Footprint footprint = {};
  const Chunking::Chunk* chunk = nullptr;
};

/// The bytes that a part touches, in ascending order.
struct Ranges {
  std::vector<ByteRange> list;
  /// Whether they hold bytes between its elements too.
  bool hasGaps = false;
};

class Division {
public:
  /// The buffers of `dispatch` are SpreadBuffers over `own`.
  Division(Dispatch& dispatch, const Device& own, const Job& job);

  const std::vector<Usage>& usages() const { return usages_; }
  /// Whether every rank runs all of it.
  bool isRepeated() const { return cuts_.empty(); }
  Part whole() const { return {0, unitCount_}; }
  Part partOf(unsigned rank) const {
    return isRepeated() ? whole() : Part{cuts_[rank], cuts_[rank + 1]};
  }
  uint64_t instancesInUnit() const { return volume(size_) / unitCount_; }

  /// The part is not empty.
  void rangesOf(const Usage& usage, Part part, Ranges& ranges) const;
  /// The part, and the units around it whose elements it may load and ignore. See abi::kMaxLanes.
  Part withMargin(Part part) const;
  /// Makes `local`, a copy of the launch in which views may have moved, run only this part.
  void narrow(Dispatch& local, Part part) const;

private:
  /// Some positions, or the elements of a view.
  struct Box {
    Extents origin;
    Extents size;
  };

  void findUsages(Dispatch& dispatch);
  void classify(Dispatch& dispatch, Usage& usage) const;
  void classifyGather(Dispatch& dispatch, Usage& usage) const;
  const Chunking::Chunk* chunkOf(const Usage& usage) const;

  void chooseCuts(const Device& own, const Job& job);
  bool canBeCut() const;
  bool mayDifferBetweenRuns(const Device& own) const;
  bool isWorthCutting() const;
  const Usage* findAnchor() const;
  void cutAlong(const Usage& anchor);

  Box positionsOf(Part part) const;
  Box domainOf(Part part) const;
  Box resized(const abi::View& view, Part part) const;
  Box reached(const Usage& gather, Part part) const;
  ByteRange chunksOf(const Usage& usage, Part part) const;
  void addRuns(const Usage& input, Part part, Ranges& ranges) const;
  void addBox(const Usage& usage, const Box& box, Ranges& ranges) const;

  const Dispatch& dispatch_;
  abi::KernelKind kind_;
  /// Of a Fold. Of any other kind, each position is its own box.
  abi::Boxes boxes_;
  /// The instances along x for each position, in a reduction whose positions are work-groups.
  uint32_t width_ = 1;
  /// How many positions there are.
  Extents size_;
  unsigned axis_ = 0;
  /// The positions in a unit, along that axis.
  uint32_t unitLength_ = 1;
  uint64_t unitCount_ = 0;
  std::vector<Usage> usages_;
  Cuts cuts_;
};

}  // namespace brook::detail

#endif
