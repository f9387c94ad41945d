// Note [oneTBB is loaded late]
// A process has one libtbb.so.12, and Intel's OpenCL driver does not load with an older one than
// its own. So libbrook links none. A module beside it does, which is loaded when `cpu` first needs
// threads, and takes the copy of an installed driver if there is one.
#include <dlfcn.h>

#include <filesystem>

#include "base/installed_drivers.h"
#include "base/modules.h"
#include "devices/cpu/threads.h"

namespace brook::detail {
namespace {

namespace fs = std::filesystem;

void* loadModule() {
  const fs::path modulePath = besideLibrary(BROOK_TBB_MODULE);
  void* ofDriver = nullptr;
  for (const fs::path& driver : installedDrivers()) {
    if (!ofDriver && driver.is_absolute())
      ofDriver = dlopen((driver.parent_path() / "libtbb.so.12").c_str(), RTLD_NOW);
  }
  void* module = dlopen(modulePath.c_str(), RTLD_NOW);
  if (module || !ofDriver) return module;
  dlclose(ofDriver);
  return dlopen(modulePath.c_str(), RTLD_NOW);
}

}  // namespace

std::shared_ptr<Threads> makeTbbThreads(unsigned count) {
  static void* const kModule = loadModule();
  // A driver may have brought in a oneTBB that is too old for the module.
  if (!kModule) return makePlainThreads(count);
  const auto make =
      reinterpret_cast<decltype(&brook_new_tbb_threads)>(dlsym(kModule, "brook_new_tbb_threads"));
  return std::shared_ptr<Threads>(make(count));
}

}  // namespace brook::detail
