#include "devices/opencl/opencl_device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <map>

#include "base/environment.h"
#include "base/fail.h"
#include "base/host_memory.h"
#include "brook/error.h"
#include "device/tasks.h"
#include "devices/opencl/adapters.h"
#include "devices/opencl/float_mode.h"
#include "devices/opencl/programs.h"

namespace brook::detail {
namespace {

using Size3 = std::array<size_t, 3>;

constexpr size_t kPreferredGroup = 256;
/// In 2D, groups of several rows let neighbouring gathers share cache lines.
constexpr size_t kPreferredGroupWidth = 64;
/// Some drivers count the bytes of a fill in an int.
constexpr uint64_t kLargestFill = uint64_t{1} << 30;
/// Bounds the memory that queued commands hold.
constexpr unsigned kMostQueuedLaunches = 1024;

bool usesGpuForm(const Adapter& adapter) {
  const std::string_view form = environment("BRT_OPENCL_FORM");
  if (form.empty()) return !adapter.isCpu;
  if (form != "gpu" && form != "lanes")
    fail("unknown form '", form, "' in BRT_OPENCL_FORM; use 'gpu' or 'lanes'");
  return form == "gpu";
}

Device::Traits traitsOf(const Adapter& adapter) {
  return {
      adapter.deviceName(), usesGpuForm(adapter),
      deviceValue<cl_ulong>(adapter.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      adapter.isCpu ? hostStreamingBytes() : UINT64_MAX,
      adapter.isCpu ? UINT64_MAX : deviceValue<cl_ulong>(adapter.id, CL_DEVICE_GLOBAL_MEM_SIZE)};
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
    for (cl_command_queue queue : queues) clFinish(queue);
  }
  std::vector<cl_command_queue> queues;
};

/// The part of a view at one position on w, as OpenCL's rectangle transfers describe it.
struct Box {
  Size3 origin;
  Size3 region;
  size_t rowPitch;
  size_t slicePitch;
  size_t hostOffset;
};

void forEachBox(const abi::View& view, size_t elementSize, auto visit) {
  const auto corner = cornerOf(view);
  const Size3 region = {view.extent[0] * elementSize, view.extent[1], view.extent[2]};
  for (size_t w = 0; w < view.extent[3]; ++w) {
    const size_t slice = corner[2] + (corner[3] + w) * (view.pitch[2] / view.pitch[1]);
    visit(Box{{corner[0] * elementSize, corner[1], slice},
              region,
              view.pitch[0] * elementSize,
              view.pitch[1] * elementSize,
              w * region[0] * region[1] * region[2]});
  }
}

class OpenclDevice final : public Device {
public:
  explicit OpenclDevice(const Adapter& adapter)
      : Device(traitsOf(adapter)),
        isCpu_(adapter.isCpu),
        computeUnits_(std::max(deviceValue<cl_uint>(adapter.id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U)),
        context_(createContext(adapter.id)),
        queue_(createQueue(context_.get(), adapter.id)),
        programs_(context_.get(), adapter.id, traits().usesGpuForm) {}

  Memory allocate(uint64_t bytes) override {
    if (isCpu_ && bytes >= kHugePageSize) return allocateInHugePages(bytes);
    return createBuffer(CL_MEM_READ_WRITE, bytes, nullptr);
  }

  void deallocate(Memory memory, uint64_t /*bytes*/) noexcept override {
    programs_.forget(memory);
    clReleaseMemObject(bufferOf(memory));
  }

  void zero(Memory memory, uint64_t bytes) override {
    // Drivers fill faster with a wide pattern.
    constexpr std::byte kZeros[64] = {};
    const size_t width = size_t{1} << std::countr_zero(bytes | sizeof kZeros);
    for (uint64_t done = 0; done < bytes; done += kLargestFill) {
      check(clEnqueueFillBuffer(queue_.get(), bufferOf(memory), kZeros, width, done,
                                std::min(bytes - done, kLargestFill), 0, nullptr, nullptr),
            "clear a stream");
    }
    submit();
  }

  void copy(Memory destination, Memory source, uint64_t sourceOffset, uint64_t bytes) override {
    check(clEnqueueCopyBuffer(queue_.get(), bufferOf(source), bufferOf(destination), sourceOffset,
                              0, bytes, 0, nullptr, nullptr),
          "copy a stream");
    submit();
  }

  void upload(Memory memory, const abi::View& view, uint32_t elementSize,
              const void* source) override {
    transfer(clEnqueueWriteBuffer, clEnqueueWriteBufferRect, memory, view, elementSize,
             static_cast<const std::byte*>(source), "copy data to the device");
  }

  void download(Memory memory, const abi::View& view, uint32_t elementSize,
                void* destination) override {
    transfer(clEnqueueReadBuffer, clEnqueueReadBufferRect, memory, view, elementSize,
             static_cast<std::byte*>(destination), "copy data from the device");
    // Only a read is sure to have waited for all that came before it.
    queuedLaunches_ = 0;
  }

  uint64_t plan(Dispatch& dispatch) override {
    // Building here keeps it out of the kernel's time in a profile.
    const LoadedKernel& loaded = programs_.get(*dispatch.kernel, *dispatch.entry);
    if (!traits().usesGpuForm) return planTasks(dispatch, [this] { return computeUnits_; });
    const auto [global, local] = gpuRange(dispatch, loaded);
    dispatch.launch.grain = local[0] * local[1] * local[2];
    return global[0] * global[1] * global[2] / dispatch.launch.grain;
  }

  void launch(Dispatch& dispatch) override {
    LoadedKernel& loaded = programs_.get(*dispatch.kernel, *dispatch.entry);
    const auto [global, local] =
        traits().usesGpuForm ? gpuRange(dispatch, loaded) : lanesRange(dispatch);
    const cl_int status =
        clEnqueueNDRangeKernel(queue_.get(), loaded.bind(dispatch), traits().usesGpuForm ? 3 : 1,
                               nullptr, global.data(), local.data(), 0, nullptr, nullptr);
    // Some drivers run larger groups than they admit to, so this is not checked beforehand.
    if (const size_t items = local[0] * local[1] * local[2];
        status != CL_SUCCESS && items > loaded.largestGroup()) {
      fail("kernel '", dispatch.kernel->name, "' has groups of ", items, " instances, but device '",
           traits().name, "' can run at most ", loaded.largestGroup());
    }
    if (status != CL_SUCCESS)
      failInDriver(status, concat("run kernel '", dispatch.kernel->name, "'"));
    submit();
  }

  void finish() override {
    queuedLaunches_ = 0;
    check(clFinish(queue_.get()), "finish its work");
  }

  bool isIdle() override {
    if (queuedLaunches_ == 0) return true;
    if (!endOfLaunches_) {
      cl_event marker = nullptr;
      check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &marker), "mark its queue");
      endOfLaunches_.reset(marker);
      check(clFlush(queue_.get()), "start its work");
    }
    cl_int state = CL_QUEUED;
    check(clGetEventInfo(endOfLaunches_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                         &state, nullptr),
          "report its progress");
    if (state < 0) failInDriver(state, "finish its work");
    return state == CL_COMPLETE;
  }

private:
  struct Range {
    Size3 global;
    Size3 local;
  };

