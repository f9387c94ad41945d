// Making streams and views, and asking about them.
#include "brook/handles.h"

#include <algorithm>

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"
#include "api/own_memory.h"
#include "brook/stream_operators.h"
#include "stream/iterator.h"

namespace brook {

using namespace detail;

namespace {

stream viewOf(const Handle& parent, unsigned count, const int64_t* low, const int64_t* high) {
  Extents origin = {};
  Extents size = parent.extents();
  for (unsigned axis = 0; axis < std::min(count, kMaxRank); ++axis) {
    // Vectors that are wider than the rank are padded with zeros.
    if (axis >= parent.rank && low[axis] == 0 && high[axis] == 0) continue;
    if (low[axis] < 0 || low[axis] > high[axis] || high[axis] > size[axis]) {
      fail("domain: the bounds [", low[axis], ", ", high[axis], ") on axis ",
           std::string_view("xyzw").substr(axis, 1),
           low[axis] > high[axis] ? " are reversed, in" : " lie outside", " a stream of shape ",
           parent.describeShape());
    }
    origin[axis] = static_cast<uint32_t>(low[axis]);
    size[axis] = static_cast<uint32_t>(high[axis] - low[axis]);
  }
  stream view =
      makeHandle({parent.storage, *parent.type, parent.rank, partOf(parent.view, origin, size)});
  HandleAccess::of(view)->isView = true;
  HandleAccess::of(view)->slabOf = parent.slabOf;
  HandleAccess::of(view)->errors = parent.errors;
  return view;
}

stream attemptView(const stream& parent, const auto& makeView) {
  return guarded([&] {
    try {
      return makeView(requireHandle(parent, "domain"));
    } catch (const error& failure) {
      const Handle* handle = HandleAccess::of(parent);
      if (!handle || !handle->errors) throw;
      handle->errors->record(Operation::Domain, failure);
      return handle->errors->failedView(*handle->type, failure);
    }
  });
}

Window newWindow(const abi::ElementType* type, const Shape& shape) {
  if (!type) fail("a stream needs an element type");
  const Extents extents = checkedExtents(shape, type->size);
  const Turn turn = takeTurn();
  // Memory is taken on first use, but a size that can never fit is better reported here.
  if (!context().job.awaitsProgram()) currentDevice().requireRoomFor(volume(extents) * type->size);
  return {context().types.keep(*type), shape.rank, extents};
}

}  // namespace

void Handle::open(Window window) {
  static_cast<Window&>(*this) = std::move(window);
  std::reverse_copy(view.extent, view.extent + rank, declaredExtents.begin());
  if (storage->isPinned()) ++storage->loan()->handles;
}

stream detail::makeHandle(Window window) {
  stream handle = HandleAccess::unopened();
  HandleAccess::of(handle)->open(std::move(window));
  return handle;
}

const abi::ElementType& detail::keepType(const abi::ElementType& type) {
  const Turn turn = takeTurn();
  return context().types.keep(type);
}

Extents detail::checkedExtents(const Shape& shape, uint32_t elementSize) {
  if (shape.rank < 1 || shape.rank > kMaxRank)
    fail("a stream's rank must be from 1 to ", kMaxRank, ", not ", shape.rank);
  Extents extents = {1, 1, 1, 1};
  for (unsigned axis = 0; axis < shape.rank; ++axis) {
    const int64_t extent = shape[shape.rank - 1 - axis];
    if (extent < 0) fail("a stream's extent cannot be negative, but is ", extent);
    if (extent > UINT32_MAX)
      fail("a stream's extent of ", extent, " is too large; the limit is ", UINT32_MAX);
    extents[axis] = static_cast<uint32_t>(extent);
  }
  int64_t bytes = elementSize;
  for (const uint32_t extent : extents) {
    if (__builtin_mul_overflow(bytes, std::max(extent, 1U), &bytes))
      fail("a stream of shape ", describe(extents, shape.rank),
           " is too large: its size overflows");
  }
  return extents;
}

const Handle& detail::requireHandle(const stream& handle, const char* operation) {
  const Handle* body = HandleAccess::of(handle);
  if (!body) fail(operation, ": the stream is an empty handle, which has not been assigned");
  if (body->errors) body->errors->requireMade(operation);
  return *body;
}

void detail::requireElementType(const stream& handle, const abi::ElementType* type) {
  const abi::ElementType* held = handle.elementType();
  if (!held || matches(*held, *type)) return;
  guarded([&] {
    fail("a stream of ", describe(*held), " cannot be used as a stream of ", describe(*type));
  });
}

stream::stream(const abi::ElementType* type, const Shape& shape)
    : stream(guarded([&] { return makeHandle(newWindow(type, shape)); })) {}

void stream::retain() const noexcept {
  handle_->references.fetch_add(1, std::memory_order_relaxed);
}

void stream::release() const noexcept {
  if (handle_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  const Turn turn = takeTurn();
  if (handle_->storage && handle_->storage->isPinned()) dropHandleTo(*handle_->storage);
  delete handle_;
}

stream stream::domain(unsigned count, const int64_t* low, const int64_t* high) const {
  return attemptView(*this, [&](const Handle& parent) { return viewOf(parent, count, low, high); });
}

stream stream::domain(const unsigned* low, const unsigned* high) const {
  return attemptView(*this, [&](const Handle& parent) {
    if (!low || !high) fail("domain: the bounds are a null pointer");
    int64_t lows[kMaxRank] = {};
    int64_t highs[kMaxRank] = {};
    std::copy_n(low, parent.rank, lows);
    std::copy_n(high, parent.rank, highs);
    return viewOf(parent, parent.rank, lows, highs);
  });
}

stream stream::reshape(const Shape& shape) const {
  return guarded([&] {
    const Handle& source = requireHandle(*this, "reshape");
    const Extents extents = checkedExtents(shape, source.type->size);
    if (volume(extents) != source.count) {
      fail("reshape: the shape ", describe(extents, shape.rank), " has ", volume(extents),
           " elements, but the stream of shape ", source.describeShape(), " has ", source.count,
           " [R0102]");
    }
    if (!source.isDense) {
      fail("reshape: the stream of shape ", source.describeShape(),
           " has gaps between its rows; assign it to a new stream first [R0103]");
    }
    abi::View view = denseView(extents);
    view.offset = source.view.offset;
    stream reshaped = makeHandle({source.storage, *source.type, shape.rank, view});
    HandleAccess::of(reshaped)->isView = source.isView;
    HandleAccess::of(reshaped)->slabOf = source.slabOf;
    HandleAccess::of(reshaped)->errors = source.errors;
    return reshaped;
  });
}

bool stream::isView() const noexcept { return handle_ && handle_->isView; }

bool stream::isReadOnly() const noexcept { return handle_ && handle_->storage->isReadOnly(); }

const abi::ElementType* stream::elementType() const noexcept {
  return handle_ ? handle_->type : nullptr;
}

Shape stream::shape() const noexcept {
  Shape shape;
  if (!handle_) return shape;
  shape.rank = handle_->rank;
  std::copy_n(handle_->declaredExtents.begin(), shape.rank, shape.extents);
  return shape;
}

size_t stream::elementCount() const noexcept { return handle_ ? handle_->count : 0; }

iter::iter(const abi::ElementType* type, const Shape& shape, const void* low, const void* high)
    : values_(type, shape) {
  const Handle& values = *HandleAccess::of(values_);
  values.storage->iterator = guarded([&] { return iteratorRange(values, low, high); });
}

}  // namespace brook

float4 streamSize(const brook::stream& source) {
  const brook::Shape shape = source.shape();
  const auto extent = [&](unsigned axis) {
    return axis < shape.rank ? shape[shape.rank - 1 - axis] : 0;
  };
  return {extent(0), extent(1), extent(2), extent(3)};
}

size_t streamCount(const brook::stream& source) {
  using namespace brook::detail;
  const Handle* handle = HandleAccess::of(source);
  if (!handle) return 0;
  const Turn turn = takeTurn();
  return handle->count - handle->paddingCount();
}
