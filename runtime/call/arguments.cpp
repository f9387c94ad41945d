// Checks a call's arguments and shapes. Nothing here touches a stream's contents.
#include <algorithm>
#include <span>

#include "base/element_type.h"
#include "call/call.h"

namespace brook::detail {
namespace {

using abi::Role;

/// Leaves room to round a row up to whole work-groups within 32 bits.
constexpr uint64_t kLongestFlatRow = UINT32_MAX - 0xFFFF;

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

[[noreturn, gnu::cold, gnu::noinline]] void refuseHandle(const Call& call, const Operand& operand) {
  if (!operand.window)
    call.refuse(describe(operand), " is an empty handle, which has not been assigned");
  call.refuse(describe(operand), " needs elements of type ", describe(*operand.parameter->type),
              ", but the stream holds ", describe(operand.storage().type()));
}

void attach(const Call& call, Operand& operand, const stream& handle) {
  operand.window = HandleAccess::window(handle);
  if (!operand.window || !matches(*operand.parameter->type, operand.storage().type()))
    refuseHandle(call, operand);
  operand.view = operand.window->view;
  // Kernels test only the axes that they index, and must drop every write to an empty scatter.
  if (operand.role == Role::Scatter && operand.window->count == 0) operand.view = {};
}

bool isResized(const Operand& operand) {
  return operand.role == Role::Input || operand.role == Role::Iterator;
}

/// The largest extents of the inputs. Returns false if there are no inputs.
bool takeDomainFromInputs(Call& call) {
  call.domain = {};
  call.rank = 0;
  for (const Operand& operand : call.operands) {
    if (!isResized(operand)) continue;
    call.rank = std::max(call.rank, operand.storage().rank());
    for (unsigned axis = 0; axis < kMaxRank; ++axis)
      call.domain[axis] = std::max(call.domain[axis], operand.view.extent[axis]);
  }
  return call.rank != 0;
}

void findDomain(Call& call) {
  const Operand* model = nullptr;
  if (call.kernel->kind != abi::KernelKind::Push || !takeDomainFromInputs(call)) {
    model = call.find(Role::Output);
    if (!model) model = call.find(Role::Scatter);
    if (model) {
      call.domain = model->window->extents();
      call.rank = model->storage().rank();
    } else if (!takeDomainFromInputs(call)) {
      call.refuse("it has no output or input stream to give the domain that it runs over");
    }
  }
  for (const Operand& operand : call.operands) {
    if (operand.role != Role::Output || sameExtents(operand.window->extents(), call.domain))
      continue;
    call.refuse(describe(operand), " has shape ", operand.window->describeShape(), ", but ",
                model ? describe(*model) + " has shape " : "the inputs have shape ",
                describe(call.domain, call.rank));
  }
}

/// Applies brook::launchDomain. Only plain outputs bound it: scatters drop stray writes, so a
/// kernel without one may run over any range.
void restrictLaunch(Call& call, const LaunchRange& range) {
  abi::Launch& launch = call.dispatch.launch;
  const bool isBounded = call.find(Role::Output) || call.kernel->kind == abi::KernelKind::Push;
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    const uint32_t extent = call.domain[axis];
    const uint32_t origin = range.offset ? (*range.offset)[axis] : 0;
    uint32_t size = range.size ? (*range.size)[axis] : extent - std::min(origin, extent);
    // Brook+ programs often leave the sizes of unused axes 0.
    if (size == 0 && origin == 0 && axis >= call.rank) size = 1;
    const uint64_t end = uint64_t{origin} + size;
    if (end > (isBounded ? extent : UINT32_MAX)) {
      call.refuse("the launch domain [", origin, ", ", end, ") on axis ",
                  std::string_view("xyzw").substr(axis, 1), " lies outside the shape ",
                  describe(call.domain, call.rank));
    }
    launch.origin[axis] = origin;
    launch.size[axis] = size;
    launch.extent[axis] = std::max(extent, static_cast<uint32_t>(end));
    call.isPartial |= origin != 0 || size != extent;
  }
}

void requireWholeGroups(const Call& call) {
  const auto& group = call.kernel->main.cpuGroup;
  const auto& size = call.dispatch.launch.size;
  for (unsigned axis = 0; axis < std::size(group); ++axis) {
    if (group[axis] == 0 || size[axis] % group[axis] == 0) continue;
    call.refuse("the launch has ", size[axis], " instances on axis ",
                std::string_view("xyzw").substr(axis, 1), ", which is not a multiple of the ",
                "group size ", group[axis]);
  }
}

bool followsDomain(const Operand& operand) {
  return operand.role == Role::Input || operand.role == Role::Output;
}

}  // namespace

