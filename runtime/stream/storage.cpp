#include "stream/storage.h"

#include "api/runtime.h"
#include "base/fail.h"
#include "base/host_vector.h"
#include "device/device.h"
#include "stream/iterator.h"

namespace brook::detail {

Storage::Storage(const abi::ElementType& type, unsigned rank, const Extents& extents)
    : type_(type),
      rank_(rank),
      extents_(extents),
      contents_(std::make_shared<Contents>(volume(extents) * type.size)) {
  ++contents_->holders;
}

void Storage::bringTo(Device& device) {
  if (contents_->recipe) runtime().fusion.compute(contents_);
  if (isOn(device)) return;

  Buffer buffer = device.pool().acquire(bytes());
  const abi::View whole = denseView(extents_);
  const bool isEmpty = bytes() == 0;
  if (!isEmpty && contents_->buffer) {
    HostVector<std::byte> staged(bytes());
    const Buffer& old = contents_->buffer;
    old.device().download(old.memory(), whole, type_.size, staged.data());
    device.upload(buffer.memory(), whole, type_.size, staged.data());
  } else if (!isEmpty && iterator) {
    const HostVector<float> values = iteratorValues(*iterator, type_.size / sizeof(float));
    device.upload(buffer.memory(), whole, type_.size, values.data());
  } else if (!isEmpty) {
    runtime().profiler.measure(device, "(zero fill)", bytes(),
                               [&] { device.zero(buffer.memory(), bytes()); });
  }
  replace(std::move(buffer));
}

Memory Storage::forUpdating(Device& device) {
  if (contents_->readers != 0) runtime().fusion.flush();
  return forReading(device);
}

void Storage::replace(Buffer buffer) {
  if (contents_->readers != 0 || contents_->recipe) replace(std::make_shared<Contents>(bytes()));
  contents_->buffer = std::move(buffer);
}

void Storage::replace(std::shared_ptr<Contents> contents) {
  ++contents->holders;
  --contents_->holders;
  contents_ = std::move(contents);
}

Window::Window(const std::shared_ptr<Storage>& whole)
    : StreamInterface(denseView(whole->extents()), whole->rank()),
      storage(whole),
      view(denseView(whole->extents())),
      count(volume(whole->extents())),
      isView(false),
      isDense(true),
      isWhole(true) {}

Window::Window(const Window& parent, const abi::View& part)
    : StreamInterface(part, parent.storage->rank()),
      storage(parent.storage),
      view(part),
      count(volume(extentsOf(part))),
      isView(true),
      isDense(detail::isDense(part)),
      isWhole(extentsOf(part) == storage->extents()) {}

const Window& requireWindow(const stream& handle, const char* operation) {
  const Window* window = HandleAccess::window(handle);
  if (!window) fail(operation, ": the stream is an empty handle, which has not been assigned");
  if (window->storage->isPlaceholder) fail(operation, ": the stream could not be made");
  return *window;
}

}  // namespace brook::detail
