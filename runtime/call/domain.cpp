// Finds the instances that a call runs, and checks its shapes. Nothing here touches any contents.
#include <algorithm>

#include "base/debugger.h"
#include "call/call.h"

namespace brook::detail {
namespace {

using abi::Role;

Extents componentsOf(uint4 vector) { return {vector.x, vector.y, vector.z, vector.w}; }

bool isResized(const Operand& operand) {
  return operand.role == Role::Input || operand.role == Role::Iterator;
}

/// The largest extents of the inputs. Returns false if there are no inputs.
bool takeDomainFromInputs(Call& call) {
  call.domain = {};
  call.rank = 0;
  for (const Operand& operand : call.operands) {
    if (!isResized(operand)) continue;
    call.rank = std::max(call.rank, operand.window->rank);
    for (unsigned axis = 0; axis < kMaxRank; ++axis)
      call.domain[axis] = std::max(call.domain[axis], operand.view.extent[axis]);
  }
  return call.rank != 0;
}

void findDomain(Call& call) {
  const Operand* model = call.find(Role::Output);
  const bool prefersInputs = !model || call.kernel->kind == abi::KernelKind::Push;
  if (prefersInputs && takeDomainFromInputs(call)) {
    model = nullptr;
  } else {
    if (!model) model = call.find(Role::Scatter);
    if (!model)
      call.refuse("it has no output or input stream to give the domain that it runs over");
    call.domain = model->window->extents();
    call.rank = model->window->rank;
  }
  for (const Operand& operand : call.operands) {
    if (operand.role != Role::Output || sameExtents(operand.window->extents(), call.domain))
      continue;
    call.refuse(describe(operand), " has shape ", operand.window->describeShape(), ", but ",
                model ? describe(*model) + " has shape " : "the inputs have shape ",
                describe(call.domain, call.rank));
  }
}

/// Applies the range. Only plain outputs bound it: scatters drop stray writes, so a
/// kernel without one may run over any range.
void restrictLaunch(Call& call) {
  const LaunchRange& range = call.range;
  abi::Launch& launch = call.dispatch.launch;
  const bool isBounded = call.find(Role::Output) || call.kernel->kind == abi::KernelKind::Push;
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    const uint32_t extent = call.domain[axis];
    const uint32_t origin = componentsOf(range.offset)[axis];
    uint32_t size =
        range.hasSize ? componentsOf(range.size)[axis] : extent - std::min(origin, extent);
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

/// Resizing by any other ratio is well defined, but nearly always a slip in a declaration.
void requireEvenResizing(const Call& call) {
  for (const Operand& input : call.operands) {
    if (input.role != Role::Input) continue;
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      const uint32_t given = input.view.extent[axis];
      const uint32_t wanted = call.dispatch.launch.extent[axis];
      if (wanted % given == 0 || given % wanted == 0) continue;
      call.refuse(describe(input), " has shape ", input.window->describeShape(),
                  ", which neither divides nor is a multiple of the shape ",
                  describe(std::to_array(call.dispatch.launch.extent), call.rank),
                  " that the kernel runs over");
    }
  }
}

bool followsDomain(const Operand& operand) {
  return operand.role == Role::Input || operand.role == Role::Output;
}

/// Whether no instance can tell where in the domain it is.
bool ignoresShape(const Call& call) {
  // A debugger shows the position, but not in a fold, whose order of joining must stay.
  if (call.kernel->kind != abi::KernelKind::Fold && isDebugged(*call.kernel)) return false;
  return !call.kernel->usesPosition && !call.isPartial && call.kernel->main.cpuGroup[0] == 0 &&
         volume(call.domain) <= kLongestFlatRow &&
         std::ranges::none_of(call.operands,
                              [](const Operand& each) { return each.role == Role::Iterator; });
}

void joinRows(Call& call) {
  const auto joined = [](const Extents& own) {
    return Extents{own[0] * own[1], own[2], own[3], 1};
  };
  abi::Launch& launch = call.dispatch.launch;
  const Extents domain = joined(std::to_array(launch.extent));
  std::ranges::copy(domain, launch.size);
  std::ranges::copy(domain, launch.extent);
  for (Operand& operand : call.operands) {
    if (followsDomain(operand)) reshape(operand, joined(extentsOf(operand.view)));
  }
}

}  // namespace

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

bool chooseDomain(Call& call) {
  findDomain(call);
  abi::Launch& launch = call.dispatch.launch;
  std::ranges::copy(call.domain, launch.size);
  std::ranges::copy(call.domain, launch.extent);
  if (call.range.isGiven()) restrictLaunch(call);
  if (volume(std::to_array(launch.size)) == 0) return false;
  requireElementsToRead(call);
  requireWholeGroups(call);
  if (call.kernel->isChecked) requireEvenResizing(call);
  return true;
}

bool mayReshape(const Call& call) {
  return ignoresShape(call) && std::ranges::all_of(call.operands, [&](const Operand& operand) {
           return !followsDomain(operand) || operand.window->count == 1 ||
                  (operand.window->isDense && sameExtents(operand.window->extents(), call.domain));
         });
}

bool shouldJoinRows(const Call& call) {
  const Extents domain = std::to_array(call.dispatch.launch.extent);
  if (domain[0] >= abi::kMaxLanes || volume(domain) == domain[0] || !ignoresShape(call))
    return false;
  return std::ranges::all_of(call.operands, [&](const Operand& operand) {
    if (!followsDomain(operand)) return true;
    const Extents own = extentsOf(operand.view);
    const bool isWhole = own[0] == domain[0] && own[1] == domain[1];
    return operand.window->isDense && (isWhole || (own[0] == 1 && own[1] == 1));
  });
}

void reshape(Operand& operand, const Extents& extents) {
  const uint64_t offset = operand.view.offset;
  operand.view = denseView(extents);
  operand.view.offset = offset;
}

void reshape(Call& call, const Extents& extents) {
  std::ranges::copy(extents, call.dispatch.launch.size);
  std::ranges::copy(extents, call.dispatch.launch.extent);
  for (Operand& operand : call.operands) {
    if (followsDomain(operand) && operand.window->count != 1) reshape(operand, extents);
  }
}

void flattenIfPossible(Call& call) {
  const uint64_t count = volume(call.domain);
  if (count == call.domain[0]) return;
  if (mayReshape(call)) return reshape(call, {static_cast<uint32_t>(count), 1, 1, 1});
  while (shouldJoinRows(call)) joinRows(call);
}

}  // namespace brook::detail
