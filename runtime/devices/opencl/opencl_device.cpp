#include "devices/opencl/opencl_device.h"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <optional>

#include "base/environment.h"
#include "base/fail.h"
#include "base/host_memory.h"
#include "device/tasks.h"
#include "devices/opencl/chains.h"
#include "devices/opencl/grid.h"
#include "devices/opencl/lean_entries.h"
#include "devices/opencl/programs.h"
#include "devices/opencl/rectangles.h"
#include "devices/opencl/saved_buffers.h"

namespace brook::detail {
namespace {

/// Some drivers count the bytes of a fill in an int.
constexpr uint64_t kLargestFill = uint64_t{1} << 30;
/// Bounds the memory that queued commands hold.
constexpr unsigned kMostQueuedLaunches = 1024;
/// The buffers that are saved at exit may take this share of the host's memory.
constexpr uint64_t kSavedShare = 4;

bool usesGpuForm(const Adapter& adapter) {
  const std::string_view form = environment("BRT_OPENCL_FORM");
  if (form.empty()) return !adapter.isCpu;
  if (form != "gpu" && form != "lanes")
    fail("unknown form '", form, "' in BRT_OPENCL_FORM; use 'gpu' or 'lanes'");
  return form == "gpu";
}

Device::Traits traitsOf(const Adapter& adapter) {
  return {
      adapter.info(),
      usesGpuForm(adapter),
      /*takesSeeds=*/false,
      /*computesInHostMemory=*/false,
      deviceValue<cl_ulong>(adapter.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      adapter.isCpu ? hostCacheSizes().sharedBytes : UINT64_MAX,
      adapter.isCpu ? UINT64_MAX : deviceValue<cl_ulong>(adapter.id, CL_DEVICE_GLOBAL_MEM_SIZE)};
}

/// A CPU's driver keeps the arrays of a whole work-group on the stack of one thread.
uint64_t arrayBytesOfGroup(const Adapter& adapter) {
  if (!adapter.isCpu) return UINT64_MAX;
  size_t stackBytes = 0;
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stackBytes);
  pthread_attr_destroy(&defaults);
  return stackBytes / 2;
}

bool mayBeLackOfMemory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES;
}

OwnedContext createContext(cl_device_id device) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM,
      std::bit_cast<cl_context_properties>(deviceValue<cl_platform_id>(device, CL_DEVICE_PLATFORM)),
      0};
  cl_int status = CL_SUCCESS;
  OwnedContext context(clCreateContext(properties, 1, &device, nullptr, nullptr, &status));
  check(status, "open the device");
  return context;
}

OwnedQueue createQueue(cl_context context, cl_device_id device) {
  cl_int status = CL_SUCCESS;
  OwnedQueue queue(clCreateCommandQueue(context, device, 0, &status));
  check(status, "create a command queue");
  return queue;
}

// Note [Draining at exit]
// Drivers crash if they are still compiling or running a kernel when their statics are destroyed,
// and they make statics at any time, so no atexit handler is sure to come first. A thread's
// thread_local objects are always destroyed before the statics.
thread_local bool threadIsExiting = false;

struct DrainAtExit {
  ~DrainAtExit() {
    threadIsExiting = true;
    if (areDriversLost()) return;
    for (cl_command_queue queue : queues) clFinish(queue);
  }
  std::vector<cl_command_queue> queues;
};

constexpr std::string_view kUploading = "copy data to the device";
constexpr std::string_view kDownloading = "copy data from the device";
constexpr std::string_view kCopying = "copy a stream";

