// Runs a kernel that has vouts: count, scan, then write. See Note [Pushes].
#include <algorithm>
#include <limits>
#include <utility>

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
  const uint64_t bytes = cursors.size() * sizeof(uint64_t);
  operand.buffer = device.pool().acquire(bytes);
  operand.view = rowView(0, cursors.size());
  call.dispatch.buffers[operand.slot] = operand.buffer.memory();
  storeViews(call);

  call.dispatch.entry = &call.kernel->helper;
  launch(call, streamBytes(call));
  call.dispatch.entry = &call.kernel->main;

  device.download(operand.buffer.memory(), 0, bytes, cursors.data());
  std::vector<uint64_t> totals(vouts);
  for (size_t index = 0; index < cursors.size(); ++index) {
    uint64_t& total = totals[index % vouts];
    total += std::exchange(cursors[index], total);
  }
  device.upload(operand.buffer.memory(), 0, bytes, cursors.data());
  return totals;
}

Window makeResult(const Call& call, const Operand& vout, uint64_t pushes) {
  const unsigned rank = std::min(call.rank, 2U);
  const uint32_t columns = rank == 1 ? 1 : call.domain[0];
  const uint64_t rows = pushes == 0 ? 0 : divideRoundingUp(pushes, columns);
  if (rows > UINT32_MAX)
    call.refuse(describe(vout), " gets ", pushes, " elements, more than its shape can hold");
  const auto length = static_cast<uint32_t>(rows);
  const Extents extents = rank == 1 ? Extents{length, 1, 1, 1} : Extents{columns, length, 1, 1};
  return {*vout.result->type, rank, extents};
}

/// Gives `result` a buffer in which only the padding after the pushes is filled.
Memory allocatePadded(Device& device, const Window& result, uint64_t pushes) {
  Storage& storage = *result.storage;
  storage.replace(storage.allocate(device));
  Memory memory = storage.forReading(device);
  if (const uint64_t end = pushes * result.type->size; end != storage.bytes()) {
    const uint64_t bytes = storage.bytes() - end;
    const float filler = isFloatVector(*result.type) ? std::numeric_limits<float>::infinity() : 0;
    const std::vector<float> fillers(divideRoundingUp(bytes, sizeof(float)), filler);
    device.upload(memory, end, bytes, fillers.data());
    storage.padding = {end, storage.bytes()};
  }
  return memory;
}

}  // namespace

void runPush(Call& call) {
  std::vector<Operand*> vouts;
  for (Operand& operand : call.operands)
    if (operand.role == abi::Role::Vout) vouts.push_back(&operand);

  const bool hasInstances = chooseDomain(call);
  std::vector<uint64_t> pushes(vouts.size());
  if (hasInstances) {
    bindStreams(call);
    flattenIfPossible(call);
    pushes = countPushes(call, vouts.size());
  }

  std::vector<Window> results;
  for (size_t index = 0; index < vouts.size(); ++index) {
    Operand& vout = *vouts[index];
    const Window& result = results.emplace_back(makeResult(call, vout, pushes[index]));
    if (pushes[index] == 0) continue;
    call.dispatch.buffers[vout.slot] = allocatePadded(*call.device, result, pushes[index]);
    vout.view = result.view;
  }

  if (hasInstances) {
    storeViews(call);
    launch(call, streamBytes(call));
    commitStreams(call);
  }
  for (size_t index = 0; index < vouts.size(); ++index)
    *vouts[index]->result = std::move(results[index]);
}

}  // namespace brook::detail
