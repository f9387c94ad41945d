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

/// The number in a text such as "OpenCL C 1.2 Mesa", as 12.
int versionIn(std::string_view text) {
  const size_t point = text.find('.');
  if (point == std::string_view::npos || point == 0 || point + 1 == text.size()) return 0;
  return 10 * (text[point - 1] - '0') + text[point + 1] - '0';
}

Adapter describe(int index, cl_platform_id platform, cl_device_id id) {
  constexpr int kLeastVersion = 12;
  const auto type = deviceValue<cl_device_type>(id, CL_DEVICE_TYPE);
  const auto floats = deviceValue<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  const std::string extensions = deviceText(id, CL_DEVICE_EXTENSIONS);
  std::string lacking;
  const auto has = [&](bool isThere, const char* feature) {
    if (!isThere) lacking += concat(lacking.empty() ? "" : ", ", feature);
    return isThere;
  };

  Adapter adapter = {};
  adapter.index = index;
  adapter.id = id;
  adapter.name = deviceText(id, CL_DEVICE_NAME);
  adapter.platformName = queryText(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  adapter.isGpu = type & CL_DEVICE_TYPE_GPU;
  adapter.isCpu = !adapter.isGpu && (type & CL_DEVICE_TYPE_CPU);
  adapter.isUsable = has(versionIn(deviceText(id, CL_DEVICE_VERSION)) >= kLeastVersion &&
                             versionIn(deviceText(id, CL_DEVICE_OPENCL_C_VERSION)) >= kLeastVersion,
                         "OpenCL 1.2") &&
                     has(deviceValue<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE), "a compiler");
  if (adapter.isUsable) {
    adapter.hasDoubles = has(mentions(extensions, "cl_khr_fp64"), "doubles");
    adapter.hasLongAtomics = has(mentions(extensions, "cl_khr_int64_base_atomics") &&
                                     mentions(extensions, "cl_khr_int64_extended_atomics"),
                                 "64-bit atomics");
    adapter.roundsCorrectly =
        has(floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, "correctly rounded float / and sqrt");
    has(floats & CL_FP_DENORM, "denormal floats");
    adapter.sharedBytes = deviceValue<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  }
  adapter.shortcomings = lacking;
  return adapter;
}

const Adapter& findAdapter(const std::vector<Adapter>& adapters, std::string_view wanted) {
  if (wanted.empty()) {
    return *std::ranges::max_element(
        adapters, {}, [](const Adapter& each) { return std::pair(each.isUsable, each.isGpu); });
  }

  // A number of three digits or more may be a model, such as 4090.
  size_t index = 0;
  const auto parsed = std::from_chars(wanted.data(), wanted.data() + wanted.size(), index);
  const bool isNumber = parsed.ec == std::errc() && parsed.ptr == wanted.data() + wanted.size();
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

}  // namespace

void Adapter::requireAbleToRun(const abi::Kernel& kernel, bool inGpuForm) const {
  if (canRun(kernel, inGpuForm)) return;
  const auto lacks = [&](const char* feature, const char* extension) {
    return concat("uses ", feature, ", but the OpenCL device '", name, "' lacks ", extension);
  };
  const std::string reason =
      kernel.usesDoubles && !hasDoubles ? lacks("doubles", "cl_khr_fp64")
      : kernel.usesLongAtomics && !hasLongAtomics
          ? lacks("64-bit atomics", "cl_khr_int64_base_atomics or cl_khr_int64_extended_atomics")
          : concat("has more shared memory than the ", sharedBytes, " bytes of the OpenCL device '",
                   name, "'");
  fail("kernel '", kernel.name, "' ", reason, "; run it with BRT_RUNTIME=cpu");
}

std::vector<Adapter> listAdapters() {
  std::vector<Adapter> adapters;
  for (cl_platform_id platform : listIds<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id : listIds<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
      adapters.push_back(describe(static_cast<int>(adapters.size()), platform, id));
  }
  return adapters;
}

const Adapter& chooseAdapter(const std::vector<Adapter>& adapters, std::string_view wanted) {
  if (adapters.empty())
    fail("no OpenCL device was found; install a driver, or run with BRT_RUNTIME=cpu");
  const Adapter& adapter = findAdapter(adapters, wanted);
  if (!adapter.isUsable) {
    fail("the OpenCL device '", adapter.name, "' lacks ", adapter.shortcomings,
         "; run with BRT_RUNTIME=cpu");
  }
  return adapter;
}

}  // namespace brook::detail
