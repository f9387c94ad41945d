// Making streams and views, and asking about them.
#include "brook/handles.h"

#include <algorithm>

#include "api/device_choice.h"
#include "api/runtime.h"
#include "base/element_type.h"
#include "base/fail.h"
#include "brook/core.h"
#include "stream/storage.h"

namespace brook {

using namespace detail;

namespace {

Extents checkedExtents(const Shape& shape, uint32_t elementSize) {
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

stream viewOf(const Window& parent, unsigned count, const int64_t* low, const int64_t* high) {
  abi::View part = parent.view;
  for (unsigned axis = 0; axis < std::min(count, kMaxRank); ++axis) {
    // Vectors that are wider than the rank are padded with zeros.
    if (axis >= parent.storage->rank() && low[axis] == 0 && high[axis] == 0) continue;
    if (low[axis] < 0 || low[axis] > high[axis] || high[axis] > part.extent[axis]) {
      fail("domain: the bounds [", low[axis], ", ", high[axis], ") on axis ",
           std::string_view("xyzw").substr(axis, 1),
           low[axis] > high[axis] ? " are reversed, in" : " lie outside", " a stream of shape ",
           parent.describeShape());
    }
    part.offset += low[axis] * pitchOf(part, axis);
    part.extent[axis] = static_cast<uint32_t>(high[axis] - low[axis]);
  }
  return HandleAccess::adopt(std::make_unique<Window>(parent, part));
}

stream attemptView(const stream& parent, auto makeView) {
  try {
    return makeView(requireWindow(parent, "domain"));
  } catch (const error& failure) {
    const auto lock = lockRuntime();
    ErrorRecorder* recorder = runtime().errorRecorder;
    if (!recorder || !recorder->record(parent, BR_ERROR_DOMAIN, failure)) throw;
    return recorder->failedView(parent, failure);
  }
}

}  // namespace

stream::stream(const abi::ElementType* type, const Shape& shape) {
  if (!type) fail("a stream needs an element type");
  const Extents extents = checkedExtents(shape, type->size);
  const auto lock = lockRuntime();
  // Memory is taken on first use, but a size that can never fit is better reported here.
  currentDevice().requireRoomFor(volume(extents) * type->size);
  window_ = new Window(std::make_shared<Storage>(*type, shape.rank, extents));
}

void stream::retain() const noexcept { window_->handles.fetch_add(1, std::memory_order_relaxed); }

void stream::release() const noexcept {
  if (window_->handles.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  const auto lock = lockRuntime();
  delete window_;
}

stream stream::domain(unsigned count, const int64_t* low, const int64_t* high) const {
  return attemptView(*this, [&](const Window& parent) { return viewOf(parent, count, low, high); });
}

stream stream::domain(const unsigned* low, const unsigned* high) const {
  return attemptView(*this, [&](const Window& parent) {
    if (!low || !high) fail("domain: the bounds are a null pointer");
    const unsigned rank = parent.storage->rank();
    int64_t lows[kMaxRank] = {};
    int64_t highs[kMaxRank] = {};
    std::copy_n(low, rank, lows);
    std::copy_n(high, rank, highs);
    return viewOf(parent, rank, lows, highs);
  });
}

bool stream::isView() const noexcept { return window_ && window_->isView; }

const abi::ElementType* stream::elementType() const noexcept {
  return window_ ? &window_->storage->type() : nullptr;
}

Shape stream::shape() const noexcept {
  Shape shape;
  shape.rank = window_ ? window_->storage->rank() : 0;
  for (unsigned axis = 0; axis < shape.rank; ++axis)
    shape.extents[shape.rank - 1 - axis] = window_->view.extent[axis];
  return shape;
}

size_t stream::elementCount() const noexcept { return window_ ? window_->count : 0; }

void detail::requireElementType(const stream& handle, const abi::ElementType* type) {
  const abi::ElementType* held = handle.elementType();
  if (held && !matches(*held, *type))
    fail("a stream of ", describe(*held), " cannot be used as a stream of ", describe(*type));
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
  const brook::detail::Window* window = brook::detail::HandleAccess::window(source);
  if (!window || window->isView) return source.elementCount();
  return window->storage->pushCount.value_or(window->count);
}
