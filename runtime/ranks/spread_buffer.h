// What a Memory of a SpreadDevice points to.
#ifndef BROOK_RANKS_SPREAD_BUFFER_H
#define BROOK_RANKS_SPREAD_BUFFER_H

#include <memory>

#include "device/device.h"
#include "ranks/directory.h"
#include "ranks/job.h"
#include "ranks/slabs.h"

namespace brook::detail {

// Note [Residence]
// A rank's own device holds one stretch of each buffer. Where that device computes in the host's
// memory, the stretch is the whole buffer, of which only the pages that the rank touches ever
// exist. On a GPU it is what the rank has needed so far, and views are moved back by its start.

class SpreadBuffer {
public:
  /// Null if memory is exhausted.
  static std::unique_ptr<SpreadBuffer> allocate(const Job& job, Device& own, uint64_t capacity);
  static SpreadBuffer& of(Memory memory) { return *static_cast<SpreadBuffer*>(memory); }

  SpreadBuffer(const Job& job, Device& own, uint64_t capacity)
      : job_(job), own_(own), capacity_(capacity) {}
  SpreadBuffer(const SpreadBuffer&) = delete;
  SpreadBuffer& operator=(const SpreadBuffer&) = delete;
  ~SpreadBuffer();

  /// Starts a new use. See BufferPool::acquire.
  void reset(uint64_t bytes, uint64_t stepBytes);

  uint64_t bytes() const { return bytes_; }
  Slabs slabs() const { return {bytes_, stepBytes_, job_.count()}; }
  bool isStream() const { return stepBytes_ != 0; }
  bool isLarge() const { return bytes_ > job_.smallBytes(); }
  /// Whether the host's data and copies go to it in slabs, and not whole to every rank.
  bool hasSlabs() const { return isStream() && isLarge(); }

  /// Makes room for `range` on this rank's device. That may move what is there. Views of elements
  /// of this size can be made `local` from then on.
  void cover(ByteRange range, uint32_t elementSize = 1);

  // These are for what has been covered.

  Memory local() const { return memory_; }
  uint64_t local(uint64_t offset) const { return offset - resident_.begin; }
  Region local(abi::View view, uint32_t elementSize) const;
  /// Null unless the device computes in the host's memory.
  std::byte* address(uint64_t offset) const;

  // These cover the range themselves.

  void upload(ByteRange range, const void* source);
  void download(ByteRange range, void* destination);

  Directory directory;
  /// The fingerprint of the last operation that changed it or its directory. See Note [Agreement].
  uint64_t history = 0;

private:
  const Job& job_;
  Device& own_;
  uint64_t capacity_;
  uint64_t bytes_ = 0;
  uint64_t stepBytes_ = 0;
  Memory memory_ = nullptr;
  ByteRange resident_;
  /// What the start of that must be a multiple of.
  uint64_t alignment_ = 1;
};

}  // namespace brook::detail

#endif
