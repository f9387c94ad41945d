// BrookGPU's ways to make a handle and to look behind one.
#include "brook/compat/stream_interface.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "api/handle.h"
#include "base/fail.h"
#include "brook/compat/operators.h"
#include "compat/stream_types.h"

namespace brook {

using namespace detail;

namespace {

constexpr double kEndOfList = -1;

/// The extents at the start of a constructor's numbers.
Shape leadingShape(std::span<const double> numbers) {
  const auto rank = std::ranges::find(numbers, kEndOfList) - numbers.begin();
  if (rank == std::ssize(numbers)) fail("a list of extents must end with -1");
  if (rank < 1 || rank > kMaxRank)
    fail("a stream's rank must be from 1 to ", kMaxRank, ", not ", rank);
  Shape shape;
  shape.rank = static_cast<unsigned>(rank);
  for (unsigned axis = 0; axis < shape.rank; ++axis) {
    if (!(numbers[axis] >= 0 && numbers[axis] <= UINT32_MAX))
      fail("a stream's extents must be from 0 to ", UINT32_MAX);
    shape.extents[axis] = static_cast<int64_t>(numbers[axis]);
  }
  return shape;
}

/// No such object exists: a pointer to one is a handle's, under the name that old programs know.
const Handle& handleOf(const StreamInterface* target) {
  return *reinterpret_cast<const Handle*>(target);
}

stream makeSentinel(unsigned rank) {
  Shape shape(1, 1, 1, 1);
  shape.rank = rank;
  const float infinity = std::numeric_limits<float>::infinity();
  stream sentinel(ElementTraits<float>::get(), shape);
  sentinel.read(&infinity);
  return sentinel;
}

}  // namespace

stream stream::fromList(const StreamType* fields, const double* numbers, size_t count) {
  return guarded([&] { return stream(elementTypeOf(fields), leadingShape({numbers, count})); });
}

iter iter::fromList(StreamType type, const double* numbers, size_t count) {
  const abi::ElementType* element = builtinType(type);
  const Shape shape = leadingShape({numbers, count});
  const size_t width = element->fields[0].width;
  const auto bounds = std::span(numbers, count).subspan(shape.rank + 1);
  if (bounds.size() < 2 * width) {
    fail("an iterator of ", element->name, " needs ", 2 * width,
         " bounds after its extents, but has ", bounds.size());
  }
  std::array<float, 2 * kMaxRank> values = {};
  std::copy_n(bounds.begin(), 2 * width, values.begin());
  return {element, shape, values.data(), values.data() + width};
}

stream::operator StreamInterface*() const noexcept {
  return reinterpret_cast<StreamInterface*>(handle_);
}

StreamInterface* stream::operator->() const {
  requireHandle(*this, "operator->");
  return *this;
}

const unsigned* StreamInterface::getExtents() const {
  return handleOf(this).declaredExtents.data();
}

unsigned StreamInterface::getDimension() const { return handleOf(this).rank; }

unsigned StreamInterface::getFieldCount() const { return handleOf(this).type->fieldCount; }

StreamType StreamInterface::getIndexedFieldType(unsigned index) const {
  const abi::ElementType& type = *handleOf(this).type;
  if (index >= type.fieldCount) fail("getIndexedFieldType: ", type.name, " has no field ", index);
  return streamTypeOf(type.fields[index]);
}

stream* sentinelStream(int rank) {
  if (rank < 1 || rank > int{kMaxRank})
    fail("sentinelStream: the rank must be from 1 to ", kMaxRank, ", not ", rank);
  // Never destroyed, since the destructors of a program's globals may still use them.
  static auto& sentinels =
      *new std::array{makeSentinel(1), makeSentinel(2), makeSentinel(3), makeSentinel(4)};
  return &sentinels[rank - 1];
}

}  // namespace brook
