// Copies between the host and streams, and between streams, and waiting for one stream.
#include <algorithm>

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"

namespace brook {

using namespace detail;

namespace {

/// A turn in which one stream is claimed.
class Access {
public:
  explicit Access(const Window& window) : claim_(context().host.monitor, *window.storage) {}

private:
  Turn turn_ = takeTurn();
  Claims claim_;
};

bool isReal(abi::Scalar scalar) {
  return scalar == abi::Scalar::Float || scalar == abi::Scalar::Double;
}

/// Old programs pass floats for vectors and structs, and words for packed pixels. So it is enough
/// that the host's numbers could be some field, or for integers, all of an element. Bytes are
/// anything.
bool canHold(const abi::ElementType& host, const abi::ElementType& held) {
  const abi::Scalar number = host.fields[0].scalar;
  if (sizeOf(number) == 1 || held.fieldCount == 0) return true;
  return std::ranges::any_of(fieldsOf(held), [&](const abi::Field& field) {
    if (isReal(number) || isReal(field.scalar)) return field.scalar == number;
    return sizeOf(number) == sizeOf(field.scalar) || sizeOf(number) == held.size;
  });
}

/// C programs pass a whole matrix as `m[0]`, whose type is that of one row.
bool isOneRow(const Window& window, uint64_t bytes) {
  uint64_t rowBytes = window.type->size;
  for (unsigned axis = 0; axis + 1 < window.rank; ++axis) {
    rowBytes *= window.view.extent[axis];
    if (rowBytes == bytes) return true;
  }
  return false;
}

const Window& requireFit(const stream& handle, HostArray array, const char* operation) {
  const Window& window = requireHandle(handle, operation);
  if (array.type && !canHold(*array.type, *window.type)) {
    fail(operation, ": the host's data is of type ", array.type->name, ", but the stream holds ",
         describe(*window.type), "; to copy the bytes as they are, pass a void*");
  }
  if (array.bytes < window.bytes() && !(array.mayBeRow && isOneRow(window, array.bytes))) {
    fail(operation, ": the host's array has ", array.bytes, " bytes, but the stream of shape ",
         window.describeShape(), " has ", window.bytes());
  }
  return window;
}

const Window& requireLength(const stream& handle, const abi::ElementType* type, size_t length,
                            const char* operation) {
  const Window& window = requireHandle(handle, operation);
  requireElementType(handle, type);
  if (length != window.count) {
    fail(operation, ": the container has ", length, " elements, but the stream of shape ",
         window.describeShape(), " has ", window.count);
  }
  return window;
}

void requireSound(const stream& source, const char* operation) {
  const Handle* handle = HandleAccess::of(source);
  if (handle && handle->errors) handle->errors->requireSound(operation);
}

/// Calls `fill` with the memory in which all the window's elements are to be written.
void overwrite(const Window& window, Device& device, const auto& fill) {
  Storage& storage = *window.storage;
  if (Memory memory =
          window.isWhole ? storage.forOverwriting(device) : storage.forUpdating(device)) {
    fill(memory);
  } else {
    std::shared_ptr<Contents> contents = Contents::allocate(device, storage.bytes());
    fill(contents->buffer.memory());
    storage.replace(std::move(contents));
  }
  window.noteWritten(window.view);
}

void upload(const Window& window, const void* source) {
  if (window.count == 0) return;
  if (!source) fail("streamRead: the host pointer is null");
  const Access access(window);
  Device& device = currentDevice();
  overwrite(window, device, [&](Memory memory) {
    device.measure("streamRead", window.bytes(),
                   [&] { device.uploadRegion(window.regionIn(memory), source); });
  });
}

void download(const Window& window, void* destination) {
  if (window.count == 0) return;
  if (!destination) fail("streamWrite: the host pointer is null");
  const Access access(window);
  Device* home = window.storage->settle();
  Device& device = home ? *home : currentDevice();
  const Region region = window.regionIn(window.storage->forReading(device));
  device.measure("streamWrite", window.bytes(),
                 [&] { device.downloadRegion(region, destination); });
}

void copyElements(const Window& to, const Window& from) {
  if (from.count == 0 || coincide(to, from)) return;
  const Turn turn = takeTurn();
  Claimable* const storages[] = {to.storage.get(), from.storage.get()};
  const Claims claims(context().host.monitor, storages);
  Device& device = currentDevice();
  Region source = from.regionIn(from.storage->forReading(device));
  Buffer staging;
  // A driver refuses to copy within one buffer unless it can tell that the two sides lie apart.
  if (to.storage == from.storage) {
    staging = device.pool().acquire(from.bytes());
    const Region staged = {staging.memory(), denseView(from.extents()), source.elementSize};
    device.copyRegion(staged, std::exchange(source, staged));
  }
  const ByteRange padding = from.storage->padding;
  overwrite(to, device, [&](Memory memory) {
    device.measure("assign", 2 * to.bytes(),
                   [&] { device.copyRegion(to.regionIn(memory), source); });
  });
  if (to.isWhole && from.isWhole) to.storage->padding = padding;
}

/// Starts any deferred work on a stream, and calls `visit` with its device if it has one yet.
bool withDeviceOf(const stream& subject, const auto& visit) {
  return attempt(subject, Operation::Wait, [&] {
    const Window* window = HandleAccess::of(subject);
    if (!window) return;
    const Turn turn = takeTurn();
    Device* device = nullptr;
    {
      const Claims claim(context().host.monitor, *window->storage);
      device = window->storage->settle();
    }
    if (device) visit(*device);
  });
}

}  // namespace

void stream::readFrom(const void* source, HostArray array) const {
  attempt(*this, Operation::Read, [&] { upload(requireFit(*this, array, "streamRead"), source); });
}

void stream::writeTo(void* destination, HostArray array) const {
  attempt(*this, Operation::Write,
          [&] { download(requireFit(*this, array, "streamWrite"), destination); });
}

void detail::readChecked(const stream& destination, const abi::ElementType* type,
                         const void* source, size_t length) {
  guarded([&] { upload(requireLength(destination, type, length, "read"), source); });
}

void detail::writeChecked(const stream& source, const abi::ElementType* type, void* destination,
                          size_t length) {
  guarded([&] {
    requireSound(source, "write");
    download(requireLength(source, type, length, "write"), destination);
  });
}

void stream::assign(const stream& source) const {
  attempt(*this, Operation::Assign, [&] {
    const Window& to = requireHandle(*this, "assign");
    const Window& from = requireHandle(source, "assign");
    requireSound(source, "assign");
    requireElementType(source, to.type);
    if (!sameExtents(to.extents(), from.extents())) {
      fail("assign: the source has shape ", from.describeShape(), ", but the destination has ",
           to.describeShape());
    }
    copyElements(to, from);
  });
}

bool stream::isSync() const {
  bool isIdle = true;
  withDeviceOf(*this, [&](Device& device) { isIdle = device.isIdle(); });
  return isIdle;
}

bool stream::finish() const {
  return withDeviceOf(*this, [](Device& device) { device.finish(); });
}

}  // namespace brook