  static cl_mem bufferOf(Memory memory) { return static_cast<cl_mem>(memory); }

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

  void transfer(auto enqueueLinear, auto enqueueBox, Memory memory, const abi::View& view,
                size_t elementSize, auto* host, std::string_view action) {
    if (isDense(view)) {
      check(enqueueLinear(queue_.get(), bufferOf(memory), CL_TRUE, view.offset * elementSize,
                          volume(extentsOf(view)) * elementSize, host, 0, nullptr, nullptr),
            action);
    } else {
      forEachBox(view, elementSize, [&](const Box& box) {
        constexpr Size3 kHostOrigin = {};
        check(enqueueBox(queue_.get(), bufferOf(memory), CL_TRUE, box.origin.data(),
                         kHostOrigin.data(), box.region.data(), box.rowPitch, box.slicePitch,
                         box.region[0], box.region[0] * box.region[1], host + box.hostOffset, 0,
                         nullptr, nullptr),
              action);
      });
    }
  }

  static Range lanesRange(const Dispatch& dispatch) {
    return {{divideRoundingUp(unitCount(dispatch), dispatch.launch.grain), 1, 1}, {1, 1, 1}};
  }

  Range gpuRange(const Dispatch& dispatch, const LoadedKernel& loaded) const {
    const auto& size = dispatch.launch.size;
    const auto& group = dispatch.entry->gpuGroup;
    Size3 local = {group[0], std::max(group[1], 1U), std::max(group[2], 1U)};
    if (group[0] == 0) {
      const size_t items = std::bit_floor(std::min(kPreferredGroup, loaded.largestGroup()));
      local[0] = std::min(items, std::bit_ceil<size_t>(size[0]));
      if (size[1] >= kPreferredGroup / kPreferredGroupWidth)
        local[0] = std::min(local[0], kPreferredGroupWidth);
      local[1] = std::min(items / local[0], std::bit_ceil<size_t>(size[1]));
    }
    return {{roundUp(size[0], local[0]), roundUp(size[1], local[1]), size_t{size[2]} * size[3]},
            local};
  }

  /// Lets the device start on what is queued. See Note [Draining at exit].
  void submit() {
    endOfLaunches_.reset();
    if (threadIsExiting || ++queuedLaunches_ == kMostQueuedLaunches) {
      finish();
      return;
    }
    thread_local DrainAtExit drain;
    if (std::ranges::count(drain.queues, queue_.get()) == 0) drain.queues.push_back(queue_.get());
    check(clFlush(queue_.get()), "start its work");
  }

  bool isCpu_;
  unsigned computeUnits_;
  OwnedContext context_;
  OwnedQueue queue_;
  Programs programs_;
  unsigned queuedLaunches_ = 0;
  /// Made by the first poll after a launch, so that programs that never poll pay nothing.
  OwnedEvent endOfLaunches_;
};

Device& open(const Adapter& adapter) {
  static auto& devices = *new std::map<cl_device_id, Device*>;
  Device*& device = devices[adapter.id];
  if (!device) device = new OpenclDevice(adapter);
  return *device;
}

}  // namespace

Device& openclDevice(std::string_view adapter) {
  const FloatModeKeeper keeper;
  return open(chooseAdapter(listAdapters(), adapter));
}

Device* openclGpu(std::string_view adapter) {
  const FloatModeKeeper keeper;
  try {
    const std::vector<Adapter> adapters = listAdapters();
    if (std::ranges::none_of(adapters, &Adapter::isGpu)) return nullptr;
    return &open(chooseAdapter(adapters, adapter));
  } catch (const error&) {
    if (!adapter.empty()) throw;
    return nullptr;
  }
}

}  // namespace brook::detail
