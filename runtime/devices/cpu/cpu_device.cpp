#include "devices/cpu/cpu_device.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "base/fail.h"
#include "base/host_memory.h"
#include "device/tasks.h"
#include "devices/cpu/isa.h"
#include "devices/cpu/parallel.h"
#include "devices/cpu/tiled_chain.h"

namespace brook::detail {
namespace {

/// The bytes that one task copies or clears.
constexpr uint64_t kCopyGrain = kHugePageSize;

void copyBytes(void* destination, const void* source, uint64_t bytes) {
  parallelFor(bytes, kCopyGrain, [&](uint64_t begin, uint64_t end) {
    std::memcpy(static_cast<std::byte*>(destination) + begin,
                static_cast<const std::byte*>(source) + begin, end - begin);
  });
}

/// Calls `visit(inStream, inHost, bytes)` with the offsets of each contiguous piece of a view.
void forEachPiece(const abi::View& view, uint64_t elementSize, auto visit) {
  if (isDense(view)) {
    visit(view.offset * elementSize, 0, volume(extentsOf(view)) * elementSize);
    return;
  }
  const uint64_t rowBytes = view.extent[0] * elementSize;
  uint64_t inHost = 0;
  for (uint64_t w = 0; w < view.extent[3]; ++w) {
    for (uint64_t z = 0; z < view.extent[2]; ++z) {
      for (uint64_t y = 0; y < view.extent[1]; ++y, inHost += rowBytes) {
        const uint64_t row = y * view.pitch[0] + z * view.pitch[1] + w * view.pitch[2];
        visit((view.offset + row) * elementSize, inHost, rowBytes);
      }
    }
  }
}

class CpuDevice final : public Device, private ChainRunner {
public:
  CpuDevice() : Device({"cpu", false, hostMemorySize(), hostStreamingBytes()}) {}

  Memory allocate(uint64_t bytes) override { return allocateHostMemory(bytes); }

  void deallocate(Memory memory, uint64_t bytes) noexcept override {
    freeHostMemory(memory, bytes);
  }

  void zero(Memory memory, uint64_t bytes) override {
    parallelFor(bytes, kCopyGrain, [&](uint64_t begin, uint64_t end) {
      std::memset(static_cast<std::byte*>(memory) + begin, 0, end - begin);
    });
  }

  void copy(Memory destination, Memory source, uint64_t sourceOffset, uint64_t bytes) override {
    copyBytes(destination, static_cast<std::byte*>(source) + sourceOffset, bytes);
  }

  void upload(Memory memory, const abi::View& view, uint32_t elementSize,
              const void* source) override {
    forEachPiece(view, elementSize, [&](uint64_t inStream, uint64_t inHost, uint64_t bytes) {
      copyBytes(static_cast<std::byte*>(memory) + inStream,
                static_cast<const std::byte*>(source) + inHost, bytes);
    });
  }

  void download(Memory memory, const abi::View& view, uint32_t elementSize,
                void* destination) override {
    forEachPiece(view, elementSize, [&](uint64_t inStream, uint64_t inHost, uint64_t bytes) {
      copyBytes(static_cast<std::byte*>(destination) + inHost,
                static_cast<std::byte*>(memory) + inStream, bytes);
    });
  }

  uint64_t plan(Dispatch& dispatch) override {
    if (!nativeCode(*dispatch.entry, level_)) {
      fail("kernel '", dispatch.kernel->name,
           "' has no machine code for this processor; build it without --isa, or run it with "
           "BRT_RUNTIME=opencl");
    }
    return planTasks(dispatch, threadCount);
  }

  void launch(Dispatch& dispatch) override {
    abi::NativeFunction* native = nativeCode(*dispatch.entry, level_);
    const void* block = dispatch.seal();
    parallelFor(unitCount(dispatch), dispatch.launch.grain, [&](uint64_t begin, uint64_t end) {
      native(block, dispatch.buffers.data(), begin, end);
    });
  }

  /// Everything above has ended by the time it returns.
  void finish() override {}

  ChainRunner* chainRunner() override { return this; }

private:
  void run(const Chain& chain) override { runTiled(chain, level_); }

  unsigned level_ = isaLevel();
};

}  // namespace

Device& cpuDevice() {
  static Device& device = *new CpuDevice;
  return device;
}

}  // namespace brook::detail
