#ifndef BROOK_DEVICES_OPENCL_GPU_DRIVERS_H
#define BROOK_DEVICES_OPENCL_GPU_DRIVERS_H

namespace brook::detail {

/// False only if every installed driver is known to offer CPUs alone. It loads none of them: one
/// that links LLVM takes a tenth of a second, which a program that will run on `cpu` should not
/// pay.
bool mayHaveGpuDriver();

}  // namespace brook::detail

#endif
