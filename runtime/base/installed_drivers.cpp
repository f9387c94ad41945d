#include "base/installed_drivers.h"

#include <fstream>
#include <string>

#include "base/environment.h"

namespace brook::detail {

namespace fs = std::filesystem;

std::vector<fs::path> installedDrivers() {
  const std::string_view chosen = environment("OCL_ICD_VENDORS");
  std::vector<fs::path> libraries;
  std::error_code failure;
  for (fs::directory_iterator entry(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, failure);
       entry != fs::directory_iterator(); entry.increment(failure)) {
    if (entry->path().extension() != ".icd") continue;
    std::string library;
    std::getline(std::ifstream(entry->path()), library);
    libraries.emplace_back(library);
  }
  return libraries;
}

}  // namespace brook::detail
