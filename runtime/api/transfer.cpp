// Copies between the host and streams, and between streams, and waiting for one stream.

#include "api/device_choice.h"
#include "api/runtime.h"
#include "base/element_type.h"
#include "base/fail.h"
#include "base/host_vector.h"
#include "brook/typed_stream.h"
#include "stream/storage.h"

namespace brook {

using namespace detail;

namespace {

void upload(const Window& window, const void* source) {
  if (window.count == 0) return;
  if (!source) fail("streamRead: the host pointer is null");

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

void download(const Window& window, void* destination) {
  if (window.count == 0) return;
  if (!destination) fail("streamWrite: the host pointer is null");

  Storage& storage = *window.storage;
  const Buffer& buffer = storage.contents()->buffer;
  Device& device = buffer ? buffer.device() : currentDevice();
  Memory memory = storage.forReading(device);
  const uint32_t size = storage.type().size;
  runtime().profiler.measure(device, "streamWrite", window.count * size,
                             [&] { device.download(memory, window.view, size, destination); });
}

void copyElements(const Window& destination, const Window& source) {
  const uint32_t size = source.storage->type().size;
  const uint64_t bytes = source.count * size;
  if (bytes == 0) return;
  // A device copies only a run of bytes, and only to the start of a buffer.
  if (!destination.isWhole || !source.isDense) {
    HostVector<std::byte> staged(bytes);
    download(source, staged.data());
    upload(destination, staged.data());
    return;
  }
  Device& device = currentDevice();
  Memory memory = source.storage->forReading(device);
  Buffer copy = device.pool().acquire(bytes);
  runtime().profiler.measure(device, "assign", 2 * bytes, [&] {
    device.copy(copy.memory(), memory, source.view.offset * size, bytes);
  });
  destination.storage->replace(std::move(copy));
}

/// Starts any deferred work on the elements, and returns their device. Null if they have none yet.
Device* startWork(const Window& window) {
  const std::shared_ptr<Contents>& contents = window.storage->contents();
  if (contents->recipe) runtime().fusion.compute(contents);
  return contents->buffer ? &contents->buffer.device() : nullptr;
}

const Window& requireLength(const stream& handle, const abi::ElementType* type, size_t length,
                            const char* operation) {
  const Window& window = requireWindow(handle, operation);
  requireElementType(handle, type);
  if (length != window.count) {
    fail(operation, ": the container has ", length, " elements, but the stream of shape ",
         window.describeShape(), " has ", window.count);
  }
  return window;
}

void requireSound(const stream& source, const char* operation) {
  if (ErrorRecorder* recorder = runtime().errorRecorder) recorder->requireSound(source, operation);
}

/// Runs `operation` under the lock. Returns false if it failed and `subject` recorded that.
bool attempt(const stream& subject, BRerror code, auto operation) {
  const auto lock = lockRuntime();
  try {
    operation();
    return true;
  } catch (const error& failure) {
    ErrorRecorder* recorder = runtime().errorRecorder;
    if (!recorder || !recorder->record(subject, code, failure)) throw;
    return false;
  }
}

}  // namespace

void stream::read(const void* source) const {
  attempt(*this, BR_ERROR_READ, [&] { upload(requireWindow(*this, "streamRead"), source); });
}

void stream::write(void* destination) const {
  attempt(*this, BR_ERROR_WRITE,
          [&] { download(requireWindow(*this, "streamWrite"), destination); });
}

void detail::readChecked(const stream& destination, const abi::ElementType* type,
                         const void* source, size_t length) {
  const auto lock = lockRuntime();
  upload(requireLength(destination, type, length, "read"), source);
}

void detail::writeChecked(const stream& source, const abi::ElementType* type, void* destination,
                          size_t length) {
  const auto lock = lockRuntime();
  requireSound(source, "write");
  download(requireLength(source, type, length, "write"), destination);
}

void stream::assign(const stream& source) const {
  attempt(*this, BR_ERROR_ASSIGN, [&] {
    const Window& to = requireWindow(*this, "assign");
    const Window& from = requireWindow(source, "assign");
    requireSound(source, "assign");
    requireElementType(source, elementType());
    if (!sameExtents(to.extents(), from.extents())) {
      fail("assign: the source has shape ", from.describeShape(), ", but the destination has ",
           to.describeShape());
    }
    copyElements(to, from);
    if (to.isWhole) to.storage->pushCount = from.isWhole ? from.storage->pushCount : std::nullopt;
  });
}

bool stream::isSync() const {
  bool isIdle = true;
  attempt(*this, BR_ERROR_KERNEL, [&] {
    if (Device* device = window_ ? startWork(*window_) : nullptr) isIdle = device->isIdle();
  });
  return isIdle;
}

bool stream::finish() const {
  return attempt(*this, BR_ERROR_KERNEL, [&] {
    if (Device* device = window_ ? startWork(*window_) : nullptr) device->finish();
  });
}

}  // namespace brook
