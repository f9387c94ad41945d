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

std::string buildOptions(const Adapter& adapter, const abi::Module& module) {
  std::string options = "-cl-std=CL1.2 -w";
  if (!module.fastMath && adapter.roundsCorrectly)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // Oclgrind cannot interpret some intrinsics that its own optimiser makes, such as llvm.usub.sat.
  if (adapter.platformName == kOclgrind) options += " -cl-opt-disable";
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
bool gainsFromCache(const Adapter& adapter) {
  return adapter.platformName != kPocl && adapter.platformName != kOclgrind;
}

/// Oclgrind charges a kernel for the shared memory of all whose names start with its own, such as
/// its lean form.
bool overcounts(const Adapter& adapter, const abi::Kernel& kernel) {
  return adapter.platformName == kOclgrind && kernel.main.gpu.sharedBytes > adapter.sharedBytes / 2;
}

bool holds(cl_program program, const char* name) {
  cl_int status = CL_SUCCESS;
  const OwnedKernel kernel(clCreateKernel(program, name, &status));
  return status != CL_INVALID_KERNEL_NAME;
}

}  // namespace

Programs::Programs(Host& host, cl_context context, const Adapter& adapter, bool usesGpuForm)
    : host_(host),
      context_(context),
      adapter_(adapter),
      usesGpuForm_(usesGpuForm),
      cache_(gainsFromCache(adapter)) {}

LoadedKernel& Programs::get(const abi::Kernel& kernel, const char* const& name) {
  const std::tuple key(
      kernel.module->digest, kernel.digest,
      reinterpret_cast<const char*>(&name) - reinterpret_cast<const char*>(&kernel));
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;

  adapter_.requireAbleToRun(kernel, usesGpuForm_);
  cl_program program = overcounts(adapter_, kernel) ? nullptr : wholeProgram(*kernel.module);
  // Kernel objects keep their program alive.
  OwnedProgram alone;
  if (!program || !holds(program, name)) {
    alone = programAlone(kernel, name);
    program = alone.get();
  }
  return kernels_.try_emplace(key, program, adapter_.id, kernel, name).first->second;
}

void Programs::forget(Memory buffer) {
  for (auto& [key, kernel] : kernels_) kernel.forget(buffer);
}

cl_program Programs::wholeProgram(const abi::Module& module) {
  if (const auto known = programs_.find(module.digest); known != programs_.end())
    return known->second.get();
  // If another thread builds the same module meanwhile, the first to end is kept.
  return programs_.try_emplace(module.digest, obtain(module, "").program).first->second.get();
}

OwnedProgram Programs::programAlone(const abi::Kernel& kernel, const char* name) {
  Build alone = obtain(*kernel.module, concat(" -DBROOK_ALONE -DBROOK_ALONE_", name));
  if (!alone.program)
    fail("the OpenCL driver failed to build kernel '", kernel.name, "': ", alone.complaint);
  return std::move(alone.program);
}

Programs::Build Programs::obtain(const abi::Module& module, std::string_view macros) {
  Build result;
  bool isCached = false;
  host_.monitor.unlocked([&] {
    const FloatModeKeeper keeper;
    const char* source = usesGpuForm_ ? module.gpuSource : module.lanesSource;
    const std::string options = concat(buildOptions(adapter_, module), macros);
    const std::string key = cacheKey(adapter_.id, source, options);
    if (const auto binary = cache_.find(key)) result.program = load(*binary, options);
    isCached = result.program != nullptr;
    if (isCached) return;
    result = build(source, options);
    if (result.program && cache_.isEnabled()) cache_.store(key, binaryOf(result.program.get()));
  });
  if (result.program) ++(isCached ? host_.counters.cacheHits : host_.counters.builds);
  return result;
}

OwnedProgram Programs::load(const std::string& binary, const std::string& options) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  OwnedProgram program(
      clCreateProgramWithBinary(context_, 1, &adapter_.id, &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS)
    status = clBuildProgram(program.get(), 1, &adapter_.id, options.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? std::move(program) : nullptr;
}

Programs::Build Programs::build(const char* source, const std::string& options) const {
  cl_int status = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithSource(context_, 1, &source, nullptr, &status));
  check(status, "create a program");
  status = clBuildProgram(program.get(), 1, &adapter_.id, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return {std::move(program), ""};
  return {nullptr, concat(describeStatus(status), "\n",
                          queryText(clGetProgramBuildInfo, program.get(), adapter_.id,
                                    CL_PROGRAM_BUILD_LOG))};
}

}  // namespace brook::detail
