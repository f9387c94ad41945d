#ifndef BROOK_STREAM_WINDOW_H
#define BROOK_STREAM_WINDOW_H

#include <memory>
#include <string>

#include "base/layout.h"
#include "stream/storage.h"

namespace brook::detail {

/// Some or all of a storage, seen as elements of one type. Several may see the same bytes
/// differently.
struct Window {
  Window() = default;
  /// A new stream, without memory as yet. `elements` must last as long as the process.
  Window(const abi::ElementType& elements, unsigned axes, const Extents& extents);
  Window(std::shared_ptr<Storage> bytes, const abi::ElementType& elements, unsigned axes,
         const abi::View& part);

  Extents extents() const { return extentsOf(view); }
  uint64_t bytes() const { return count * type->size; }
  std::string describeShape() const { return describe(extents(), rank); }

  /// Its elements within the memory that the storage has on `device`.
  abi::View viewOn(const Device& device) const {
    return storage->isInPlaceOn(device) ? storage->loan()->place(view) : view;
  }
  Region regionOn(const Device& device, Memory memory) const {
    return {memory, viewOn(device), type->size};
  }
  /// Whether it can be overwritten on `device` by giving the storage new contents.
  bool isReplaceableOn(const Device& device) const {
    return isWhole && !storage->isInPlaceOn(device);
  }

  /// How many of its elements are the padding of a vout.
  uint64_t paddingCount() const { return paddingIn(view); }
  /// Says that `part` of it has been written, which is the end of any padding there.
  void noteWritten(const abi::View& part) const {
    storage->noteWritten();
    if (storage->padding.end != 0 && paddingIn(part) != 0) storage->padding = {};
  }

  std::shared_ptr<Storage> storage;
  const abi::ElementType* type = nullptr;
  unsigned rank = 0;
  abi::View view = {};
  uint64_t count = 0;
  /// Whether its elements are consecutive, on every device.
  bool isDense = true;
  /// Whether it has every byte of the storage, as a view may too.
  bool isWhole = true;
  /// Set if it differs between ranks: the window of which it is, or lies in, this rank's slab.
  std::shared_ptr<const Window> slabOf;

private:
  uint64_t paddingIn(const abi::View& part) const;
};

/// How the refusal of a window that has `slabOf` ends.
inline constexpr const char* kOnlyForTransfers =
    " is a localPart, which is only for transfers; pass the whole stream, and each rank works on "
    "its own slab [R0106]";

/// Whether they are one storage, or overlap in the program's memory.
inline bool shareMemory(const Storage& a, const Storage& b) {
  return &a == &b ||
         (a.isPinned() && b.isPinned() && overlap(a.loan()->memory(), b.loan()->memory()));
}

/// Whether they have the same elements at the same positions.
bool coincide(const Window& a, const Window& b);

/// False only if they are sure to share no byte.
bool mayOverlap(const Window& a, const Window& b);

}  // namespace brook::detail

#endif