std::string describe(const Operand& operand) {
  return concat(nounFor(operand.role), " '", operand.parameter->name, "'");
}

void collectArguments(Call& call, const void* const* arguments, bool reducesToVariable) {
  Dispatch& dispatch = call.dispatch;
  for (uint32_t index = 0; index < call.kernel->parameterCount; ++index) {
    const abi::Parameter& parameter = call.kernel->parameters[index];
    const Role role = parameter.role;
    if (role == Role::Constant) {
      dispatch.store(parameter, arguments[index], parameter.type->size);
      continue;
    }
    const bool isHidden = role == Role::Survivors || role == Role::Cursors || role == Role::Report;
    Operand& operand = call.operands.emplace_back(parameter, isHidden ? nullptr : arguments[index]);

    if (role == Role::Iterator) {
      attach(call, operand, HandleAccess::values(*static_cast<const iter*>(operand.argument)));
      dispatch.store(parameter, &operand.storage().iterator.value(), sizeof(abi::IteratorRange));
      continue;
    }
    operand.slot = dispatch.buffers.size();
    const bool hasStream =
        !isHidden && role != Role::Vout && !(role == Role::Accumulator && reducesToVariable);
    if (hasStream) attach(call, operand, *static_cast<const stream*>(operand.argument));
    dispatch.buffers.push_back(hasStream ? nullptr : call.device->pool().placeholder());
  }
}

void requireElementsToRead(const Call& call) {
  for (const Operand& operand : call.operands) {
    const bool isRead = isResized(operand) || operand.role == Role::Gather ||
                        (operand.role == Role::Scatter && operand.parameter->isRead);
    if (isRead && operand.window->count == 0) {
      call.refuse(describe(operand), " has no elements to read: its shape is ",
                  operand.window->describeShape());
    }
  }
}

bool chooseDomain(Call& call, const LaunchRange& range) {
  findDomain(call);
  abi::Launch& launch = call.dispatch.launch;
  std::ranges::copy(call.domain, launch.size);
  std::ranges::copy(call.domain, launch.extent);
  if (range.offset || range.size) restrictLaunch(call, range);
  if (volume(std::to_array(launch.size)) == 0) return false;
  requireElementsToRead(call);
  requireWholeGroups(call);
  return true;
}

void flattenIfPossible(Call& call) {
  const uint64_t count = volume(call.domain);
  if (count == call.domain[0] || count > kLongestFlatRow) return;
  if (call.kernel->usesPosition || call.isPartial || call.kernel->main.cpuGroup[0] != 0) return;
  for (const Operand& operand : call.operands) {
    if (operand.role == Role::Iterator) return;
    if (!followsDomain(operand) || operand.window->count == 1) continue;
    if (!operand.window->isDense || !sameExtents(operand.window->extents(), call.domain)) return;
  }

  const Extents row = {static_cast<uint32_t>(count), 1, 1, 1};
  std::ranges::copy(row, call.dispatch.launch.size);
  std::ranges::copy(row, call.dispatch.launch.extent);
  for (Operand& operand : call.operands) {
    if (!followsDomain(operand) || operand.window->count == 1) continue;
    const uint64_t offset = operand.view.offset;
    operand.view = denseView(row);
    operand.view.offset = offset;
  }
}

}  // namespace brook::detail
