// Runs the machine code that brcc put in the program, on all cores.
#include <cstddef>
#include <cstring>
#include <limits>

#include "base/debugger.h"
#include "base/environment.h"
#include "base/fail.h"
#include "base/host_memory.h"
#include "device/registry.h"
#include "device/tasks.h"
#include "devices/cpu/isa.h"
#include "devices/cpu/private_copies.h"
#include "devices/cpu/threads.h"
#include "devices/cpu/tiled_chain.h"

namespace brook::detail {
namespace {

/// The bytes that one task copies or clears.
constexpr uint64_t kCopyGrain = kHugePageSize;

DeviceInfo cpuInfo() { return {"cpu", DeviceInfo::Kind::Native, "cpu", -1}; }

unsigned threadsFromEnvironment() {
  const std::optional<uint64_t> count = numberInEnvironment("BRT_THREADS", 0);
  if (!count || *count > kMostThreads) {
    fail("BRT_THREADS must be a number from 0 to ", kMostThreads, ", not '",
         environment("BRT_THREADS"), "'");
  }
  return *count;
}

std::byte* bytesAt(void* memory, uint64_t offset) {
  return static_cast<std::byte*>(memory) + offset;
}

HostRegion onHost(const Region& region) {
  return HostRegion::of(region.memory, region.view, region.elementSize);
}

void runTask(const Dispatch& dispatch, abi::NativeFunction* code, const Memory* buffers,
             uint64_t begin, uint64_t end) {
  // NOLINTNEXTLINE(misc-misplaced-const): a Memory is a handle.
  for (const auto& [slot, source, size] : dispatch.seeds) {
    std::memcpy(bytesAt(buffers[slot], begin * size), bytesAt(source, begin * size),
                (end - begin) * size);
  }
  const FloatMode::Scope mode(dispatch.floatMode);
  code(dispatch.block.data(), buffers, begin, end);
}

class CpuDevice final : public Device, private ChainRunner {
public:
  explicit CpuDevice(Host& host)
      : Device(host, {.info = cpuInfo(),
                      .takesSeeds = true,
                      .computesInHostMemory = true,
                      .largestBuffer = hostMemorySize(),
                      .cacheBytes = hostCacheSizes().sharedBytes}),
        ChainRunner({.takesStencils = true,
                     .mostSteps = SIZE_MAX,
                     .fewestElements = kFewestFusedElements,
                     .cachedBytes = hostCacheSizes().sharedBytes * 5 / 8,
                     .endsEarly = false}) {}

  Memory allocate(uint64_t bytes) override { return allocateHostMemory(bytes); }

  void deallocate(Memory memory, uint64_t bytes) noexcept override {
    freeHostMemory(memory, bytes);
  }

  void zero(Memory memory, uint64_t offset, uint64_t bytes) override {
    divide(bytes, kCopyGrain, [&](uint64_t begin, uint64_t end) {
      std::memset(bytesAt(memory, offset + begin), 0, end - begin);
    });
  }

  void upload(Memory memory, uint64_t offset, uint64_t bytes, const void* source) override {
    copy(memory, offset, const_cast<void*>(source), 0, bytes);
  }

  void download(Memory memory, uint64_t offset, uint64_t bytes, void* destination) override {
    copy(destination, 0, memory, offset, bytes);
  }

  void copy(Memory destination, uint64_t destinationOffset, Memory source, uint64_t sourceOffset,
            uint64_t bytes) override {
    divide(bytes, kCopyGrain, [&](uint64_t begin, uint64_t end) {
      std::memcpy(bytesAt(destination, destinationOffset + begin),
                  bytesAt(source, sourceOffset + begin), end - begin);
    });
  }

  uint64_t plan(Dispatch& dispatch) override {
    if (!nativeCode(dispatch.entry->native, level_)) {
      fail("kernel '", dispatch.kernel->name,
           "' has no machine code for this processor; build it without --isa, or run it with "
           "BRT_RUNTIME=opencl");
    }
    return planTasks(dispatch, [this] { return threads()->count(); });
  }

  void launch(Dispatch& dispatch) override {
    dispatch.seal();
    abi::NativeFunction* debug = nativeCode(dispatch.entry->debug, level_);
    if (debug && isDebugged(*dispatch.kernel)) return launchInOrder(dispatch, debug);
    abi::NativeFunction* native = nativeCode(dispatch.entry->native, level_);
    abi::NativeFunction* exclusive = nativeCode(dispatch.entry->exclusive, level_);
    if (exclusive && !hasShortIndices(dispatch)) exclusive = nullptr;
    const uint64_t units = unitCount(dispatch);
    if (units <= dispatch.launch.grain) {
      // Even one instance may loop for long.
      return host().monitor.unlocked([&] {
        runTask(dispatch, exclusive ? exclusive : native, dispatch.buffers.data(), 0, units);
      });
    }
    if (exclusive && PrivateCopies::suit(*this, dispatch, threads()->count()))
      return launchWithCopies(dispatch, exclusive);
    divide(units, dispatch.launch.grain, [&](uint64_t begin, uint64_t end) {
      runTask(dispatch, native, dispatch.buffers.data(), begin, end);
    });
  }

