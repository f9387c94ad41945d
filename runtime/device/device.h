// The narrow interface behind which the devices differ.
#ifndef BROOK_DEVICE_DEVICE_H
#define BROOK_DEVICE_DEVICE_H

#include <cstdint>
#include <string>

#include "brook/abi.h"
#include "device/buffer_pool.h"
#include "device/dispatch.h"

namespace brook::detail {

/// Runs chains tile by tile. Only a device that executes native code can.
class ChainRunner {
public:
  virtual void run(const Chain& chain) = 0;

protected:
  ~ChainRunner() = default;
};

/// A device executes what it is given in order, and never decides when to copy. Only `download` and
/// `finish` need wait. The runtime's lock is held around every use.
class Device {
public:
  struct Traits {
    std::string name;
    /// Whether entries run in their GPU form. See Note [Forms].
    bool usesGpuForm = false;
    uint64_t largestBuffer = 0;
    /// A launch that writes this many bytes without reading them should bypass the cache.
    uint64_t streamingBytes = UINT64_MAX;
    /// The size of a device's own memory, whose end `allocate` may not notice.
    uint64_t memoryBytes = UINT64_MAX;
  };

  explicit Device(Traits traits) : traits_(std::move(traits)), pool_(*this) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  const Traits& traits() const { return traits_; }
  BufferPool& pool() { return pool_; }

  /// Throws if no buffer could hold this many bytes.
  void requireRoomFor(uint64_t bytes) const;

  /// The width of an entry's work-groups in the form that this device runs, and 1 if it has none.
  uint32_t groupWidth(const abi::Entry& entry) const;

  /// Returns null if memory is exhausted.
  virtual Memory allocate(uint64_t bytes) = 0;
  virtual void deallocate(Memory memory, uint64_t bytes) noexcept = 0;

  virtual void zero(Memory memory, uint64_t bytes) = 0;
  /// Copies to the start of `destination`.
  virtual void copy(Memory destination, Memory source, uint64_t sourceOffset, uint64_t bytes) = 0;
  /// The host's side is dense, and may be reused on return. The view is not empty.
  virtual void upload(Memory memory, const abi::View& view, uint32_t elementSize,
                      const void* source) = 0;
  virtual void download(Memory memory, const abi::View& view, uint32_t elementSize,
                        void* destination) = 0;

  /// Divides a launch that is not empty into tasks. Sets Launch::grain and returns their number.
  virtual uint64_t plan(Dispatch& dispatch) = 0;
  /// Starts a launch that has been planned.
  virtual void launch(Dispatch& dispatch) = 0;
  virtual void finish() = 0;
  /// Whether every launch so far has ended. It does not wait.
  virtual bool isIdle() { return true; }

  virtual ChainRunner* chainRunner() { return nullptr; }

private:
  Traits traits_;
  BufferPool pool_;
};

}  // namespace brook::detail

#endif
