#ifndef BROOK_DEVICES_OPENCL_LOADED_KERNEL_H
#define BROOK_DEVICES_OPENCL_LOADED_KERNEL_H

#include <array>
#include <cstddef>
#include <vector>

#include "device/dispatch.h"
#include "devices/opencl/api.h"

namespace brook::detail {

/// An entry point of a built program. Setting its arguments can take a driver as long as starting
/// it, so only those that change are set. A loop that swaps two streams alternates between two sets
/// of arguments, and each has a kernel object of its own.
class LoadedKernel {
public:
  LoadedKernel(cl_program program, cl_device_id device, const abi::Kernel& kernel,
               const char* name);

  size_t largestGroup() const { return largestGroup_; }

  /// A kernel object that holds the dispatch's arguments.
  cl_kernel bind(Dispatch& dispatch);
  /// To be called when a buffer is released, since a new one may get the same handle.
  void forget(Memory buffer);

private:
  struct Binding {
    OwnedKernel kernel;
    std::vector<std::byte> block;
    /// Null where the argument is not known.
    std::vector<Memory> buffers;
  };

  /// The one that was used last comes first.
  std::array<Binding, 2> bindings_;
  size_t largestGroup_ = 0;
};

}  // namespace brook::detail

#endif
