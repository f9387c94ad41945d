// Sees streams under other types and shapes, and hands results over without copying them.
#include "api/device_choice.h"
#include "api/runtime.h"
#include "base/element_type.h"
#include "stream/storage.h"
#include "support/internal.h"

namespace brook::stdlib {
namespace {

using detail::HandleAccess;
using detail::Storage;
using detail::Window;

const Window& windowOf(const stream& handle) { return *HandleAccess::window(handle); }

const abi::ElementType* wordTypeFor(const abi::ElementType& type) {
  return type.size % sizeof(uint) == 0 ? ElementTraits<uint>::get() : ElementTraits<uchar>::get();
}

stream share(Storage& owner, const abi::ElementType* type, const Shape& shape) {
  const auto lock = detail::lockRuntime();
  stream alias(type, shape);
  owner.forReading(detail::currentDevice());
  windowOf(alias).storage->borrow(owner);
  return alias;
}

/// The same view of the same memory, in which each element is a run of words along x.
stream asWords(const Window& view) {
  Storage& storage = *view.storage;
  const abi::ElementType* word = wordTypeFor(storage.type());
  const auto corner = detail::cornerOf(view.view);
  Shape whole;
  whole.rank = storage.rank();
  int64_t low[abi::kMaxRank];
  int64_t high[abi::kMaxRank];
  for (unsigned axis = 0; axis < whole.rank; ++axis) {
    const int64_t scale = axis == 0 ? storage.type().size / word->size : 1;
    whole.extents[whole.rank - 1 - axis] = storage.extents()[axis] * scale;
    low[axis] = static_cast<int64_t>(corner[axis]) * scale;
    high[axis] = low[axis] + view.view.extent[axis] * scale;
  }
  return share(storage, word, whole).domain(whole.rank, low, high);
}

/// The first bytes of a view under another type and shape, as a view of the same memory. Null if it
/// has gaps or too few bytes, or if it does not start at a multiple of the new shape's rows.
stream shareView(const Window& view, const abi::ElementType* type, Shape shape) {
  unsigned outer = 0;
  while (outer + 1 < shape.rank && shape[outer] == 1) ++outer;
  uint64_t rowBytes = type->size;
  for (unsigned axis = outer + 1; axis < shape.rank; ++axis) rowBytes *= shape[axis];
  const uint64_t size = view.storage->type().size;
  const uint64_t start = view.view.offset * size;
  const uint64_t rows = shape[outer];
  if (!view.isDense || rows * rowBytes == 0 || rows * rowBytes > view.count * size ||
      start % rowBytes != 0 || start / rowBytes + rows > kMostElements) {
    return {};
  }
  int64_t low[abi::kMaxRank] = {};
  int64_t high[abi::kMaxRank];
  low[shape.rank - 1 - outer] = static_cast<int64_t>(start / rowBytes);
  shape.extents[outer] += low[shape.rank - 1 - outer];
  for (unsigned axis = 0; axis < shape.rank; ++axis) high[axis] = shape[shape.rank - 1 - axis];
  return share(*view.storage, type, shape).domain(shape.rank, low, high);
}

std::string describe(const abi::ElementType& type, const Shape& shape) {
  std::string text = detail::concat(type.name, " <");
  for (unsigned axis = 0; axis < shape.rank; ++axis)
    text += detail::concat(axis ? ", " : "", shape[axis]);
  return text + ">";
}

}  // namespace

stream reinterpret(const stream& source, const abi::ElementType* type, const Shape& shape) {
  const Window& window = windowOf(source);
  if (window.count == 0) return {type, shape};
  if (window.isWhole) return share(*window.storage, type, shape);
  if (stream shared = shareView(window, type, shape); !shared.isNull()) return shared;
  const stream words = asWords(window);
  const stream dense = scratch(words.elementType(), words.shape());
  copyWords(words, dense);
  return reinterpret(dense, type, shape);
}

stream scratch(const abi::ElementType* type, const Shape& shape) {
  const auto lock = detail::lockRuntime();
  stream fresh(type, shape);
  Storage& storage = *windowOf(fresh).storage;
  storage.replace(detail::currentDevice().pool().acquire(storage.bytes()));
  return fresh;
}

void setCountWithoutPadding(const stream& padded, uint64_t count) {
  windowOf(padded).storage->pushCount = count;
}

Result::Result(Name name, Output output, const abi::ElementType* type, const Shape& shape)
    : output_(output), type_(type), shape_(shape) {
  if (const auto* fixed = output.fixedType(); fixed && !detail::matches(*fixed, *type))
    refuse(name, "is a Stream<%s>, but the result has elements of type %s", fixed->name,
           type->name);
  const stream& handle = output.handle();
  fits_ =
      !handle.isNull() && handle.shape() == shape && detail::matches(*handle.elementType(), *type);
  if (fits_ || (output.variable() && !handle.isView())) return;
  if (handle.isNull()) refuse(name, "is an empty handle that cannot be assigned");
  refuse(name, "is %s, so it must already be %s, but it is %s",
         handle.isView() ? "a view" : "not a variable", describe(*type, shape).c_str(),
         describe(*handle.elementType(), handle.shape()).c_str());
}

void Result::releaseMemory() const {
  if (!fits_ || !windowOf(output_.handle()).isWhole) return;
  const auto lock = detail::lockRuntime();
  const auto& contents = windowOf(output_.handle()).storage->contents();
  if (contents.use_count() == 1) contents->buffer = {};
}

stream Result::spare(const abi::ElementType* type, const Shape& shape) const {
  const auto lock = detail::lockRuntime();
  releaseMemory();
  if (fits_) {
    const Window& window = windowOf(output_.handle());
    if (!window.isWhole && window.storage->contents().use_count() == 1) {
      if (stream lent = shareView(window, type, shape); !lent.isNull()) return lent;
    }
  }
  return scratch(type, shape);
}

void Result::commit(const stream& elements) const {
  const auto lock = detail::lockRuntime();
  const stream target = fits_ ? output_.handle() : stream(type_, shape_);
  const Window& window = windowOf(target);
  if (window.count != 0 && window.isWhole) {
    Storage& source = *windowOf(elements).storage;
    source.forUpdating(detail::currentDevice());
    window.storage->replace(std::move(source.contents()->buffer));
    window.storage->pushCount.reset();
  } else if (window.count != 0 &&
             window.storage->contents() != windowOf(elements).storage->contents()) {
    const stream words = asWords(window);
    copyWords(reinterpret(elements, words.elementType(), words.shape()), words);
  }
  if (!fits_) *output_.variable() = target;
}

bool isGpu() {
  const auto lock = detail::lockRuntime();
  return detail::currentDevice().traits().usesGpuForm;
}

void launchOver(int columns, int rows, int64_t steps) {
  constexpr uint64_t kCostOfAStep = 16;
  launchDomain(uint4(0), uint4(columns, rows, 1, 1));
  detail::setInstanceCost(steps * kCostOfAStep);
}

}  // namespace brook::stdlib
