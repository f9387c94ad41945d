// The C interface: errors, types, streams and the device.
#include <algorithm>
#include <cstdio>
#include <string_view>

#include "api/devices.h"
#include "api/handle.h"
#include "base/element_type.h"
#include "base/fail.h"
#include "brook/c_support.h"
#include "brook/control.h"
#include "brook/memory.h"
#include "brook/stream_operators.h"

using namespace brook;
using namespace brook::detail;

namespace {

static_assert(BROOK_MAX_RANK == abi::kMaxRank);

thread_local char lastError[sizeof(error)];

Shape shapeFrom(const brook_shape* given) {
  Shape shape;
  shape.rank = required(given).rank;
  std::copy_n(given->extents, std::min(shape.rank, abi::kMaxRank), shape.extents);
  return shape;
}

brook_stream* adopt(const auto& make) {
  return catching([&] { return new brook_stream{make()}; });
}

const stream& withSize(const brook_stream* given, size_t size) {
  const stream& handle = required(given).handle;
  const uint64_t bytes = requireHandle(handle, "a transfer").bytes();
  if (size != bytes) fail("the host's data has ", size, " bytes, but the stream has ", bytes);
  return handle;
}

}  // namespace

void detail::keepLastError(const char* message) noexcept {
  std::snprintf(lastError, sizeof lastError, "%s", message);
}

const char* brook_last_error() { return lastError; }

const brook_type* brook_type_number(const char* name) {
  return catching([&] {
    const abi::ElementType* type = findBuiltinType(&required(name));
    if (!type) fail("'", name, "' names no scalar or vector type");
    return toC(type);
  });
}

const brook_type* brook_type_opaque(uint32_t size) {
  return catching([&] {
    if (size == 0) fail("an element type cannot have a size of 0");
    return toC(&keepType({"struct", size, 0, nullptr}));
  });
}

const char* brook_type_name(const brook_type* type) { return fromC(type)->name; }
uint32_t brook_type_size(const brook_type* type) { return fromC(type)->size; }

brook_stream* brook_stream_empty() {
  return adopt([] { return stream(); });
}

brook_stream* brook_stream_create(const brook_type* type, const brook_shape* shape) {
  return adopt([&] { return stream(fromC(type), shapeFrom(shape)); });
}

brook_stream* brook_stream_wrap(const brook_type* type, const brook_shape* shape, const void* data,
                                const size_t* pitches, bool writable) {
  return adopt([&] {
    return stream::wrap(fromC(type), data, shapeFrom(shape), pitches,
                        writable ? stream::Access::ReadWrite : stream::Access::ReadOnly);
  });
}

brook_stream* brook_stream_iterate(const brook_type* type, const brook_shape* shape,
                                   const void* low, const void* high) {
  return catching([&] {
    if (!low || !high) fail("a bound of the iterator is a null pointer");
    const iter values(fromC(type), shapeFrom(shape), low, high);
    return new brook_stream{values, values};
  });
}

brook_stream* brook_stream_view(const brook_stream* parent, const int64_t* low,
                                const int64_t* high) {
  return adopt([&] {
    const unsigned rank = required(parent).handle.shape().rank;
    int64_t lows[abi::kMaxRank] = {};
    int64_t highs[abi::kMaxRank] = {};
    std::reverse_copy(&required(low), low + rank, lows);
    std::reverse_copy(&required(high), high + rank, highs);
    return parent->handle.domain(rank, lows, highs);
  });
}

brook_stream* brook_stream_reinterpret(const brook_stream* source, const brook_type* type,
                                       const brook_shape* shape) {
  return adopt(
      [&] { return memory::reinterpret(required(source).handle, fromC(type), shapeFrom(shape)); });
}

void brook_stream_release(brook_stream* subject) { delete subject; }

brook_shape brook_stream_shape(const brook_stream* subject) {
  const Shape shape = subject->handle.shape();
  brook_shape result = {shape.rank, {}};
  std::ranges::copy(shape.extents, result.extents);
  return result;
}

const brook_type* brook_stream_type(const brook_stream* subject) {
  return toC(subject->handle.elementType());
}

size_t brook_stream_count(const brook_stream* subject) { return streamCount(subject->handle); }

bool brook_stream_read(const brook_stream* subject, const void* source, size_t size) {
  return succeeds([&] { withSize(subject, size).read(source); });
}

bool brook_stream_write(const brook_stream* subject, void* destination, size_t size) {
  return succeeds([&] { withSize(subject, size).write(destination); });
}

bool brook_stream_assign(const brook_stream* to, const brook_stream* from) {
  return succeeds([&] { required(to).handle.assign(required(from).handle); });
}

bool brook_stream_finish(const brook_stream* subject) {
  return succeeds([&] { required(subject).handle.finish(); });
}

bool brook_finish() { return succeeds(finish); }

const char* brook_device_name() { return catching(deviceName); }

bool brook_set_cpu_threads(unsigned count) {
  return succeeds([&] { setCpuThreads(count); });
}

int brook_rank() { return catching(ownRank); }

int brook_rank_count() { return catching(ranksInJob); }

bool brook_set_device(const char* name) {
  return succeeds([&] { chooseDefaultDevice(&required(name), "set_device"); });
}
