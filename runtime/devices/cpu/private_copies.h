// Gives each thread its own copy of what a launch accumulates into. See Note [Accumulated
// scatters].
#ifndef BROOK_DEVICES_CPU_PRIVATE_COPIES_H
#define BROOK_DEVICES_CPU_PRIVATE_COPIES_H

#include <cstddef>
#include <vector>

#include "device/device.h"
#include "devices/cpu/slots.h"
#include "devices/cpu/threads.h"

namespace brook::detail {

/// Whether every index into an accumulated scatter fits in 32 bits, as Entry::exclusive needs.
bool hasShortIndices(const Dispatch& dispatch);

/// Slot 0 works in the scatters themselves, and each other slot in copies.
class PrivateCopies {
public:
  /// Whether the launch may have them, and would gain more than they cost.
  static bool suit(const Device& device, const Dispatch& dispatch, unsigned threads);

  /// Takes all the memory.
  PrivateCopies(Device& device, const Dispatch& dispatch, unsigned threads);

  /// Calls `task(buffers)` with the buffers of a slot that no other task has.
  void lend(const auto& task) {
    slots_.lend([&](size_t slot) { task(open(slot)); });
  }

  /// To be called when every task has ended.
  void merge(Threads& threads) const;

private:
  /// The stretch of a scatter's buffer that its view lies in.
  struct Target {
    const abi::Parameter* parameter;
    unsigned slot;
    uint64_t first;
    uint64_t count;
    /// Where it lies in each slot's copies.
    uint64_t offset;
  };

  static std::vector<Target> targetsOf(const Dispatch& dispatch);
  std::byte* copyOf(const Target& target, size_t slot) const;
  /// Sets the copies to the identity on first use, so that their own thread does.
  const Memory* open(size_t slot);

  const Dispatch& dispatch_;
  std::vector<Target> targets_;
  Slots slots_;
  uint64_t slotBytes_ = 0;
  Buffer memory_;
  std::vector<std::vector<Memory>> buffers_;
  std::vector<char> isOpen_;
};

}  // namespace brook::detail

#endif
