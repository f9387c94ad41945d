// Copies between the host and streams.
#include "brook/handles.h"
#include "core/device_choice.h"
#include "core/fail.h"
#include "core/runtime.h"
#include "core/storage.h"

namespace brook {

using namespace detail;

void stream::read(const void* source) const {
  const Window& window = requireWindow(*this, "streamRead");
  if (window.count == 0) return;
  if (!source) fail("streamRead: the host pointer is null");

  const auto lock = lockRuntime();
  Device& device = currentDevice();
  Storage& storage = *window.storage;
  Memory memory = window.isWhole ? storage.forOverwriting(device) : storage.forUpdating(device);
  Buffer replacement;
  if (!memory) {
    replacement = device.pool().acquire(storage.bytes());
    memory = replacement.memory();
  }
  const uint32_t size = storage.type().size;
  runtime().profiler.measure(device, "streamRead", window.count * size,
                             [&] { device.upload(memory, window.view, size, source); });
  if (replacement) storage.replace(std::move(replacement));
}

void stream::write(void* destination) const {
  const Window& window = requireWindow(*this, "streamWrite");
  if (window.count == 0) return;
  if (!destination) fail("streamWrite: the host pointer is null");

  const auto lock = lockRuntime();
  Storage& storage = *window.storage;
  const Buffer& buffer = storage.contents()->buffer;
  Device& device = buffer ? buffer.device() : currentDevice();
  Memory memory = storage.forReading(device);
  const uint32_t size = storage.type().size;
  runtime().profiler.measure(device, "streamWrite", window.count * size,
                             [&] { device.download(memory, window.view, size, destination); });
}

}  // namespace brook