  /// Everything above has ended by the time it returns.
  void finish() override {}

  ChainRunner& chainRunner() override { return *this; }

  void forgetParent() noexcept {
    if (!threads_) return;
    // Even destroying them would need oneTBB's locks, which a lost thread may hold.
    if (!inheritedThreads_) inheritedThreads_ = threads_;
    threads_ = nullptr;
    usesPlainThreads_ = true;
  }

private:
  void uploadRows(const Region& region, const HostRegion& source) override {
    moveRows(onHost(region), source);
  }

  void downloadRows(const Region& region, const HostRegion& destination) override {
    moveRows(destination, onHost(region));
  }

  void copyRows(const Region& destination, const Region& source) override {
    moveRows(onHost(destination), onHost(source));
  }

  void moveRows(const HostRegion& to, const HostRegion& from) {
    const uint64_t rowBytes = from.rowBytes();
    const uint64_t grain = divideRoundingUp(kCopyGrain, rowBytes);
    divide(from.rowCount(), grain, [&](uint64_t begin, uint64_t end) {
      for (uint64_t row = begin; row < end; ++row)
        std::memcpy(to.first + to.rowOffset(row), from.first + from.rowOffset(row), rowBytes);
    });
  }

  void launchInOrder(const Dispatch& dispatch, abi::NativeFunction* code) {
    const uint64_t units = unitCount(dispatch);
    const uint64_t grain = dispatch.launch.grain;
    host().monitor.unlocked([&] {
      for (uint64_t begin = 0; begin < units; begin += grain)
        runTask(dispatch, code, dispatch.buffers.data(), begin, std::min(begin + grain, units));
    });
  }

  void launchWithCopies(const Dispatch& dispatch, abi::NativeFunction* exclusive) {
    const std::shared_ptr<Threads> workers = threads();
    PrivateCopies copies(*this, dispatch, workers->count());
    host().monitor.unlocked([&] {
      workers->parallelFor(
          unitCount(dispatch), dispatch.launch.grain, [&](uint64_t begin, uint64_t end) {
            copies.lend(
                [&](const Memory* buffers) { runTask(dispatch, exclusive, buffers, begin, end); });
          });
      copies.merge(*workers);
    });
  }

  bool takes(const abi::Kernel& kernel) const override { return !isDebugged(kernel); }

  double estimate(const Chain& chain) override {
    const std::optional<ChainPlan> plan = planChain(chain, threads()->count(), caches_);
    return plan ? plan->time : std::numeric_limits<double>::infinity();
  }

  bool admit(const Chain& chain, const abi::Kernel* /*fold*/) override {
    return ChainLayout::asLine(chain) || ChainLayout::asBoxes(chain);
  }

  void run(Chain& chain) override {
    const std::shared_ptr<Threads> workers = threads();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): an admitted chain has a layout.
    runTiled(chain, planChain(chain, workers->count(), caches_).value(), level_, *workers, scratch_,
             host().monitor);
  }

  /// The caller shares them, since another thread may change their number while they work.
  std::shared_ptr<Threads> threads() {
    unsigned wanted = host().threadCount.value_or(defaultThreadCount_);
    if (wanted == 0) wanted = host().ownCores;
    if (!threads_ || wanted != threadCount_) {
      threads_ = usesPlainThreads_ ? makePlainThreads(wanted) : makeTbbThreads(wanted);
      threadCount_ = wanted;
    }
    return threads_;
  }

  void divide(uint64_t length, uint64_t grain, const auto& body) {
    if (length <= grain) return body(0, length);
    const std::shared_ptr<Threads> workers = threads();
    host().monitor.unlocked([&] { workers->parallelFor(length, grain, body); });
  }

  unsigned level_ = isaLevel();
  CacheSizes caches_ = hostCacheSizes();
  /// Only one chain runs at a time. See Note [Turns].
  Scratch scratch_;
  unsigned defaultThreadCount_ = threadsFromEnvironment();
  bool usesPlainThreads_ = BROOK_PLAIN_THREADS;
  unsigned threadCount_ = 0;
  std::shared_ptr<Threads> threads_;
  std::shared_ptr<Threads> inheritedThreads_;
};

class CpuBackend final : public Backend {
public:
  CpuBackend() : Backend({.name = "cpu", .preference = 0, .hasAdapters = false}) {}

  std::vector<DeviceInfo> list() override { return {cpuInfo()}; }

  Device& open(Host& host, std::string_view /*adapter*/) override {
    if (!device_) device_ = new CpuDevice(host);
    return *device_;
  }

  Device* offer(Host& host, std::string_view adapter, const abi::Kernel* /*kernel*/) override {
    return &open(host, adapter);
  }

  void forgetParent() noexcept override {
    if (device_) device_->forgetParent();
  }

private:
  CpuDevice* device_ = nullptr;
};

[[maybe_unused]] const CpuBackend& backend = *new CpuBackend;

}  // namespace
}  // namespace brook::detail
