#include "call/call.h"

#include "base/element_type.h"

namespace brook::detail {
namespace {

using abi::Role;

std::string_view nounFor(Role role) {
  switch (role) {
  case Role::Input: return "input";
  case Role::Iterator: return "iterator";
  case Role::Output: return "output";
  case Role::Gather: return "gather";
  case Role::Scatter: return "scatter";
  case Role::Vout: return "vout";
  case Role::Accumulator: return "accumulator";
  default: return "parameter";
  }
}

[[noreturn, gnu::cold, gnu::noinline]] void refuseStream(const Call& call, const Operand& operand) {
  if (!operand.window)
    call.refuse(describe(operand), " is an empty handle, which has not been assigned");
  call.refuse(describe(operand), " needs elements of type ", describe(*operand.parameter->type),
              ", but the stream holds ", describe(*operand.window->type));
}

}  // namespace

void Call::reset(const abi::Kernel& next, Device& target, const CallOptions& options,
                 FloatMode mode) {
  kernel = &next;
  device = &target;
  range = options.range;
  isPartial = false;
  dispatch.reset(next);
  dispatch.instanceCost = options.instanceCost;
  dispatch.chunking = options.chunking;
  dispatch.floatMode = mode;
}

void Call::clear() noexcept {
  operands.clear();
  storages.clear();
}

void Call::addStream(const abi::Parameter& parameter, const Window* window) {
  Operand& operand = operands.emplace_back(parameter);
  operand.window = window;
  if (!window || !matches(*parameter.type, *window->type)) refuseStream(*this, operand);
  // Kernels test only the axes that they index, and must drop every write to an empty scatter.
  if (operand.role != Role::Scatter || window->count != 0) operand.view = window->viewOn(*device);
  if (operand.isWritten() && window->storage->isReadOnly())
    refuse(describe(operand), " wraps read-only memory [R0104]");
  if (window->slabOf) refuse(describe(operand), kOnlyForTransfers);
  if (operand.role == Role::Iterator) {
    dispatch.store(parameter, &window->storage->iterator.value(), sizeof(abi::IteratorRange));
    return;
  }
  operand.slot = dispatch.buffers.size();
  dispatch.buffers.push_back(nullptr);
  storages.push_back(window->storage.get());
}

Operand& Call::addUnbound(const abi::Parameter& parameter) {
  Operand& operand = operands.emplace_back(parameter);
  operand.slot = dispatch.buffers.size();
  dispatch.buffers.push_back(device->pool().placeholder());
  return operand;
}

std::string describe(const Operand& operand) {
  return concat(nounFor(operand.role), " '", operand.parameter->name, "'");
}

uint64_t streamBytes(const Call& call) {
  uint64_t bytes = 0;
  for (const Operand& operand : call.operands) {
    const bool isUntouched = operand.role == Role::Iterator ||
                             (operand.role == Role::Gather && !operand.parameter->isRead);
    if (operand.window && !isUntouched) bytes += operand.window->bytes();
  }
  return bytes;
}

void launch(Call& call, uint64_t bytes) {
  Device& device = *call.device;
  device.measure(call.kernel->name, bytes, [&] { device.launch(call.dispatch); });
  ++device.host().counters.launches;
}

}  // namespace brook::detail
