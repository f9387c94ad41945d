// What lies behind a handle. A handle points to a Window onto a Storage, which has Contents.
#ifndef BROOK_STREAM_STORAGE_H
#define BROOK_STREAM_STORAGE_H

#include <atomic>
#include <memory>
#include <optional>

#include "base/layout.h"
#include "brook/handles.h"
#include "device/buffer_pool.h"

namespace brook::detail {

struct ErrorLog;
struct Recipe;

/// One version of a stream's elements: in a buffer, or still to be computed by a recipe, or with
/// neither, the stream's initial values. Contents that a recipe reads never change.
struct Contents {
  explicit Contents(uint64_t size) : bytes(size) {}

  /// Whether a stream still has these contents. If not, only recipes keep them alive.
  bool isCurrent() const { return holders != 0; }

  uint64_t bytes;
  Buffer buffer;
  std::shared_ptr<Recipe> recipe;
  /// The storages that have these contents: their owner, and any that borrow them.
  unsigned holders = 0;
  /// The inputs of recipes that refer to them.
  unsigned readers = 0;
};

class Storage {
public:
  Storage(const abi::ElementType& type, unsigned rank, const Extents& extents);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { --contents_->holders; }

  const abi::ElementType& type() const { return type_; }
  unsigned rank() const { return rank_; }
  const Extents& extents() const { return extents_; }
  uint64_t bytes() const { return contents_->bytes; }
  const std::shared_ptr<Contents>& contents() const { return contents_; }

  /// The elements on `device`, computed, filled or moved there if need be.
  Memory forReading(Device& device) {
    if (!isOn(device)) bringTo(device);
    return contents_->buffer.memory();
  }
  /// The same, once no deferred call still needs the old values.
  Memory forUpdating(Device& device);
  /// The present buffer if it may be written on `device` as it is. Otherwise null: a caller that
  /// overwrites everything fills another and passes it to `replace`, so a failure loses nothing.
  Memory forOverwriting(Device& device) const {
    return isOn(device) && contents_->readers == 0 ? contents_->buffer.memory() : nullptr;
  }

  void replace(Buffer buffer);
  void replace(std::shared_ptr<Contents> contents);

  /// Shares the contents of `owner`, which are in a buffer and at least as large, until the owner
  /// gets new ones. A borrower must never be overwritten whole, which would replace them.
  void borrow(const Storage& owner) { replace(owner.contents_); }

  /// If set, the initial values are these and not zeros.
  std::optional<abi::IteratorRange> iterator;
  /// Set on the result of a vout: its elements without the padding.
  std::optional<uint64_t> pushCount;
  /// Set on a stream that records its errors. See ErrorRecorder.
  std::shared_ptr<ErrorLog> errorLog;
  /// Whether it stands for such a stream that could not be made.
  bool isPlaceholder = false;

private:
  bool isOn(const Device& device) const {
    return contents_->buffer && &contents_->buffer.device() == &device;
  }
  void bringTo(Device& device);

  const abi::ElementType& type_;
  unsigned rank_;
  Extents extents_;
  std::shared_ptr<Contents> contents_;
};

/// A whole stream or a view of one. Only the count of handles ever changes.
struct Window : StreamInterface {
  /// The whole of `whole`.
  explicit Window(const std::shared_ptr<Storage>& whole);
  Window(const Window& parent, const abi::View& part);

  Extents extents() const { return extentsOf(view); }
  std::string describeShape() const { return describe(extents(), storage->rank()); }

  std::atomic<size_t> handles = 1;
  const std::shared_ptr<Storage> storage;
  const abi::View view;
  const uint64_t count;
  const bool isView;
  const bool isDense;
  /// Whether it has every element of the storage, as a view may too.
  const bool isWhole;
};

struct HandleAccess {
  static const Window* window(const stream& handle) { return handle.window_; }
  static const stream& values(const iter& iterator) { return iterator.values_; }
  static stream adopt(std::unique_ptr<Window> window) {
    stream handle;
    handle.window_ = window.release();
    return handle;
  }
};

/// The window of a handle that `operation` needs not to be empty.
const Window& requireWindow(const stream& handle, const char* operation);

}  // namespace brook::detail

#endif
