#include "stream/iterator.h"

#include <cstring>

#include "base/element_type.h"
#include "base/fail.h"
#include "brook/handles.h"
#include "stream/storage.h"

namespace brook {

iter::iter(const abi::ElementType* type, const Shape& shape, const void* low, const void* high)
    : values_(type, shape) {
  using namespace detail;
  if (!isFloatVector(*type))
    fail("an iterator's type must be float to float4, not ", describe(*type));
  const unsigned width = type->fields[0].width;
  if (shape.rank != 1 && shape.rank != width)
    fail("an iterator of rank ", shape.rank, " needs as many components, but is a ", type->name);

  Storage& storage = *HandleAccess::window(values_)->storage;
  abi::IteratorRange range = {};
  range.rank = shape.rank;
  std::memcpy(range.extent, storage.extents().data(), sizeof range.extent);
  std::memcpy(range.low, low, type->size);
  float ends[kMaxRank] = {};
  std::memcpy(ends, high, type->size);
  for (unsigned component = 0; component < width; ++component) {
    const uint32_t count = range.extent[shape.rank == 1 ? 0 : component];
    if (count != 0)
      range.step[component] = (ends[component] - range.low[component]) / static_cast<float>(count);
  }
  storage.iterator = range;
}

detail::HostVector<float> detail::iteratorValues(const abi::IteratorRange& range, unsigned width) {
  const uint64_t count = volume(std::to_array(range.extent));
  HostVector<float> values;
  values.reserve(count * width);
  Extents position = {};
  for (uint64_t element = 0; element < count; ++element) {
    for (unsigned component = 0; component < width; ++component) {
      const auto steps = static_cast<float>(position[range.rank == 1 ? 0 : component]);
      values.push_back(range.low[component] + steps * range.step[component]);
    }
    for (unsigned axis = 0; axis < kMaxRank && ++position[axis] == range.extent[axis]; ++axis)
      position[axis] = 0;
  }
  return values;
}

}  // namespace brook
