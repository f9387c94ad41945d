// Runs a kernel that has vouts: count, scan, then write. See Note [Pushes].
#include <algorithm>
#include <limits>
#include <utility>

#include "api/runtime.h"
#include "base/element_type.h"
#include "call/call.h"

namespace brook::detail {
namespace {

/// Leaves each task's first index in the cursors, and returns how often each vout is pushed to.
std::vector<uint64_t> countPushes(Call& call, size_t vouts) {
  Device& device = *call.device;
  const uint64_t tasks = device.plan(call.dispatch);
  std::vector<uint64_t> cursors(tasks * vouts);
  Operand& operand = *call.find(abi::Role::Cursors);
  operand.buffer = device.pool().acquire(cursors.size() * sizeof(uint64_t));
  operand.view = rowView(0, cursors.size());
  call.dispatch.buffers[operand.slot] = operand.buffer.memory();
  storeViews(call);

  call.dispatch.entry = &call.kernel->helper;
  launch(call, streamBytes(call));
  call.dispatch.entry = &call.kernel->main;

  device.download(operand.buffer.memory(), operand.view, sizeof(uint64_t), cursors.data());
  std::vector<uint64_t> totals(vouts);
  for (size_t index = 0; index < cursors.size(); ++index) {
    uint64_t& total = totals[index % vouts];
    total += std::exchange(cursors[index], total);
  }
  device.upload(operand.buffer.memory(), operand.view, sizeof(uint64_t), cursors.data());
  return totals;
}

std::shared_ptr<Storage> makeResult(const Call& call, const Operand& vout, uint64_t pushes) {
  const unsigned rank = std::min(call.rank, 2U);
  const uint32_t columns = rank == 1 ? 1 : call.domain[0];
  const uint64_t rows = pushes == 0 ? 0 : divideRoundingUp(pushes, columns);
  if (rows > UINT32_MAX)
    call.refuse(describe(vout), " gets ", pushes, " elements, more than its shape can hold");
  const auto length = static_cast<uint32_t>(rows);
  const Extents extents = rank == 1 ? Extents{length, 1, 1, 1} : Extents{columns, length, 1, 1};
  auto result = std::make_shared<Storage>(*vout.parameter->type, rank, extents);
  result->pushCount = pushes;
  return result;
}

/// Gives `result` a buffer in which only the padding after the pushes is filled.
Memory allocatePadded(Device& device, Storage& result, uint64_t pushes) {
  result.replace(device.pool().acquire(result.bytes()));
  Memory memory = result.forReading(device);
  const uint32_t size = result.type().size;
  if (const uint64_t padding = volume(result.extents()) - pushes; padding != 0) {
    const float filler = isFloatVector(result.type()) ? std::numeric_limits<float>::infinity() : 0;
    const std::vector<float> fillers(divideRoundingUp(padding * size, sizeof(float)), filler);
    device.upload(memory, rowView(pushes, padding), size, fillers.data());
  }
  return memory;
}

}  // namespace

void runPush(Call& call, const LaunchRange& range) {
  std::vector<Operand*> vouts;
  for (Operand& operand : call.operands)
    if (operand.role == abi::Role::Vout) vouts.push_back(&operand);

  const bool hasInstances = chooseDomain(call, range);
  std::vector<uint64_t> pushes(vouts.size());
  if (hasInstances) {
    bindStreams(call);
    flattenIfPossible(call);
    pushes = countPushes(call, vouts.size());
  }

  std::vector<stream> results;
  for (size_t index = 0; index < vouts.size(); ++index) {
    Operand& vout = *vouts[index];
    const std::shared_ptr<Storage> result = makeResult(call, vout, pushes[index]);
    results.push_back(HandleAccess::adopt(std::make_unique<Window>(result)));
    if (pushes[index] == 0) continue;
    call.dispatch.buffers[vout.slot] = allocatePadded(*call.device, *result, pushes[index]);
    vout.view = denseView(result->extents());
  }

  if (hasInstances) {
    storeViews(call);
    launch(call, streamBytes(call));
    commitStreams(call);
  }
  // Last, because a vout's variable may hold the only handle to an input.
  for (size_t index = 0; index < vouts.size(); ++index) {
    stream& variable = *static_cast<stream*>(const_cast<void*>(vouts[index]->argument));
    if (auto* recorder = runtime().errorRecorder) recorder->handOver(variable, results[index]);
    variable.swap(results[index]);
  }
}

}  // namespace brook::detail
