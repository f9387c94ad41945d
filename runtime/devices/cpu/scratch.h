#ifndef BROOK_DEVICES_CPU_SCRATCH_H
#define BROOK_DEVICES_CPU_SCRATCH_H

#include <cstddef>
#include <cstdint>

namespace brook::detail {

/// Memory for the belts of a chain. A kernel takes a few rows there for a whole stream, and its
/// idle lanes may load from any part of that. So on both sides lies a margin that can be read, and
/// that takes only addresses.
class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { release(); }

  /// Valid until the next call. It throws if there is no room.
  std::byte* reserve(uint64_t bytes, uint64_t margin);

private:
  void release() noexcept;

  std::byte* mapping_ = nullptr;
  uint64_t mappedBytes_ = 0;
  std::byte* start_ = nullptr;
  uint64_t bytes_ = 0;
  uint64_t margin_ = 0;
};

}  // namespace brook::detail

#endif
