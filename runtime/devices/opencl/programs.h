#ifndef BROOK_DEVICES_OPENCL_PROGRAMS_H
#define BROOK_DEVICES_OPENCL_PROGRAMS_H

#include <map>
#include <string>
#include <tuple>

#include "brook/abi.h"
#include "device/host.h"
#include "devices/opencl/adapters.h"
#include "devices/opencl/binary_cache.h"
#include "devices/opencl/loaded_kernel.h"

namespace brook::detail {

/// The kernels of one device. A module is built when the first of its kernels is called.
/// Both are known by their digests, since their descriptors may be unloaded.
class Programs {
public:
  Programs(Host& host, cl_context context, const Adapter& adapter, bool usesGpuForm);

  /// `name` is one of the names in an entry of the kernel, and is taken by reference because its
  /// place in the descriptor tells it from the others.
  LoadedKernel& get(const abi::Kernel& kernel, const char* const& name);
  LoadedKernel& get(const abi::Kernel& kernel, const abi::Entry& entry) {
    return get(kernel, entry.name);
  }
  /// See LoadedKernel::forget.
  void forget(Memory buffer);

private:
  struct Build {
    /// Null if the driver refused it.
    OwnedProgram program;
    std::string complaint;
  };

  /// Null if the driver refuses it.
  cl_program wholeProgram(const abi::Module& module);
  /// See Note [Kernels alone].
  OwnedProgram programAlone(const abi::Kernel& kernel, const char* name);
  Build obtain(const abi::Module& module, std::string_view macros);
  OwnedProgram load(const std::string& binary, const std::string& options) const;
  Build build(const char* source, const std::string& options) const;

  Host& host_;
  cl_context context_;
  const Adapter& adapter_;
  bool usesGpuForm_;
  BinaryCache cache_;
  std::map<abi::Digest, OwnedProgram> programs_;
  /// By module, kernel, and the name's place in the descriptor.
  std::map<std::tuple<abi::Digest, abi::Digest, ptrdiff_t>, LoadedKernel> kernels_;
};

}  // namespace brook::detail

#endif
