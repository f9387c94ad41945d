#ifndef BROOK_COMPAT_ARGUMENTS_H
#define BROOK_COMPAT_ARGUMENTS_H

#include "brook/call.h"
#include "brook/handles.h"

namespace brook::detail {

inline bool isSource(abi::Role role) {
  return role == abi::Role::Input || role == abi::Role::Gather;
}

/// Calls `visit(parameter, argument)` for each argument that is a stream.
void forEachStream(const CallRequest& request, const auto& visit) {
  using enum abi::Role;
  for (uint32_t index = 0; index < request.kernel.parameterCount; ++index) {
    const abi::Parameter& parameter = request.kernel.parameters[index];
    const abi::Role role = parameter.role;
    if (isSource(role) || role == Output || role == Scatter || role == Vout ||
        (role == Accumulator && !request.isVariable(index)))
      visit(parameter, *static_cast<const stream*>(request.arguments[index]));
  }
}

}  // namespace brook::detail

#endif
