// Which ranks have the current value of each byte of a buffer. Every rank keeps the same directory,
// so each knows without asking what the others need from it.
#ifndef BROOK_RANKS_DIRECTORY_H
#define BROOK_RANKS_DIRECTORY_H

#include <algorithm>
#include <vector>

#include "base/layout.h"

namespace brook::detail {

/// As an owner: all ranks have the bytes, or their values do not matter yet.
inline constexpr unsigned kEveryRank = UINT32_MAX;

/// A value for every byte, in as few runs as can be.
template <class Value, Value kInitial>
class RunMap {
public:
  /// Calls `visit(run, value)` for the runs that make up `range`, in order.
  void forEach(ByteRange range, const auto& visit) const {
    for (auto run = std::ranges::upper_bound(runs_, range.begin, {}, &Run::end); !range.isEmpty();
         ++run) {
      const uint64_t end = std::min(run->end, range.end);
      visit(ByteRange{range.begin, end}, run->value);
      range.begin = end;
    }
  }

  /// Returns whether that changed anything.
  bool assign(ByteRange range, Value value) {
    if (range.isEmpty()) return false;
    auto first = std::ranges::upper_bound(runs_, range.begin, {}, &Run::end);
    if (first->value == value && first->end >= range.end) return false;
    if (range.begin != (first == runs_.begin() ? 0 : first[-1].end))
      first = runs_.insert(first, {range.begin, first->value}) + 1;
    auto next = runs_.erase(first, std::ranges::upper_bound(runs_, range.end, {}, &Run::end));
    if (next != runs_.begin() && next[-1].value == value) next = runs_.erase(next - 1);
    if (next->value != value) runs_.insert(next, {range.end, value});
    return true;
  }

private:
  /// It starts where the one before it ends.
  struct Run {
    uint64_t end;
    Value value;
  };

  std::vector<Run> runs_ = {{UINT64_MAX, kInitial}};
};

class Directory {
public:
  /// Calls `visit(run, owner)`. The owner is the rank that wrote the run last.
  void forEachOwner(ByteRange range, const auto& visit) const { owners_.forEach(range, visit); }

  /// Calls `visit(run, owner)` for what `rank` lacks of `range`, and notes that it has copies now.
  void supply(unsigned rank, ByteRange range, const auto& visit) {
    owners_.forEach(range, [&](ByteRange run, unsigned owner) {
      if (owner == rank || owner == kEveryRank) return;
      if (rank >= copies_.size()) copies_.resize(rank + 1);
      RunMap<bool, false>& copies = copies_[rank];
      copies.forEach(run, [&](ByteRange part, bool isCopied) {
        if (!isCopied) visit(part, owner);
      });
      copies.assign(run, true);
    });
  }

  // These return whether they changed anything. What is written takes both.

  bool setOwner(ByteRange range, unsigned owner) { return owners_.assign(range, owner); }
  bool dropCopies(ByteRange range) {
    bool isChanged = false;
    for (RunMap<bool, false>& copies : copies_) isChanged |= copies.assign(range, false);
    return isChanged;
  }

private:
  RunMap<unsigned, kEveryRank> owners_;
  /// For each rank, what it has beside what it owns.
  std::vector<RunMap<bool, false>> copies_;
};

}  // namespace brook::detail

#endif
