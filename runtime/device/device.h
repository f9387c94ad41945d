// The narrow interface behind which the devices differ.
#ifndef BROOK_DEVICE_DEVICE_H
#define BROOK_DEVICE_DEVICE_H

#include <cstdint>
#include <string>
#include <string_view>

#include "base/host_region.h"
#include "brook/abi.h"
#include "device/buffer_pool.h"
#include "device/dispatch.h"
#include "device/host.h"

namespace brook::detail {

/// What is known of a device without opening it.
struct DeviceInfo {
  enum class Kind : uint8_t { Gpu, OtherDriver, Native };

  std::string name;
  Kind kind;
  const char* backend;
  /// The index that BRT_ADAPTER would take, and negative if its back end has no adapters.
  int adapter;
  /// What it lacks of the language and its arithmetic, as a list for people to read.
  std::string shortcomings = {};
};

class ChainRunner;

/// The elements that a view picks from an allocation.
struct Region {
  Memory memory;
  abi::View view;
  uint32_t elementSize;
};

/// A device executes what it is given in order, and never decides when to copy. Only `download` and
/// `finish` need wait. Every use is within a turn, and any member but `deallocate` may let go of
/// the lock for a while. See Note [Turns].
class Device {
public:
  struct Traits {
    DeviceInfo info;
    /// Whether entries run in their GPU form. See Note [Forms].
    bool usesGpuForm = false;
    /// See Dispatch::seeds.
    bool takesSeeds = false;
    /// Whether any address of the host will do as a Memory.
    bool computesInHostMemory = false;
    uint64_t largestBuffer = 0;
    /// The size of the cache that a launch can bypass, if there is one.
    uint64_t cacheBytes = 0;
    /// The size of a device's own memory, whose end `allocate` may not notice.
    uint64_t memoryBytes = UINT64_MAX;
    /// Whether it stands for a device on each of several ranks. See Note [Ranks].
    bool isSpread = false;
  };

  Device(Host& host, Traits traits) : host_(host), traits_(std::move(traits)), pool_(*this) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  Host& host() const { return host_; }
  const Traits& traits() const { return traits_; }
  const std::string& name() const { return traits_.info.name; }
  BufferPool& pool() { return pool_; }

  /// Throws if no buffer could hold this many bytes.
  void requireRoomFor(uint64_t bytes) const;

  /// Whether a launch that only writes this many bytes could have reason to bypass the cache.
  bool mayBypassCache(uint64_t written) const {
    return traits_.cacheBytes != 0 && written >= traits_.cacheBytes / 4;
  }
  /// Whether a launch that moves `total` bytes, and only writes `written` of them, would push
  /// those out of the cache before the next launch could read them.
  bool shouldBypassCache(uint64_t written, uint64_t total) const {
    const uint64_t cache = traits_.cacheBytes;
    return mayBypassCache(written) && (written >= cache || total >= cache / 5 * 7);
  }

  /// The width of an entry's work-groups in the form that this device runs, and 1 if it has none.
  uint32_t groupWidth(const abi::Entry& entry) const;

  /// Does `work`, which moves about `bytes`. If profiling is on, waits for it and records the time.
  void measure(std::string_view name, uint64_t bytes, const auto& work) {
    if (!host_.profiler.isEnabled()) {
      work();
      return;
    }
    finish();
    const Profiler::Clock::time_point start = Profiler::Clock::now();
    work();
    finish();
    host_.profiler.record(name, bytes, start);
  }

  virtual bool canRun(const abi::Kernel& /*kernel*/) const { return true; }

  /// Returns null if memory is exhausted.
  virtual Memory allocate(uint64_t bytes) = 0;
  virtual void deallocate(Memory memory, uint64_t bytes) noexcept = 0;
  /// The pool has handed out the memory, and what it held is no longer wanted.
  virtual void noteAcquired(Memory /*memory*/, uint64_t /*bytes*/, uint64_t /*stepBytes*/) {}
  /// Gives back the idle memory that the streams that are alive do not justify.
  virtual void shrink() { pool_.shrink(); }

  // Nothing that is copied is empty, and its two sides do not overlap. The host's side may be
  // reused on return.

  virtual void zero(Memory memory, uint64_t offset, uint64_t bytes) = 0;
  virtual void upload(Memory memory, uint64_t offset, uint64_t bytes, const void* source) = 0;
  virtual void download(Memory memory, uint64_t offset, uint64_t bytes, void* destination) = 0;
  virtual void copy(Memory destination, uint64_t destinationOffset, Memory source,
                    uint64_t sourceOffset, uint64_t bytes) = 0;

  // The two sides of these have the same extents and the same size of element.
  void uploadRegion(const Region& region, const HostRegion& source);
  void downloadRegion(const Region& region, const HostRegion& destination);
  void copyRegion(const Region& destination, const Region& source);

  /// Divides a launch that is not empty into tasks. Sets Launch::grain and returns their number.
  virtual uint64_t plan(Dispatch& dispatch) = 0;
  /// Starts a launch that has been planned.
  virtual void launch(Dispatch& dispatch) = 0;
  virtual void finish() = 0;
  /// Whether every launch so far has ended. It does not wait.
  virtual bool isIdle() { return true; }

  virtual ChainRunner& chainRunner() = 0;

  /// Lets downloads go on after its back end has retired. See Note [Leaving the drivers].
  virtual void saveBuffers() {}

private:
  // For regions that have gaps.
  virtual void uploadRows(const Region& region, const HostRegion& source) = 0;
  virtual void downloadRows(const Region& region, const HostRegion& destination) = 0;
  virtual void copyRows(const Region& destination, const Region& source) = 0;

  Host& host_;
  Traits traits_;
  BufferPool pool_;
};

}  // namespace brook::detail

#endif
