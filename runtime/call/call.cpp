// Where stubs enter the runtime, and the path of an ordinary kernel.
#include "brook/call.h"

#include <new>
#include <utility>

#include "api/device_choice.h"
#include "api/runtime.h"
#include "brook/control.h"
#include "call/call.h"
#include "call/report.h"

namespace brook::detail {
namespace {

thread_local LaunchRange nextRange;

/// Nothing else in the descriptors may be read until the versions are known to agree.
void requireSameVersion(const abi::Module& module) {
  if (module.version == abi::kVersion) return;
  fail("this program was compiled for version ", module.version,
       " of the runtime's interface, but libbrook has version ", abi::kVersion,
       "; compile its kernels again with the brcc that belongs to this library");
}

/// Lends out the runtime's record, and releases what the call took however it ends.
class CallScope {
public:
  explicit CallScope(const abi::Kernel& kernel) : call(runtime().call) {
    call.kernel = &kernel;
    call.device = &currentDevice();
    call.isPartial = false;
    call.dispatch.reset(kernel);
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() { call.operands.clear(); }

  Call& call;
};

void execute(const CallRequest& request, const LaunchRange& range) {
  const CallScope scope(request.kernel);
  Call& call = scope.call;
  call.dispatch.instanceCost = range.instanceCost;
  try {
    collectArguments(call, request.arguments, request.reducesToVariable);
    std::optional<Report> report;
    if (request.kernel.siteCount != 0) report.emplace(call);
    switch (request.kernel.kind) {
    case abi::KernelKind::Map: runMap(call, range); break;
    case abi::KernelKind::Push: runPush(call, range); break;
    case abi::KernelKind::Reduce:
      if (range.offset || range.size)
        call.refuse("launchDomain does not apply to a reduction; pass a domain of the stream");
      runReduction(call);
      break;
    }
    if (report) report->deliver();
  } catch (const std::bad_alloc&) {
    call.refuse("out of memory on the host");
  }
}

void run(const CallRequest& request) {
  const LaunchRange range = std::exchange(nextRange, {});
  requireSameVersion(*request.kernel.module);
  const auto lock = lockRuntime();
  ErrorRecorder* recorder = runtime().errorRecorder;
  try {
    if (recorder) recorder->requireSound(request);
    execute(request, range);
  } catch (const error& failure) {
    if (!recorder || !recorder->record(request, failure)) throw;
  }
}

/// Streaming stores pay only if no cache line that they write is also read.
bool shouldBypassCache(const Call& call) {
  uint64_t written = 0;
  for (const Operand& output : call.operands) {
    if (output.role != abi::Role::Output) continue;
    if (output.parameter->isRead) return false;
    written += output.window->count * output.storage().type().size;
  }
  if (call.isPartial || written < call.device->traits().streamingBytes) return false;
  const std::vector<Memory>& buffers = call.dispatch.buffers;
  for (const Operand& output : call.operands) {
    for (const Operand& input : call.operands) {
      if (output.role == abi::Role::Output && input.role == abi::Role::Input &&
          buffers[output.slot] == buffers[input.slot])
        return false;
    }
  }
  return true;
}

}  // namespace

void setLaunchOffset(uint4 offset) {
  nextRange.offset = Extents{offset.x, offset.y, offset.z, offset.w};
}

void setLaunchSize(uint4 size) { nextRange.size = Extents{size.x, size.y, size.z, size.w}; }

void setInstanceCost(uint64_t cost) { nextRange.instanceCost = cost; }

bool cancelLaunchDomain() {
  const LaunchRange range = std::exchange(nextRange, {});
  return range.offset || range.size;
}

void call(const abi::Kernel& kernel, const void* const* arguments) {
  run({kernel, arguments, /*reducesToVariable=*/false});
}

void reduceToVariable(const abi::Kernel& kernel, const void* const* arguments) {
  run({kernel, arguments, /*reducesToVariable=*/true});
}

uint64_t streamBytes(const Call& call) {
  uint64_t bytes = 0;
  for (const Operand& operand : call.operands) {
    if (operand.window && operand.role != abi::Role::Iterator)
      bytes += operand.window->count * operand.storage().type().size;
  }
  return bytes;
}

void launch(Call& call, uint64_t bytes) {
  Runtime& shared = runtime();
  shared.profiler.measure(*call.device, call.kernel->name, bytes,
                          [&] { call.device->launch(call.dispatch); });
  ++shared.counters.launches;
}

void launchMap(Call& call) {
  bindStreams(call);
  flattenIfPossible(call);
  storeViews(call);
  call.dispatch.launch.streamingStores = shouldBypassCache(call);
  call.device->plan(call.dispatch);
  launch(call, streamBytes(call));
  commitStreams(call);
}

void runMap(Call& call, const LaunchRange& range) {
  if (!chooseDomain(call, range)) return;
  Runtime& shared = runtime();
  if (shared.interceptMap && shared.interceptMap(call)) return;
  if (!shared.fusion.defer(call)) launchMap(call);
}

}  // namespace brook::detail
