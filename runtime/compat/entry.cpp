// Applies what the program has set up beside a call, so that the layers below see one whole record.
#include "brook/compat/entry.h"

#include <algorithm>
#include <vector>

#include "api/handle.h"
#include "api/submit.h"
#include "brook/control.h"
#include "compat/arguments.h"
#include "compat/error_log.h"
#include "compat/widths.h"
#include "compat/write_state.h"

namespace brook::detail {
namespace {

bool needsOtherWidth(const abi::Parameter& parameter, const Handle& argument) {
  return isSource(parameter.role) && differOnlyInWidth(*parameter.type, *argument.type);
}

void submitControlled(const CallRequest& request) {
  hasWriteControl.load(std::memory_order_relaxed) ? submitUnderWriteControl(request)
                                                  : submit(request);
}

void submitConverted(const CallRequest& request) {
  const abi::Kernel& kernel = request.kernel;
  const auto isHidden = [](const abi::Parameter& parameter) {
    using enum abi::Role;
    return parameter.role == Survivors || parameter.role == Cursors || parameter.role == Report;
  };
  const abi::Parameter* end = kernel.parameters + kernel.parameterCount;
  const size_t count = std::find_if(kernel.parameters, end, isHidden) - kernel.parameters;
  std::vector<const void*> arguments(request.arguments, request.arguments + count);
  std::vector<stream> copies(count);
  forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
    if (argument.isNull() || !needsOtherWidth(parameter, *HandleAccess::of(argument))) return;
    const size_t index = &parameter - kernel.parameters;
    copies[index] = withWidthOf(*parameter.type, argument);
    arguments[index] = &copies[index];
  });
  CallRequest converted = request;
  converted.arguments = arguments.data();
  submitControlled(converted);
}

void dispatch(const CallRequest& request) {
  requireSameVersion(request.kernel);
  bool recordsErrors = false;
  bool convertsWidths = false;
  forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
    const Handle* handle = HandleAccess::of(argument);
    recordsErrors |= handle && handle->errors;
    convertsWidths |= handle && needsOtherWidth(parameter, *handle);
  });
  const auto proceed = convertsWidths ? submitConverted : submitControlled;
  recordsErrors ? callRecordingErrors(request, proceed) : proceed(request);
}

}  // namespace

void call(const CallRequest& request) {
  guarded([&] {
    if (!threadSettings.nextRange.isGiven()) return dispatch(request);
    CallRequest ranged = request;
    const LaunchRange pending = takeLaunchDomain();
    if (!ranged.options.range.isGiven()) ranged.options.range = pending;
    dispatch(ranged);
  });
}

}  // namespace brook::detail
