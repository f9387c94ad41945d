// What a program has done with deferred calls so far. It changes only what they cost.
#ifndef BROOK_FUSION_HABITS_H
#define BROOK_FUSION_HABITS_H

#include <array>
#include <cstdint>

#include "brook/abi.h"

namespace brook::detail {

class Habits {
public:
  // A program may come back for a result that a pass has left out, and then the next ones like it
  // are stored. A pass cannot see whether those are wanted, so it tries leaving one out again, ever
  // more rarely. A key stands for a kernel's output and its reader, and is not 0.

  bool wouldStore(uint64_t key) const;
  /// The same, as the answer that a pass has acted on.
  bool takeStore(uint64_t key);
  void noteWanted(uint64_t key);

  // Deferring costs a few microseconds, which a kernel with little or no company does not earn
  // back.

  void noteRun(const abi::Kernel& kernel, bool hasRepaid);
  /// Whether this call had better run at once. Now and then one is deferred all the same.
  bool isLoner(const abi::Kernel& kernel);

private:
  struct Habit {
    uint64_t key = 0;
    /// The stores after the last miss, and how many of them are left.
    unsigned run = 0;
    unsigned storesLeft = 0;
    /// Whether a result has been left out, and not asked for since.
    bool isOnTrial = false;
    /// Of a kernel: its calls since one repaid its deferring.
    unsigned loneCalls = 0;
  };

  /// A new key takes the place of whichever had its slot.
  Habit& find(uint64_t key);

  std::array<Habit, 509> habits_;
};

}  // namespace brook::detail

#endif
