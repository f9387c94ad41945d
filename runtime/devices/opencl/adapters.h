// Finding OpenCL devices, and choosing among them as BRT_ADAPTER asks.
#ifndef BROOK_DEVICES_OPENCL_ADAPTERS_H
#define BROOK_DEVICES_OPENCL_ADAPTERS_H

#include <string>
#include <string_view>
#include <vector>

#include "device/device.h"
#include "devices/opencl/api.h"

namespace brook::detail {

inline constexpr const char* kBackendName = "opencl";

struct Adapter {
  DeviceInfo info() const {
    return {"opencl: " + name, isGpu ? DeviceInfo::Kind::Gpu : DeviceInfo::Kind::OtherDriver,
            kBackendName, index, shortcomings};
  }

  /// Whether it has the extensions and the shared memory that a kernel needs.
  bool canRun(const abi::Kernel& kernel, bool inGpuForm) const {
    return (hasDoubles || !kernel.usesDoubles) && (hasLongAtomics || !kernel.usesLongAtomics) &&
           (!inGpuForm || kernel.main.gpu.sharedBytes <= sharedBytes);
  }
  /// Throws, with the reason, if it cannot.
  void requireAbleToRun(const abi::Kernel& kernel, bool inGpuForm) const;

  int index;
  cl_device_id id;
  std::string name;
  std::string platformName;
  bool isGpu;
  /// False for a simulator that claims to be a GPU too.
  bool isCpu;
  /// Whether it has OpenCL 1.2 and a compiler.
  bool isUsable;
  bool hasDoubles;
  bool hasLongAtomics;
  bool roundsCorrectly;
  uint64_t sharedBytes;
  /// See DeviceInfo::shortcomings.
  std::string shortcomings;
};

/// The devices of every platform, in the loader's order. Empty if no driver is installed.
std::vector<Adapter> listAdapters();

/// `wanted` is an index, or part of a device's or a platform's name in any case. If it is empty,
/// this is the first usable GPU, or else the first usable device. Throws if it is not usable.
const Adapter& chooseAdapter(const std::vector<Adapter>& adapters, std::string_view wanted);

}  // namespace brook::detail

#endif
