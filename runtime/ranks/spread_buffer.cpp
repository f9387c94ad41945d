#include "ranks/spread_buffer.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "ranks/fingerprint.h"

namespace brook::detail {
namespace {

constexpr uint64_t kAlignment = 256;
/// A stretch gets this part of its length to spare at each end, so that halos seldom move it.
constexpr uint64_t kSpareShare = 32;

}  // namespace

std::unique_ptr<SpreadBuffer> SpreadBuffer::allocate(const Job& job, Device& own,
                                                     uint64_t capacity) {
  auto buffer = std::make_unique<SpreadBuffer>(job, own, capacity);
  const Device::Traits& traits = own.traits();
  const bool isPaged =
      traits.computesInHostMemory || (!traits.usesGpuForm && capacity <= traits.largestBuffer);
  if (!isPaged && capacity > job.smallBytes()) return buffer;
  buffer->memory_ = own.allocate(capacity);
  if (!buffer->memory_) return nullptr;
  buffer->resident_ = {0, capacity};
  return buffer;
}

SpreadBuffer::~SpreadBuffer() {
  if (memory_) own_.deallocate(memory_, resident_.size());
}

void SpreadBuffer::reset(uint64_t bytes, uint64_t stepBytes) {
  bytes_ = bytes;
  stepBytes_ = stepBytes;
  alignment_ = kAlignment;
  directory = {};
  history = Fingerprint().add(bytes, stepBytes).value();
}

void SpreadBuffer::cover(ByteRange range, uint32_t elementSize) {
  range.end = std::min(range.end, capacity_);
  alignment_ = std::lcm(alignment_, uint64_t{elementSize});
  if (hull(resident_, range) == resident_ && resident_.begin % alignment_ == 0) return;

  const uint64_t spare = range.isEmpty() ? 0 : range.size() / kSpareShare;
  ByteRange wanted = hull(resident_, {range.begin - std::min(range.begin, spare),
                                      std::min(range.end + spare, capacity_)});
  wanted.begin -= wanted.begin % alignment_;
  own_.requireRoomFor(wanted.size());
  Memory larger = own_.allocate(wanted.size());
  if (!larger)
    fail("out of memory: device '", own_.name(), "' cannot provide ", wanted.size(), " bytes");
  if (memory_) {
    own_.copy(larger, resident_.begin - wanted.begin, memory_, 0, resident_.size());
    own_.deallocate(memory_, resident_.size());
  }
  memory_ = larger;
  resident_ = wanted;
}

Region SpreadBuffer::local(abi::View view, uint32_t elementSize) const {
  view.offset -= resident_.begin / elementSize;
  return {memory_, view, elementSize};
}

std::byte* SpreadBuffer::address(uint64_t offset) const {
  return own_.traits().computesInHostMemory ? static_cast<std::byte*>(memory_) + offset : nullptr;
}

void SpreadBuffer::upload(ByteRange range, const void* source) {
  if (range.isEmpty()) return;
  cover(range);
  own_.upload(memory_, local(range.begin), range.size(), source);
}

void SpreadBuffer::download(ByteRange range, void* destination) {
  if (range.isEmpty()) return;
  cover(range);
  own_.download(memory_, local(range.begin), range.size(), destination);
}

}  // namespace brook::detail
