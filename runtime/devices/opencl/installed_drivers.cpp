#include "devices/opencl/installed_drivers.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "base/environment.h"

namespace brook::detail {
namespace {

namespace fs = std::filesystem;

/// PoCL, and Intel's driver for CPUs.
constexpr std::string_view kCpuDrivers[] = {"libpocl.so", "libintelocl.so"};
/// These bring in drivers or devices that the loader's folder does not show.
constexpr const char* kOverrides[] = {"LD_PRELOAD", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH",
                                      "POCL_DEVICES"};
/// PoCL can be built to drive NVIDIA's GPUs, which have these.
constexpr const char* kGpuNodes[] = {"/dev/nvidiactl", "/dev/nvmap", "/dev/dxg"};

bool namesCpuDriver(const fs::path& entry) {
  std::string library;
  std::getline(std::ifstream(entry), library);
  return std::ranges::any_of(kCpuDrivers, [&](std::string_view driver) {
    return fs::path(library).filename().native().starts_with(driver);
  });
}

}  // namespace

bool mayHaveGpuDriver() {
  std::error_code failure;
  const auto isSet = [](const char* variable) { return !environment(variable).empty(); };
  const auto exists = [&](const char* node) { return fs::exists(node, failure); };
  if (std::ranges::any_of(kOverrides, isSet) || std::ranges::any_of(kGpuNodes, exists)) return true;

  const std::string_view chosen = environment("OCL_ICD_VENDORS");
  bool hasDriver = false;
  for (fs::directory_iterator entry(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, failure);
       entry != fs::directory_iterator(); entry.increment(failure)) {
    if (entry->path().extension() != ".icd") continue;
    if (!namesCpuDriver(entry->path())) return true;
    hasDriver = true;
  }
  // Without any, the loader may look elsewhere, and asking it costs nothing if it does not.
  return !hasDriver;
}

}  // namespace brook::detail
