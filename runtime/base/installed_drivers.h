#ifndef BROOK_BASE_INSTALLED_DRIVERS_H
#define BROOK_BASE_INSTALLED_DRIVERS_H

#include <filesystem>
#include <vector>

namespace brook::detail {

/// The libraries that the folder of OpenCL's loader names. It loads none of them.
std::vector<std::filesystem::path> installedDrivers();

}  // namespace brook::detail

#endif
