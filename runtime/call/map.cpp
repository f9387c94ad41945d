// Runs an ordinary kernel at once.
#include "call/call.h"

namespace brook::detail {

/// Streaming stores pay only if no cache line that they write is also read.
bool shouldBypassCache(const Call& call) {
  uint64_t written = 0;
  for (const Operand& output : call.operands) {
    if (output.role != abi::Role::Output) continue;
    if (output.parameter->isRead) return false;
    written += output.window->bytes();
  }
  // Small calls have no time to count their bytes.
  if (call.isPartial || !call.device->mayBypassCache(written) ||
      !call.device->shouldBypassCache(written, streamBytes(call))) {
    return false;
  }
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

void launchMap(Call& call) {
  bindStreams(call);
  flattenIfPossible(call);
  storeViews(call);
  call.dispatch.launch.streamingStores = shouldBypassCache(call);
  call.device->plan(call.dispatch);
  launch(call, streamBytes(call));
  commitStreams(call);
}

}  // namespace brook::detail
