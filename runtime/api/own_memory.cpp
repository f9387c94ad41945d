// Streams over the program's own memory. See Note [Pinned storage].
#include "api/own_memory.h"

#include <cstdio>

#include "api/context.h"
#include "api/handle.h"

namespace brook {

using namespace detail;

namespace {

void setPitch(HostRegion& region, unsigned axis, uint64_t pitch, uint64_t needed,
              const char* operation) {
  if (pitch < needed) {
    fail(operation, ": a pitch of ", pitch, " bytes is less than the ", needed, " of ",
         axis == 1 ? "a row" : "a slice", " [R0101]");
  }
  int64_t bytes = 0;
  if (__builtin_mul_overflow(pitch, std::max(region.extents[axis], 1U), &bytes)) {
    fail(operation, ": a pitch of ", static_cast<int64_t>(pitch),
         " bytes is negative or too large [R0101]");
  }
  region.pitch[axis - 1] = pitch;
}

/// `pitches` has one for each axis of `rank` but x, the slowest first.
HostRegion withPitches(HostRegion region, unsigned rank, const size_t* pitches) {
  uint64_t spanned = region.rowBytes();
  for (unsigned axis = 1; axis < kMaxRank; ++axis) {
    const uint32_t extent = region.extents[axis];
    setPitch(region, axis, extent > 1 ? pitches[rank - 1 - axis] : spanned, spanned, "wrap");
    spanned += (extent - 1) * region.pitch[axis - 1];
  }
  return region;
}

stream wrapRegion(const abi::ElementType* type, const void* data, const Shape& shape,
                  stream::Access access, const auto& spaceRows) {
  return guarded([&] {
    if (!type || type->size == 0) fail("a stream needs an element type");
    const Extents extents = checkedExtents(shape, type->size);
    if (volume(extents) == 0) return stream(type, shape);
    if (!data) fail("wrap: the host pointer is null");
    const HostRegion memory = spaceRows(HostRegion::dense(data, extents, type->size));
    const abi::ElementType& kept = keepType(*type);
    return makeHandle({std::make_shared<Storage>(context().loans, memory, kept,
                                                 access == stream::Access::ReadOnly),
                       kept, shape.rank, denseView(extents)});
  });
}

}  // namespace

HostRegion detail::withRowBytes(HostRegion region, uint64_t rowBytes, const char* operation) {
  if (rowBytes == 0) return region;
  uint64_t needed = region.rowBytes();
  for (unsigned axis = 1; axis < kMaxRank; ++axis) {
    setPitch(region, axis, axis == 1 ? rowBytes : needed, needed, operation);
    needed = region.pitch[axis - 1] * region.extents[axis];
  }
  return region;
}

void detail::requireWritable(const Window& window, const char* operation) {
  if (window.storage->isReadOnly())
    fail(operation, ": the stream wraps read-only memory, and cannot be written [R0104]");
}

void detail::dropHandleTo(Storage& storage) noexcept {
  if (storage.loan()->handles.fetch_sub(1) != 1) return;
  try {
    context().loans.giveBack(storage);
  } catch (const std::exception& failure) {
    storage.loan()->forgetCopy();
    std::fprintf(stderr, "brook: error: wrapped memory is not up to date: %s\n", failure.what());
  }
}

stream stream::wrap(const abi::ElementType* type, const void* data, const Shape& shape,
                    const size_t* pitches, Access access) {
  return wrapRegion(type, data, shape, access, [&](const HostRegion& dense) {
    return pitches ? withPitches(dense, shape.rank, pitches) : dense;
  });
}

stream stream::wrapRows(const abi::ElementType* type, const void* data, const Shape& shape,
                        size_t rowBytes, Access access, size_t available) {
  return wrapRegion(type, data, shape, access, [&](const HostRegion& dense) {
    const HostRegion memory = withRowBytes(dense, rowBytes, "wrap");
    if (memory.span() > available) {
      fail("wrap: the container has ", available, " bytes, but the shape ",
           describe(memory.extents, shape.rank), " needs ", memory.span());
    }
    return memory;
  });
}

}  // namespace brook