class OpenclDevice final : public Device {
public:
  OpenclDevice(Host& host, const Adapter& adapter)
      : Device(host, traitsOf(adapter)),
        adapter_(adapter),
        arrayBytesOfGroup_(arrayBytesOfGroup(adapter)),
        computeUnits_(std::max(deviceValue<cl_uint>(adapter.id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U)),
        context_(createContext(adapter.id)),
        queue_(createQueue(context_.get(), adapter.id)),
        programs_(host, context_.get(), adapter_, traits().usesGpuForm),
        chains_(*this, programs_, adapter_) {}

  bool canRun(const abi::Kernel& kernel) const override {
    return adapter_.canRun(kernel, traits().usesGpuForm);
  }

  Memory allocate(uint64_t bytes) override {
    requireDrivers();
    Memory memory = adapter_.isCpu && bytes >= kHugePageSize
                        ? allocateInHugePages(bytes)
                        : createBuffer(CL_MEM_READ_WRITE, bytes, nullptr);
    if (!memory) return nullptr;
    leanEntries_.noteAllocated(memory, bytes);
    saved_.noteAllocated(memory, bytes);
    return memory;
  }

  void deallocate(Memory memory, uint64_t /*bytes*/) noexcept override {
    if (areDriversLost()) return;
    programs_.forget(memory);
    leanEntries_.noteReleased(memory);
    saved_.noteReleased(memory);
    clReleaseMemObject(bufferOf(memory));
  }

  void zero(Memory memory, uint64_t offset, uint64_t bytes) override {
    // Drivers fill faster with a wide pattern.
    constexpr std::byte kZeros[64] = {};
    const size_t width = size_t{1} << std::countr_zero(offset | bytes | sizeof kZeros);
    for (uint64_t done = 0; done < bytes; done += kLargestFill) {
      enqueue("clear a stream", [&] {
        return clEnqueueFillBuffer(queue(), bufferOf(memory), kZeros, width, offset + done,
                                   std::min(bytes - done, kLargestFill), 0, nullptr, nullptr);
      });
    }
    submit();
  }

  void upload(Memory memory, uint64_t offset, uint64_t bytes, const void* source) override {
    enqueueAndWait(kUploading, [&] {
      return clEnqueueWriteBuffer(queue(), bufferOf(memory), CL_TRUE, offset, bytes, source, 0,
                                  nullptr, nullptr);
    });
  }

  void download(Memory memory, uint64_t offset, uint64_t bytes, void* destination) override {
    if (const std::byte* saved = saved_.find(memory)) {
      std::memcpy(destination, saved + offset, bytes);
      return;
    }
    drain([&] {
      check(clEnqueueReadBuffer(queue(), bufferOf(memory), CL_TRUE, offset, bytes, destination, 0,
                                nullptr, nullptr),
            kDownloading);
    });
  }

  void copy(Memory destination, uint64_t destinationOffset, Memory source, uint64_t sourceOffset,
            uint64_t bytes) override {
    enqueue(kCopying, [&] {
      return clEnqueueCopyBuffer(queue(), bufferOf(source), bufferOf(destination), sourceOffset,
                                 destinationOffset, bytes, 0, nullptr, nullptr);
    });
    submit();
  }

  uint64_t plan(Dispatch& dispatch) override {
    requireDrivers();
    // Building here keeps it out of the kernel's time in a profile.
    if (!traits().usesGpuForm) {
      programs_.get(*dispatch.kernel, *dispatch.entry);
      return planTasks(dispatch, [this] { return computeUnits_; });
    }
    const Grid grid = firstStep(dispatch).grid;
    dispatch.launch.grain = grid.groupItems();
    return grid.groups();
  }

  void launch(Dispatch& dispatch) override {
    if (!traits().usesGpuForm) {
      start(dispatch, {programs_.get(*dispatch.kernel, *dispatch.entry), lanesGrid(dispatch)});
      return submit();
    }
    const Step first = firstStep(dispatch);
    // Both are built before either starts, so that a failure leaves the outputs as they were.
    std::optional<Step> rest;
    if (first.columnsLeft != 0) {
      rest.emplace(stepOf(dispatch, dispatch.entry->gpu.lean, first.columnsLeft));
      rest->grid.offset[0] = dispatch.launch.size[0] - first.columnsLeft;
    }
    start(dispatch, first);
    if (rest) start(dispatch, *rest);
    submit();
  }

  void finish() override {
    if (areDriversLost()) return;
    drain([&] { check(clFinish(queue()), "finish its work"); });
  }

  bool isIdle() override {
    if (finishedLaunches_ == launches_) return true;
    requireDrivers();
    if (!endOfLaunches_) {
      cl_event marker = nullptr;
      check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker), "mark its queue");
      endOfLaunches_.reset(marker);
      check(clFlush(queue()), "start its work");
    }
    cl_int state = CL_QUEUED;
    check(clGetEventInfo(endOfLaunches_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                         &state, nullptr),
          "report its progress");
    if (state < 0) failInDriver(state, "finish its work");
    return state == CL_COMPLETE;
  }

  ChainRunner& chainRunner() override { return chains_; }

  void saveBuffers() override {
    pool().makeRoom();
    if (saved_.allocatedBytes() > hostMemorySize() / kSavedShare)
      fail("device '", name(), "' holds more than the host has room for");
    saved_.save(*this);
  }

