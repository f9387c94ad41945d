#include "stream/storage.h"

#include "base/host_vector.h"
#include "device/device.h"
#include "stream/iterator.h"

namespace brook::detail {

Storage::Storage(const Extents& extents, uint32_t elementSize)
    : bytes_(volume(extents) * elementSize),
      stepBytes_(pitchOf(denseView(extents), outermostAxis(extents)) * elementSize),
      contents_(std::make_shared<Contents>(bytes_)) {
  contents_->isCurrent = true;
}

Storage::Storage(Loans& loans, const HostRegion& memory, const abi::ElementType& type,
                 bool isReadOnly)
    : Storage(memory.extents, memory.elementSize) {
  loan_ = std::make_unique<Loan>(loans, *this, memory, type, isReadOnly);
}

std::shared_ptr<Contents> Storage::allocate(Device& device) const {
  auto contents = std::make_shared<Contents>(bytes_);
  contents->buffer = device.pool().acquire(bytes_, stepBytes_);
  return contents;
}

Device* Storage::settle() {
  if (contents_->producer) contents_->producer->produce(contents_);
  return contents_->buffer ? &contents_->buffer.device() : nullptr;
}

void Storage::bringTo(Device& device) {
  Device* home = settle();
  if (home == &device) return;

  std::shared_ptr<Contents> moved = allocate(device);
  Memory memory = moved->buffer.memory();
  if (bytes_ != 0 && home) {
    HostVector<std::byte> staged(bytes_);
    home->download(contents_->buffer.memory(), 0, bytes_, staged.data());
    device.upload(memory, 0, bytes_, staged.data());
  } else if (bytes_ != 0 && iterator) {
    const HostVector<float> values = iteratorValues(*iterator, bytes_ / sizeof(float));
    device.upload(memory, 0, bytes_, values.data());
  } else if (bytes_ != 0) {
    device.measure("(zero fill)", bytes_, [&] { device.zero(memory, 0, bytes_); });
  }
  replace(std::move(moved));
}

Memory Storage::borrow(Device& device) {
  if (isOn(device) && loan_->isCopyCurrent()) return contents_->buffer.memory();
  giveBack();
  if (loan_->isInPlaceOn(device)) return loan_->memory().first;
  Buffer copy = device.pool().acquire(bytes_, stepBytes_);
  loan_->copyTo(copy);
  contents_->buffer = std::move(copy);
  return contents_->buffer.memory();
}

void Storage::giveBack() {
  writeBack();
  loan_->forgetCopy();
  contents_->buffer = {};
}

Memory Storage::forUpdating(Device& device) {
  if (contents_->readers != 0)
    contents_->backlog->flush("a stream that it reads is changed in place");
  return forReading(device);
}

void Storage::replace(std::shared_ptr<Contents> contents) noexcept {
  contents_->isCurrent = false;
  contents_ = std::move(contents);
  contents_->isCurrent = true;
}

}  // namespace brook::detail
