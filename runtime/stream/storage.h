// The bytes of a stream, wherever they are. Their type and shape belong to a Window.
#ifndef BROOK_STREAM_STORAGE_H
#define BROOK_STREAM_STORAGE_H

#include <memory>
#include <optional>

#include "base/monitor.h"
#include "device/buffer_pool.h"
#include "stream/loan.h"
#include "stream/producer.h"

namespace brook::detail {

/// One version of a stream's bytes: in a buffer, or owed by a producer, or with neither, the
/// stream's initial values. Contents that a deferred call reads never change.
struct Contents {
  explicit Contents(uint64_t size) : bytes(size) {}

  uint64_t bytes;
  Buffer buffer;
  std::shared_ptr<Producer> producer;
  /// Whether a stream has these contents. If not, only deferred calls keep them alive.
  bool isCurrent = false;
  /// The inputs of deferred calls that refer to them, and where those calls wait.
  unsigned readers = 0;
  Backlog* backlog = nullptr;
};

/// An operation claims it before it uses any member but its sizes, `iterator` and those that ask
/// about its loan.
class Storage : public Claimable, public std::enable_shared_from_this<Storage> {
public:
  Storage(const Extents& extents, uint32_t elementSize);
  /// Over the program's memory, which is not empty. See Note [Pinned storage].
  Storage(Loans& loans, const HostRegion& memory, const abi::ElementType& type, bool isReadOnly);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { contents_->isCurrent = false; }

  uint64_t bytes() const { return bytes_; }
  /// See BufferPool::acquire.
  uint64_t stepBytes() const { return stepBytes_; }
  const std::shared_ptr<Contents>& contents() const { return contents_; }
  /// Contents for `replace`, with unspecified values.
  std::shared_ptr<Contents> allocate(Device& device) const;

  /// Whether it is the program's own memory. No call that touches that may be deferred.
  bool isPinned() const { return loan_ != nullptr; }
  /// Null unless it is pinned.
  Loan* loan() const { return loan_.get(); }
  bool isReadOnly() const { return loan_ && loan_->isReadOnly(); }
  /// Whether `device` works in the program's memory itself, so that no contents can replace it.
  bool isInPlaceOn(const Device& device) const { return loan_ && loan_->isInPlaceOn(device); }
  /// Of pinned storage: brings the program's memory up to date.
  void writeBack() { loan_->writeBack(contents_->buffer); }
  /// The same, and drops the copy.
  void giveBack();

  /// Runs the deferred calls that the contents wait for. Returns the device that then has them, or
  /// null if they are still the initial values.
  Device* settle();

  /// The bytes on `device`, computed, filled or moved there if need be.
  Memory forReading(Device& device) {
    if (loan_) return borrow(device);
    if (!isOn(device)) bringTo(device);
    return contents_->buffer.memory();
  }
  /// The same, once no deferred call still needs the old values.
  Memory forUpdating(Device& device);
  /// The present buffer if it may be written on `device` as it is. Otherwise null: a caller that
  /// overwrites everything fills new contents and passes them to `replace`, so a failure loses
  /// nothing. It is always null for storage that is in place, which takes `forUpdating`.
  Memory forOverwriting(Device& device) const {
    return isOn(device) && contents_->readers == 0 ? contents_->buffer.memory() : nullptr;
  }

  /// To be called once an operation has written any of it.
  void noteWritten() noexcept {
    if (loan_) loan_->noteWritten(static_cast<bool>(contents_->buffer));
  }

  void replace(std::shared_ptr<Contents> contents) noexcept;
  /// The two have the same size, and neither is pinned.
  void exchangeContents(Storage& other) noexcept { contents_.swap(other.contents_); }

  /// If set, the initial values are these and not zeros.
  std::optional<abi::IteratorRange> iterator;
  /// Marks the rows of an accumulator and an element that streamScatterOp and streamGatherOp hand
  /// to a reduce function. Any function joins such a pair by running its body once.
  bool holdsPairs = false;
  /// What a vout filled its last row with, for as long as none of that has been written.
  ByteRange padding;

private:
  bool isOn(const Device& device) const {
    return contents_->buffer && &contents_->buffer.device() == &device;
  }
  void bringTo(Device& device);
  Memory borrow(Device& device);

  uint64_t bytes_;
  uint64_t stepBytes_;
  std::shared_ptr<Contents> contents_;
  std::unique_ptr<Loan> loan_;
};

}  // namespace brook::detail

#endif
