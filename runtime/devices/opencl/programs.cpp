#include "devices/opencl/programs.h"

#include "base/fail.h"
#include "devices/opencl/float_mode.h"

namespace brook::detail {
namespace {

constexpr std::string_view kOclgrind = "Oclgrind";
constexpr std::string_view kPocl = "Portable Computing Language";

std::string platformText(cl_device_id device, cl_platform_info key) {
  return queryText(clGetPlatformInfo, deviceValue<cl_platform_id>(device, CL_DEVICE_PLATFORM), key);
}

std::string buildOptions(cl_device_id device, const abi::Module& module) {
  std::string options = concat("-cl-std=CL1.2 -w -DBROOK_SHARED_BYTES=",
                               deviceValue<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  const auto floats = deviceValue<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  if (!module.fastMath && (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // Oclgrind cannot interpret some intrinsics that its own optimiser makes, such as llvm.usub.sat.
  if (platformText(device, CL_PLATFORM_NAME) == kOclgrind) options += " -cl-opt-disable";
  return options;
}

std::string cacheKey(cl_device_id device, std::string_view source, std::string_view options) {
  return concat(platformText(device, CL_PLATFORM_VERSION), "\n", deviceText(device, CL_DEVICE_NAME),
                "\n", deviceText(device, CL_DEVICE_VERSION), "\n",
                deviceText(device, CL_DRIVER_VERSION), "\n", options, "\n", source);
}

/// Empty if the driver gives none.
std::string binaryOf(cl_program program) {
  size_t size = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr)) return {};
  std::string binary(size, '\0');
  char* start = binary.data();
  if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start),
                       nullptr))
    return {};
  return binary;
}

/// PoCL has a cache of its own, and asking it for a binary makes it compile every kernel of the
/// module, called or not. Oclgrind must see the source to report lines.
bool gainsFromCache(cl_device_id device) {
  const std::string name = platformText(device, CL_PLATFORM_NAME);
  return name != kPocl && name != kOclgrind;
}

}  // namespace

Programs::Programs(Host& host, cl_context context, cl_device_id device, bool usesGpuForm)
    : host_(host),
      context_(context),
      device_(device),
      usesGpuForm_(usesGpuForm),
      cache_(gainsFromCache(device)) {}

LoadedKernel& Programs::get(const abi::Kernel& kernel, const abi::Entry& entry) {
  const std::tuple key(
      kernel.module->digest, kernel.digest,
      reinterpret_cast<const char*>(&entry) - reinterpret_cast<const char*>(&kernel));
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;

  if (kernel.usesDoubles) requireExtension(kernel, "cl_khr_fp64", "doubles");
  if (kernel.usesLongAtomics) {
    requireExtension(kernel, "cl_khr_int64_base_atomics", "64-bit atomics");
    requireExtension(kernel, "cl_khr_int64_extended_atomics", "64-bit atomics");
  }
  return kernels_.try_emplace(key, programFor(kernel), device_, kernel, entry).first->second;
}

void Programs::forget(Memory buffer) {
  for (auto& [key, kernel] : kernels_) kernel.forget(buffer);
}

void Programs::requireExtension(const abi::Kernel& kernel, std::string_view extension,
                                std::string_view feature) const {
  if (deviceText(device_, CL_DEVICE_EXTENSIONS).find(extension) != std::string::npos) return;
  fail("kernel '", kernel.name, "' uses ", feature, ", but the OpenCL device '",
       deviceText(device_, CL_DEVICE_NAME), "' lacks ", extension, "; run it with BRT_RUNTIME=cpu");
}

cl_program Programs::programFor(const abi::Kernel& kernel) {
  const abi::Module& module = *kernel.module;
  if (const auto known = programs_.find(module.digest); known != programs_.end())
    return known->second.get();

  OwnedProgram program;
  bool isCached = false;
  // If another thread builds the same module meanwhile, the first to end is kept.
  host_.monitor.unlocked([&] {
    const FloatModeKeeper keeper;
    const char* source = usesGpuForm_ ? module.gpuSource : module.lanesSource;
    const std::string options = buildOptions(device_, module);
    const std::string key = cacheKey(device_, source, options);
    if (const auto binary = cache_.find(key)) program = load(*binary, options);
    isCached = program != nullptr;
    if (isCached) return;
    program = build(kernel, source, options);
    if (cache_.isEnabled()) cache_.store(key, binaryOf(program.get()));
  });
  ++(isCached ? host_.counters.cacheHits : host_.counters.builds);
  return programs_.try_emplace(module.digest, std::move(program)).first->second.get();
}

OwnedProgram Programs::load(const std::string& binary, const std::string& options) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  OwnedProgram program(
      clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS)
    status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? std::move(program) : nullptr;
}

OwnedProgram Programs::build(const abi::Kernel& kernel, const char* source,
                             const std::string& options) const {
  cl_int status = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithSource(context_, 1, &source, nullptr, &status));
  check(status, "create a program");
  status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    fail("the OpenCL driver failed to build kernel '", kernel.name, "': ", describeStatus(status),
         "\n", queryText(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG));
  }
  return program;
}

}  // namespace brook::detail
