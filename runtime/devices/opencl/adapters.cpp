#include "devices/opencl/adapters.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/fail.h"

namespace brook::detail {
namespace {

/// A driver that fails to list its objects is treated as having none, so that others still work.
template <class Id>
std::vector<Id> listIds(auto query, auto... subject) {
  cl_uint count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (query(subject..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

bool mentions(std::string_view text, std::string_view part) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

}  // namespace

std::vector<Adapter> listAdapters() {
  std::vector<Adapter> adapters;
  for (cl_platform_id platform : listIds<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id : listIds<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      const auto type = deviceValue<cl_device_type>(id, CL_DEVICE_TYPE);
      const bool isGpu = type & CL_DEVICE_TYPE_GPU;
      const bool isCpu = !isGpu && (type & CL_DEVICE_TYPE_CPU);
      adapters.push_back({static_cast<int>(adapters.size()), id, deviceText(id, CL_DEVICE_NAME),
                          queryText(clGetPlatformInfo, platform, CL_PLATFORM_NAME), isGpu, isCpu});
    }
  }
  return adapters;
}

const Adapter& chooseAdapter(const std::vector<Adapter>& adapters, std::string_view wanted) {
  if (adapters.empty())
    fail("no OpenCL device was found; install a driver, or run with BRT_RUNTIME=cpu");
  if (wanted.empty()) {
    const auto gpu = std::ranges::find_if(adapters, &Adapter::isGpu);
    return gpu != adapters.end() ? *gpu : adapters.front();
  }

  // A number of three digits or more may be a model, such as 4090.
  size_t index = 0;
  const char* end = wanted.data() + wanted.size();
  const auto parsed = std::from_chars(wanted.data(), end, index);
  const bool isNumber = parsed.ec == std::errc() && parsed.ptr == end;
  if (isNumber && index < adapters.size()) return adapters[index];
  if (!isNumber || wanted.size() > 2) {
    for (const Adapter& adapter : adapters)
      if (mentions(adapter.name, wanted) || mentions(adapter.platformName, wanted)) return adapter;
  }

  std::string choices;
  for (index = 0; index < adapters.size(); ++index)
    choices += concat(index ? ", " : "", index, " '", adapters[index].name, "'");
  fail("no OpenCL device matches '", wanted, "' in BRT_ADAPTER; the devices are ", choices);
}

}  // namespace brook::detail
