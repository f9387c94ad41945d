// Which kernel of the GPU form a launch can take. See Note [Lean entries].
#ifndef BROOK_DEVICES_OPENCL_LEAN_ENTRIES_H
#define BROOK_DEVICES_OPENCL_LEAN_ENTRIES_H

#include <map>

#include "device/dispatch.h"

namespace brook::detail {

class LeanEntries {
public:
  enum class Choice : uint8_t { General, Lean, Dense };

  /// It has to know of the buffers that 32 bits may not index.
  void noteAllocated(Memory memory, uint64_t bytes) {
    if (bytes > UINT32_MAX) largeBuffers_[memory] = bytes;
  }
  void noteReleased(Memory memory) { largeBuffers_.erase(memory); }

  /// With Dense, the rest of a single row is left for `lean`.
  Choice choose(const Dispatch& dispatch) const;

private:
  bool isTooLong(Memory buffer, uint64_t elementSize) const;

  std::map<Memory, uint64_t> largeBuffers_;
};

}  // namespace brook::detail

#endif
