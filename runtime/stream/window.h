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

  /// Its elements within the storage's memory.
  Region regionIn(Memory memory) const { return {memory, view, type->size}; }

  /// How many of its elements are the padding of a vout.
  uint64_t paddingCount() const { return paddingIn(view); }
  /// Says that `part` of it has been written, which is the end of any padding there.
  void noteWritten(const abi::View& part) const {
    if (storage->padding.end != 0 && paddingIn(part) != 0) storage->padding = {};
  }

  std::shared_ptr<Storage> storage;
  const abi::ElementType* type = nullptr;
  unsigned rank = 0;
  abi::View view = {};
  uint64_t count = 0;
  bool isDense = true;
  /// Whether it has every byte of the storage, as a view may too.
  bool isWhole = true;

private:
  uint64_t paddingIn(const abi::View& part) const;
};

/// Whether they have the same elements at the same positions.
bool coincide(const Window& a, const Window& b);

/// False only if they are sure to share no byte.
bool mayOverlap(const Window& a, const Window& b);

}  // namespace brook::detail

#endif
