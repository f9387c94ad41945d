// What a device held when the program began to exit. See Note [Leaving the drivers].
#ifndef BROOK_DEVICES_OPENCL_SAVED_BUFFERS_H
#define BROOK_DEVICES_OPENCL_SAVED_BUFFERS_H

#include <map>
#include <unordered_map>

#include "base/host_vector.h"
#include "device/device.h"

namespace brook::detail {

class SavedBuffers {
public:
  void noteAllocated(Memory memory, uint64_t bytes) { sizes_[memory] = bytes; }
  void noteReleased(Memory memory) { sizes_.erase(memory); }
  uint64_t allocatedBytes() const;

  /// Downloads every buffer. If this throws, nothing is saved.
  void save(Device& device);
  /// The bytes of a buffer once the drivers are lost, if they were saved. Otherwise null.
  const std::byte* find(Memory memory) const;

private:
  std::unordered_map<Memory, uint64_t> sizes_;
  std::map<Memory, HostVector<std::byte>> contents_;
};

}  // namespace brook::detail

#endif
