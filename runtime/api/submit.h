// Calls for which the layer above needs more than a stub can ask.
#ifndef BROOK_API_SUBMIT_H
#define BROOK_API_SUBMIT_H

#include "base/layout.h"
#include "brook/call.h"
#include "brook/handles.h"

namespace brook::detail {

/// Which instances of an ordinary kernel ran to their end.
struct Survey {
  /// If the kernel can discard, the caller gives a stream of uchar in the shape of the outputs. It
  /// is set to 1 for each such instance.
  stream survivors;
  /// The instances that were started.
  Extents origin = {};
  Extents size = {};
};

void submit(const CallRequest& request, Survey& survey);

[[noreturn]] void refuseVersion(const abi::Module& module);

/// Nothing else in the descriptors may be read until this has passed.
inline void requireSameVersion(const abi::Kernel& kernel) {
  if (kernel.module->version != abi::kVersion) refuseVersion(*kernel.module);
}

}  // namespace brook::detail

#endif
