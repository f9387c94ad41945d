#include "stream/iterator.h"

#include <cstring>

#include "base/element_type.h"
#include "base/fail.h"
#include "base/float_mode.h"

namespace brook::detail {

abi::IteratorRange iteratorRange(const Window& values, const void* low, const void* high) {
  const abi::ElementType& type = *values.type;
  if (!isFloatVector(type))
    fail("an iterator's type must be float to float4, not ", describe(type));
  const unsigned width = type.fields[0].width;
  if (values.rank != 1 && values.rank != width)
    fail("an iterator of rank ", values.rank, " needs as many components, but is a ", type.name);

  abi::IteratorRange range = {};
  range.rank = values.rank;
  std::memcpy(range.extent, values.view.extent, sizeof range.extent);
  std::memcpy(range.low, low, type.size);
  float ends[kMaxRank] = {};
  std::memcpy(ends, high, type.size);
  for (unsigned component = 0; component < width; ++component) {
    const uint32_t count = range.extent[range.rank == 1 ? 0 : component];
    if (count != 0)
      range.step[component] = (ends[component] - range.low[component]) / static_cast<float>(count);
  }
  return range;
}

HostVector<float> iteratorValues(const abi::IteratorRange& range, uint64_t length) {
  // They are computed whenever they are first needed, and must not depend on the mode of that time.
  const FloatMode::Scope mode{FloatMode()};
  const uint64_t count = volume(std::to_array(range.extent));
  const uint64_t width = length / count;
  HostVector<float> values;
  values.reserve(length);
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

}  // namespace brook::detail
