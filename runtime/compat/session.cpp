#include "brook/compat/session.h"

#include <chrono>
#include <vector>

#include "api/devices.h"
#include "api/thread_settings.h"
#include "brook/control.h"

namespace brook {

using namespace detail;

namespace {

[[gnu::constructor]] void acceptOldBackEnds() {
  for (const char* name : {"ogl", "dx9", "gles", "ctm", "cal"}) addNameOfDefault(name);
}

}  // namespace

void initialize(const char* name, void* /*context*/) {
  guarded([&] { chooseDefaultDevice(name ? name : "", "initialize"); });
}

void createRuntime(bool /*translatesAddresses*/) { deviceName(); }

void finalize() {
  finish();
  forgetDefaultDevice();
}

const char** runtimeTargets() {
  static auto& names = *new std::vector([] {
    std::vector<const char*> list = backendNames();
    list.push_back(nullptr);
    return list;
  }());
  return names.data();
}

long long microseconds() {
  const auto elapsed = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count();
}

}  // namespace brook
