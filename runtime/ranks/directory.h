// Which ranks have the current value of each byte of a buffer. Every rank keeps the same directory,
// so each knows without asking what the others need from it.
#ifndef BROOK_RANKS_DIRECTORY_H
#define BROOK_RANKS_DIRECTORY_H

#include <algorithm>
#include <iterator>
#include <map>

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
    for (auto run = std::prev(starts_.upper_bound(range.begin)); !range.isEmpty();) {
      const Value value = run++->second;
      const uint64_t end = run == starts_.end() ? range.end : std::min(run->first, range.end);
      visit(ByteRange{range.begin, end}, value);
      range.begin = end;
    }
  }

  /// Returns whether that changed anything.
  bool assign(ByteRange range, Value value) {
    bool isChanged = false;
    forEach(range, [&](ByteRange, Value old) { isChanged |= old != value; });
    if (!isChanged) return false;
    const Value after = std::prev(starts_.upper_bound(range.end))->second;
    const auto next =
        starts_.erase(starts_.lower_bound(range.begin), starts_.upper_bound(range.end));
    if (next == starts_.begin() || std::prev(next)->second != value) starts_[range.begin] = value;
    if (after != value) starts_[range.end] = after;
    return true;
  }

private:
  std::map<uint64_t, Value> starts_ = {{0, kInitial}};
};

class Directory {
public:
  /// Calls `visit(run, owner)`. The owner is the rank that wrote the run last.
  void forEachOwner(ByteRange range, const auto& visit) const { owners_.forEach(range, visit); }

  /// Calls `visit(run, owner)` for what `rank` lacks of `range`, and notes that it has copies now.
  void supply(unsigned rank, ByteRange range, const auto& visit) {
    owners_.forEach(range, [&](ByteRange run, unsigned owner) {
      if (owner == rank || owner == kEveryRank) return;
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
    for (auto& [rank, copies] : copies_) isChanged |= copies.assign(range, false);
    return isChanged;
  }

private:
  RunMap<unsigned, kEveryRank> owners_;
  std::map<unsigned, RunMap<bool, false>> copies_;
};

}  // namespace brook::detail

#endif
