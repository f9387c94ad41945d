#include "devices/opencl/gpu_drivers.h"

#include <algorithm>
#include <filesystem>

#include "base/environment.h"
#include "base/installed_drivers.h"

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

bool isCpuDriver(const fs::path& library) {
  return std::ranges::any_of(kCpuDrivers, [&](std::string_view driver) {
    return library.filename().native().starts_with(driver);
  });
}

}  // namespace

bool mayHaveGpuDriver() {
  std::error_code failure;
  const auto isSet = [](const char* variable) { return !environment(variable).empty(); };
  const auto exists = [&](const char* node) { return fs::exists(node, failure); };
  if (std::ranges::any_of(kOverrides, isSet) || std::ranges::any_of(kGpuNodes, exists)) return true;

  const std::vector<fs::path> drivers = installedDrivers();
  // Without any, the loader may look elsewhere, and asking it costs nothing if it does not.
  return drivers.empty() || !std::ranges::all_of(drivers, isCpuDriver);
}

}  // namespace brook::detail