private:
  struct Step {
    LoadedKernel& kernel;
    Grid grid;
    /// The instances at the end of the row that it does not run.
    uint32_t columnsLeft = 0;
  };

  cl_command_queue queue() const {
    requireDrivers();
    return queue_.get();
  }

  cl_mem createBuffer(cl_mem_flags flags, uint64_t bytes, void* host) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context_.get(), flags, bytes, host, &status);
    return status == CL_SUCCESS ? buffer : nullptr;
  }

  /// A CPU driver computes in the memory that it is given.
  cl_mem allocateInHugePages(uint64_t bytes) {
    struct Block {
      ~Block() {
        if (memory) freeHostMemory(memory, bytes);
      }
      void* memory;
      uint64_t bytes;
    };
    std::unique_ptr<Block> block(new Block{allocateHostMemory(bytes), bytes});
    if (!block->memory) return nullptr;
    cl_mem buffer = createBuffer(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, block->memory);
    if (!buffer) return nullptr;
    const auto freeBlock = [](cl_mem, void* owned) { delete static_cast<Block*>(owned); };
    if (clSetMemObjectDestructorCallback(buffer, freeBlock, block.get()) != CL_SUCCESS) {
      clReleaseMemObject(buffer);
      return nullptr;
    }
    std::ignore = block.release();
    return buffer;
  }

  /// A driver may give a buffer its memory only at the first use, so that is where the pool may
  /// have to make room. A command that fails to be queued has done nothing.
  cl_int makingRoom(const auto& command) {
    const cl_int status = command();
    if (!mayBeLackOfMemory(status)) return status;
    pool().makeRoom();
    return command();
  }

  void enqueue(std::string_view action, const auto& command) { check(makingRoom(command), action); }

  void enqueueAndWait(std::string_view action, const auto& command) {
    enqueue(action, [&] {
      cl_int status = CL_SUCCESS;
      host().monitor.unlocked([&] { status = command(); });
      return status;
    });
  }

  /// Runs a wait that ends only after all that was submitted before it, as a read does.
  void drain(const auto& wait) {
    const uint64_t submitted = launches_;
    host().monitor.unlocked(wait);
    finishedLaunches_ = std::max(finishedLaunches_, submitted);
  }

  void uploadRows(const Region& region, const HostRegion& source) override {
    enqueueAndWait(kUploading,
                   [&] { return transferRows(clEnqueueWriteBufferRect, queue(), region, source); });
  }

  void downloadRows(const Region& region, const HostRegion& destination) override {
    if (const std::byte* saved = saved_.find(region.memory))
      return detail::copyRows(destination, HostRegion::of(saved, region.view, region.elementSize));
    drain([&] {
      check(transferRows(clEnqueueReadBufferRect, queue(), region, destination), kDownloading);
    });
  }

  void copyRows(const Region& destination, const Region& source) override {
    for (size_t w = 0; w < source.view.extent[3]; ++w) {
      const Box from(source.view, source.elementSize, w);
      const Box to(destination.view, source.elementSize, w);
      enqueue(kCopying, [&] {
        return clEnqueueCopyBufferRect(
            queue(), bufferOf(source.memory), bufferOf(destination.memory), from.origin.data(),
            to.origin.data(), from.size.data(), from.rowPitch, from.slicePitch, to.rowPitch,
            to.slicePitch, 0, nullptr, nullptr);
      });
    }
    submit();
  }

  Step stepOf(const Dispatch& dispatch, const char* const& name, size_t columns) {
    LoadedKernel& loaded = programs_.get(*dispatch.kernel, name);
    const uint64_t arrayBytes = std::max(dispatch.entry->gpu.privateBytes, 1U);
    const uint64_t mostItems = arrayBytesOfGroup_ / arrayBytes;
    const Grid grid =
        gpuGrid(dispatch, columns, std::clamp<uint64_t>(mostItems, 1, loaded.largestGroup()));
    if (grid.groupItems() > mostItems) {
      fail("kernel '", dispatch.kernel->name, "' has ", grid.groupItems() * arrayBytes,
           " bytes of arrays in a work-group, but device '", this->name(), "' has room for ",
           arrayBytesOfGroup_, "; run it with BRT_RUNTIME=cpu");
    }
    return {loaded, grid};
  }

  Step firstStep(const Dispatch& dispatch) {
    const abi::Entry& entry = *dispatch.entry;
    const uint32_t columns = dispatch.launch.size[0];
    switch (leanEntries_.choose(dispatch)) {
    case LeanEntries::Choice::General: return stepOf(dispatch, entry.name, columns);
    case LeanEntries::Choice::Lean: return stepOf(dispatch, entry.gpu.lean, columns);
    case LeanEntries::Choice::Dense: break;
    }
    Step step = stepOf(dispatch, entry.gpu.dense, columns / entry.gpu.denseWidth);
    step.columnsLeft = columns % entry.gpu.denseWidth;
    return step;
  }

  void start(Dispatch& dispatch, const Step& step) {
    step.grid.forEachPart([&](const Grid& part) {
      const cl_int status = makingRoom([&] {
        return clEnqueueNDRangeKernel(queue(), step.kernel.bind(dispatch),
                                      traits().usesGpuForm ? 3 : 1,
                                      part.offset == Size3{} ? nullptr : part.offset.data(),
                                      part.global.data(), part.local.data(), 0, nullptr, nullptr);
      });
      if (status == CL_SUCCESS) return;
      // Some drivers run larger groups than they admit to, so this is not checked beforehand.
      if (part.groupItems() > step.kernel.largestGroup()) {
        fail("kernel '", dispatch.kernel->name, "' has groups of ", part.groupItems(),
             " instances, but device '", name(), "' can run at most ", step.kernel.largestGroup());
      }
      failInDriver(status, concat("run kernel '", dispatch.kernel->name, "'"));
    });
  }

  /// Lets the device start on what is queued. See Note [Draining at exit].
  void submit() {
    endOfLaunches_.reset();
    ++launches_;
    if (threadIsExiting || launches_ - finishedLaunches_ >= kMostQueuedLaunches) {
      finish();
      return;
    }
    thread_local DrainAtExit drain;
    if (std::ranges::count(drain.queues, queue()) == 0) drain.queues.push_back(queue());
    check(clFlush(queue()), "start its work");
  }

  Adapter adapter_;
  uint64_t arrayBytesOfGroup_;
  unsigned computeUnits_;
  OwnedContext context_;
  OwnedQueue queue_;
  Programs programs_;
  OpenclChains chains_;
  LeanEntries leanEntries_;
  SavedBuffers saved_;
  /// The commands that have been submitted, and how many of them are known to have ended.
  uint64_t launches_ = 0;
  uint64_t finishedLaunches_ = 0;
  /// Made by the first poll after a launch, so that programs that never poll pay nothing.
  OwnedEvent endOfLaunches_;
};

}  // namespace

Device& openOpenclDevice(Host& host, const Adapter& adapter) {
  return *new OpenclDevice(host, adapter);
}

}  // namespace brook::detail
