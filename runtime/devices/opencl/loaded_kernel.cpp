#include "devices/opencl/loaded_kernel.h"

#include <algorithm>

#include "base/fail.h"

namespace brook::detail {

LoadedKernel::LoadedKernel(cl_program program, cl_device_id device, const abi::Kernel& kernel,
                           const char* name) {
  const std::string action = concat("load kernel '", kernel.name, "'");
  for (Binding& binding : bindings_) {
    cl_int status = CL_SUCCESS;
    binding.kernel.reset(clCreateKernel(program, name, &status));
    check(status, action);
  }
  check(clGetKernelWorkGroupInfo(bindings_[0].kernel.get(), device, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof largestGroup_, &largestGroup_, nullptr),
        action);
}

cl_kernel LoadedKernel::bind(Dispatch& dispatch) {
  if (bindings_[0].buffers != dispatch.buffers) std::swap(bindings_[0], bindings_[1]);
  Binding& binding = bindings_[0];
  const auto set = [&](cl_uint index, size_t size, const void* value) {
    const cl_int status = clSetKernelArg(binding.kernel.get(), index, size, value);
    if (status == CL_SUCCESS) return;
    binding.block.clear();
    binding.buffers.clear();
    failInDriver(status, concat("run kernel '", dispatch.kernel->name, "'"));
  };

  const void* block = dispatch.seal();
  if (binding.block != dispatch.block) {
    set(0, dispatch.kernel->blockSize, block);
    binding.block = dispatch.block;
  }
  binding.buffers.resize(dispatch.buffers.size());
  for (cl_uint slot = 0; slot < dispatch.buffers.size(); ++slot) {
    const Memory& buffer = dispatch.buffers[slot];
    if (buffer && buffer == binding.buffers[slot]) continue;
    set(slot + 1, sizeof(cl_mem), static_cast<const void*>(&buffer));
    binding.buffers[slot] = buffer;
  }
  return binding.kernel.get();
}

void LoadedKernel::forget(Memory buffer) {
  for (Binding& binding : bindings_) std::ranges::replace(binding.buffers, buffer, Memory{});
}

}  // namespace brook::detail
