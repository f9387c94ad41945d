#ifndef BROOK_DEVICES_OPENCL_PROGRAMS_H
#define BROOK_DEVICES_OPENCL_PROGRAMS_H

#include <map>
#include <string>
#include <tuple>

#include "brook/abi.h"
#include "device/host.h"
#include "devices/opencl/api.h"
#include "devices/opencl/binary_cache.h"
#include "devices/opencl/loaded_kernel.h"

namespace brook::detail {

/// The kernels of one device. A module is built when the first of its kernels is called.
/// Both are known by their digests, since their descriptors may be unloaded.
class Programs {
public:
  Programs(Host& host, cl_context context, cl_device_id device, bool usesGpuForm);

  LoadedKernel& get(const abi::Kernel& kernel, const abi::Entry& entry);
  /// See LoadedKernel::forget.
  void forget(Memory buffer);

private:
  void requireExtension(const abi::Kernel& kernel, std::string_view extension,
                        std::string_view feature) const;
  cl_program programFor(const abi::Kernel& kernel);
  OwnedProgram load(const std::string& binary, const std::string& options) const;
  OwnedProgram build(const abi::Kernel& kernel, const char* source,
                     const std::string& options) const;

  Host& host_;
  cl_context context_;
  cl_device_id device_;
  bool usesGpuForm_;
  BinaryCache cache_;
  std::map<abi::Digest, OwnedProgram> programs_;
  /// By module, kernel, and the entry's place in the descriptor.
  std::map<std::tuple<abi::Digest, abi::Digest, ptrdiff_t>, LoadedKernel> kernels_;
};

}  // namespace brook::detail

#endif
