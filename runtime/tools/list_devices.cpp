// The program behind `brcc devices`.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "brook/Device.h"
#include "brook/error.h"

namespace {

const char* kindOf(const brook::Device& device) {
  const std::string_view type = device.getType();
  return type == "cpu" ? "native" : type == "cal" ? "GPU" : "other";
}

std::string settingsFor(const brook::Device& device) {
  if (device.adapter() < 0) return "BRT_RUNTIME=cpu";
  return "BRT_RUNTIME=opencl BRT_ADAPTER=" + std::to_string(device.adapter());
}

void printTable(std::span<const brook::Device> devices, const brook::Device* chosen) {
  int width = static_cast<int>(std::strlen("device"));
  for (const brook::Device& device : devices) {
    width = std::max(width, static_cast<int>(std::strlen(device.name())));
  }
  const auto printRow = [&](char mark, const char* name, const char* kind, const char* settings) {
    std::printf("%c %-*s  %-6s  %s\n", mark, width, name, kind, settings);
  };
  printRow(' ', "device", "kind", "chosen by");
  for (const brook::Device& device : devices) {
    printRow(&device == chosen ? '*' : ' ', device.name(), kindOf(device),
             settingsFor(device).c_str());
    if (*device.shortcomings()) std::printf("    lacks %s\n", device.shortcomings());
  }
  if (chosen) std::puts("\n* Programs run on this one.");
  if (devices.size() == 1) std::puts("No OpenCL driver offers a device.");
}

}  // namespace

int main() {
  std::span<const brook::Device> devices;
  try {
    unsigned count = 0;
    const brook::Device* first = brook::getDevices("all", &count);
    devices = {first, count};
    printTable(devices, brook::useDevices(nullptr, 0));
    return 0;
  } catch (const brook::error& error) {
    // The table matters most to someone whose settings name no device.
    if (!devices.empty()) printTable(devices, nullptr);
    std::fflush(stdout);
    std::fprintf(stderr, "brook: error: %s\n", error.what());
    return 1;
  }
}
