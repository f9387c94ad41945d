#include "devices/opencl/saved_buffers.h"

#include "devices/opencl/api.h"

namespace brook::detail {

uint64_t SavedBuffers::allocatedBytes() const {
  uint64_t total = 0;
  for (const auto& [memory, bytes] : sizes_) total += bytes;
  return total;
}

void SavedBuffers::save(Device& device) {
  std::map<Memory, HostVector<std::byte>> contents;
  for (const auto& [memory, bytes] : sizes_)
    device.download(memory, 0, bytes, contents.try_emplace(memory, bytes).first->second.data());
  contents_ = std::move(contents);
}

const std::byte* SavedBuffers::find(Memory memory) const {
  const auto found = contents_.find(memory);
  return areDriversLost() && found != contents_.end() ? found->second.data() : nullptr;
}

}  // namespace brook::detail
