#include "stream/window.h"

#include <algorithm>
#include <utility>

namespace brook::detail {
namespace {

/// Whether both cut their storage into the same elements and rows.
bool shareGrid(const Window& a, const Window& b) {
  return a.type->size == b.type->size && std::ranges::equal(a.view.pitch, b.view.pitch);
}

ByteRange bytesSpanned(const Window& window) {
  const uint64_t size = window.type->size;
  return {window.view.offset * size, (window.view.offset + spanOf(window.view)) * size};
}

/// Whether a view of the storage's dense form is without gaps in the program's memory too.
bool isContiguous(const Storage& storage, const abi::View& view) {
  if (!isDense(view)) return false;
  const uint64_t count = volume(extentsOf(view));
  if (!storage.isPinned() || !storage.loan()->hasGaps() || count == 0) return true;
  const HostRegion& memory = storage.loan()->memory();
  return memory.elementOffset(view.offset + count - 1) - memory.elementOffset(view.offset) ==
         (count - 1) * memory.elementSize;
}

bool haveSameBytes(const Storage& a, const Storage& b) {
  return &a == &b || (a.isPinned() && b.isPinned() && a.loan()->memory() == b.loan()->memory());
}

}  // namespace

Window::Window(const abi::ElementType& elements, unsigned axes, const Extents& extents)
    : Window(std::make_shared<Storage>(extents, elements.size), elements, axes,
             denseView(extents)) {}

Window::Window(std::shared_ptr<Storage> bytes, const abi::ElementType& elements, unsigned axes,
               const abi::View& part)
    : storage(std::move(bytes)),
      type(&elements),
      rank(axes),
      view(part),
      count(volume(extentsOf(part))),
      isDense(isContiguous(*storage, part)),
      isWhole(count * elements.size == storage->bytes()) {}

uint64_t Window::paddingIn(const abi::View& part) const {
  const auto [begin, end] = storage->padding;
  return elementsBefore(part, end / type->size) - elementsBefore(part, begin / type->size);
}

bool coincide(const Window& a, const Window& b) {
  return haveSameBytes(*a.storage, *b.storage) && shareGrid(a, b) &&
         a.view.offset == b.view.offset && sameExtents(a.extents(), b.extents());
}

bool mayOverlap(const Window& a, const Window& b) {
  if (a.count == 0 || b.count == 0) return false;
  if (!haveSameBytes(*a.storage, *b.storage)) return shareMemory(*a.storage, *b.storage);
  if (shareGrid(a, b) && isBox(a.view) && isBox(b.view)) return overlap(a.view, b.view);
  const ByteRange first = bytesSpanned(a);
  const ByteRange second = bytesSpanned(b);
  return first.begin < second.end && second.begin < first.end;
}

}  // namespace brook::detail
