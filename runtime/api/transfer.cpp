// Copies between the host and streams, and between streams, and waiting for one stream.
#include <algorithm>

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"
#include "api/own_memory.h"
#include "api/slabs.h"
#include "base/host_vector.h"

namespace brook {

using namespace detail;

namespace {

/// A turn in which one stream is claimed.
class StreamTurn {
public:
  explicit StreamTurn(const Window& window) : storage_(window.storage.get()) {}

private:
  Claimable* storage_;
  Turn turn_ = takeTurn();
  Claims claim_ = claimElements({&storage_, 1});
};

bool isReal(abi::Scalar scalar) {
  return scalar == abi::Scalar::Float || scalar == abi::Scalar::Double;
}

/// Old programs pass floats for vectors and structs, and words for packed pixels. So it is enough
/// that the host's numbers could be some field, or for integers, all of an element. Bytes are
/// anything, and an unsigned word is the bits of any number of its size.
bool canHold(const abi::ElementType& host, const abi::ElementType& held) {
  const abi::Scalar number = host.fields[0].scalar;
  if (sizeOf(number) == 1 || held.fieldCount == 0) return true;
  return std::ranges::any_of(fieldsOf(held), [&](const abi::Field& field) {
    const bool isUnsigned = number == abi::Scalar::UInt || number == abi::Scalar::ULong;
    if (isUnsigned && sizeOf(number) == sizeOf(field.scalar)) return true;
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

HostRegion denseRegion(const void* data, const Window& window) {
  return HostRegion::dense(data, window.extents(), window.type->size);
}

HostRegion checkedRegion(const Window& window, const void* data, HostArray array, size_t rowBytes,
                         const char* operation) {
  if (array.type && !canHold(*array.type, *window.type)) {
    fail(operation, ": the host's data is of type ", array.type->name, ", but the stream holds ",
         describe(*window.type), "; to copy the bytes as they are, pass a void*");
  }
  const HostRegion region = withRowBytes(denseRegion(data, window), rowBytes, operation);
  const bool isFirstRow =
      array.mayBeRow && (array.bytes == rowBytes || isOneRow(window, array.bytes));
  if (array.bytes < region.span() && !isFirstRow) {
    fail(operation, ": the host's array has ", array.bytes, " bytes, but the stream of shape ",
         window.describeShape(), region.hasGaps() ? " needs " : " has ", region.span());
  }
  return region;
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
  if (Memory memory = window.isReplaceableOn(device) ? storage.forOverwriting(device)
                                                     : storage.forUpdating(device)) {
    fill(memory);
  } else {
    std::shared_ptr<Contents> contents = storage.allocate(device);
    fill(contents->buffer.memory());
    storage.replace(std::move(contents));
  }
  window.noteWritten(window.view);
}

/// Whether the host's side of a transfer is memory that the stream wraps.
bool wraps(const Window& window, const HostRegion& region) {
  return window.storage->isPinned() && overlap(window.storage->loan()->memory(), region);
}

void upload(const Window& window, HostRegion source) {
  if (window.count == 0 && !window.slabOf) return;
  if (window.count != 0 && !source.first) fail("streamRead: the host pointer is null");
  requireWritable(window, "streamRead");
  HostVector<std::byte> staged;
  if (wraps(window, source)) {
    staged.resize(window.bytes());
    copyRows(denseRegion(staged.data(), window), source);
    source = denseRegion(staged.data(), window);
  }
  const StreamTurn turn(window);
  if (window.slabOf) return uploadToSlab(window, source);
  Device& device = currentDevice();
  overwrite(window, device, [&](Memory memory) {
    device.measure("streamRead", window.bytes(),
                   [&] { device.uploadRegion(window.regionOn(device, memory), source); });
  });
}

void downloadApart(const Window& window, const HostRegion& destination) {
  const StreamTurn turn(window);
  if (window.slabOf) return downloadFromSlab(window, destination);
  Device* home = window.storage->settle();
  Device& device = home ? *home : currentDevice();
  const Region region = window.regionOn(device, window.storage->forReading(device));
  device.measure("streamWrite", window.bytes(),
                 [&] { device.downloadRegion(region, destination); });
}

void giveBack(const Window& window) {
  const Turn turn = takeTurn();
  context().loans.giveBack(*window.storage);
}

void download(const Window& window, const HostRegion& destination) {
  if (window.count == 0 && !window.slabOf) return;
  if (window.count != 0 && !destination.first) fail("streamWrite: the host pointer is null");
  if (!wraps(window, destination)) return downloadApart(window, destination);
  HostVector<std::byte> staged(window.bytes());
  downloadApart(window, denseRegion(staged.data(), window));
  giveBack(window);
  copyRows(destination, denseRegion(staged.data(), window));
}

void copyElements(const Window& to, const Window& from) {
  requireWritable(to, "assign");
  if (from.count == 0 || coincide(to, from)) return;
  const Turn turn = takeTurn();
  Claimable* const storages[] = {to.storage.get(), from.storage.get()};
  const Claims claims = claimElements(storages);
  Device& device = currentDevice();
  Region source = from.regionOn(device, from.storage->forReading(device));
  Buffer staging;
  // A driver refuses to copy within one buffer unless it can tell that the two sides lie apart.
  if (shareMemory(*to.storage, *from.storage)) {
    staging = device.pool().acquire(from.bytes());
    const Region staged = {staging.memory(), denseView(from.extents()), source.elementSize};
    device.copyRegion(staged, std::exchange(source, staged));
  }
  const ByteRange padding = from.storage->padding;
  overwrite(to, device, [&](Memory memory) {
    device.measure("assign", 2 * to.bytes(),
                   [&] { device.copyRegion(to.regionOn(device, memory), source); });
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

void stream::readFrom(const void* source, HostArray array, size_t rowBytes) const {
  attempt(*this, Operation::Read, [&] {
    const Window& window = requireHandle(*this, "streamRead");
    upload(window, checkedRegion(window, source, array, rowBytes, "streamRead"));
  });
}

void stream::writeTo(void* destination, HostArray array, size_t rowBytes) const {
  attempt(*this, Operation::Write, [&] {
    const Window& window = requireHandle(*this, "streamWrite");
    download(window, checkedRegion(window, destination, array, rowBytes, "streamWrite"));
  });
}

void detail::readChecked(const stream& destination, const abi::ElementType* type,
                         const void* source, size_t length) {
  guarded([&] {
    const Window& window = requireLength(destination, type, length, "read");
    upload(window, denseRegion(source, window));
  });
}

void detail::writeChecked(const stream& source, const abi::ElementType* type, void* destination,
                          size_t length) {
  guarded([&] {
    requireSound(source, "write");
    const Window& window = requireLength(source, type, length, "write");
    download(window, denseRegion(destination, window));
  });
}

void stream::assign(const stream& source) const {
  attempt(*this, Operation::Assign, [&] {
    const Window& to = requireHandle(*this, "assign");
    const Window& from = requireHandle(source, "assign");
    requireSound(source, "assign");
    requireElementType(source, to.type);
    if (to.slabOf || from.slabOf) fail("assign: a stream", kOnlyForTransfers);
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
  if (!withDeviceOf(*this, [](Device& device) { device.finish(); })) return false;
  if (handle_ && handle_->storage->isPinned()) guarded([&] { giveBack(*handle_); });
  return true;
}

}  // namespace brook
