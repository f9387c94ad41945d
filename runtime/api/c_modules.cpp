// The C interface: modules and calls. brcc/driver/module.cpp writes what this reads.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "api/handle.h"
#include "api/submit.h"
#include "base/fail.h"
#include "brook/c_support.h"

using namespace brook;
using namespace brook::detail;
using abi::Role;

struct brook_module {
  struct Closer {
    void operator()(void* handle) const { dlclose(handle); }
  };

  template <class T>
  T* symbol(const char* name) const {
    void* address = dlsym(library.get(), name);
    if (!address) fail("the module has no symbol '", name, "'");
    return reinterpret_cast<T*>(address);
  }

  std::unique_ptr<void, Closer> library;
  const char* description = nullptr;
  std::vector<brook_kernel> kernels;
  /// One list for each kernel.
  std::vector<std::vector<brook_parameter>> parameters;
};

namespace {

/// The declared roles, in the order of brook_role. Hidden parameters have others.
constexpr Role kRoles[] = {Role::Constant, Role::Input,   Role::Iterator, Role::Output,
                           Role::Gather,   Role::Scatter, Role::Vout,     Role::Accumulator};

void addKernel(brook_module& module, const abi::Kernel& kernel) {
  requireSameVersion(kernel);
  std::vector<brook_parameter>& parameters = module.parameters.emplace_back();
  for (const abi::Parameter& parameter : parametersOf(kernel)) {
    const Role* role = std::ranges::find(kRoles, parameter.role);
    if (role == std::end(kRoles)) break;
    parameters.push_back({parameter.name, static_cast<brook_role>(role - kRoles), parameter.rank,
                          toC(&keepType(*parameter.type))});
  }
  module.kernels.push_back({kernel.name, parameters.size(), parameters.data(), &kernel});
}

LaunchRange rangeFrom(const brook_range& range) {
  if (range.rank < 1 || range.rank > abi::kMaxRank)
    fail("a range's rank must be from 1 to ", abi::kMaxRank, ", not ", range.rank);
  Extents offset = {};
  Extents size = {1, 1, 1, 1};
  std::reverse_copy(range.offset, range.offset + range.rank, offset.begin());
  std::reverse_copy(range.size, range.size + range.rank, size.begin());
  return LaunchRange::of(uint4(offset[0], offset[1], offset[2], offset[3]),
                         uint4(size[0], size[1], size[2], size[3]));
}

/// What a stub would pass. See CallRequest.
const void* pointerFor(const brook_kernel& kernel, const brook_parameter& parameter,
                       const brook_argument& argument) {
  const bool takesValue =
      parameter.role == BROOK_CONSTANT || (parameter.role == BROOK_ACCUMULATOR && !argument.stream);
  if (takesValue ? !argument.value : !argument.stream) {
    fail("kernel '", kernel.name, "': the argument for '", parameter.name, "' has no ",
         takesValue ? "value" : "stream");
  }
  if (takesValue) return argument.value;
  if (parameter.role != BROOK_ITERATOR) return &argument.stream->handle;
  if (HandleAccess::values(argument.stream->iterator).isNull())
    fail("kernel '", kernel.name, "': '", parameter.name, "' takes an iterator, not a stream");
  return &argument.stream->iterator;
}

/// CallRequest::variables, in which every 32nd accumulator shares a bit.
uint32_t variablesOf(const brook_kernel& kernel, const brook_argument* arguments) {
  uint32_t variables = 0;
  uint32_t streams = 0;
  unsigned number = 0;
  for (size_t index = 0; index < kernel.parameter_count; ++index) {
    if (kernel.parameters[index].role == BROOK_ACCUMULATOR)
      (arguments[index].stream ? streams : variables) |= 1U << number++ % 32;
  }
  if (variables & streams)
    fail("kernel '", kernel.name, "': pass all its accumulators as values, or all as streams");
  return variables;
}

}  // namespace

brook_module* brook_module_open(const char* path) {
  return catching([&] {
    auto module = std::make_unique<brook_module>();
    module->library.reset(dlopen(&required(path), RTLD_NOW | RTLD_LOCAL));
    if (!module->library) fail("cannot open the module: ", dlerror());
    module->description = module->symbol<const char>("brook_exported_description");
    const auto* kernel = module->symbol<const abi::Kernel* const>("brook_exported_kernels");
    for (; *kernel; ++kernel) addKernel(*module, **kernel);
    return module.release();
  });
}

void brook_module_close(brook_module* module) { delete module; }

const brook_kernel* brook_module_kernels(const brook_module* module, size_t* count) {
  *count = module->kernels.size();
  return module->kernels.data();
}

const brook_kernel* brook_module_find(const brook_module* module, const char* name) {
  return catching([&] {
    for (const brook_kernel& kernel : required(module).kernels) {
      if (std::strcmp(kernel.name, &required(name)) == 0) return &kernel;
    }
    fail("the module has no kernel '", name, "'");
  });
}

const char* brook_module_description(const brook_module* module) { return module->description; }

bool brook_call(const brook_kernel* kernel, const brook_argument* arguments,
                const brook_range* range) {
  return succeeds([&] {
    // So that a call of an ordinary size allocates nothing.
    std::array<std::byte, 512> room;
    std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
    std::pmr::vector<const void*> pointers(required(kernel).parameter_count, &memory);
    for (size_t index = 0; index < pointers.size(); ++index)
      pointers[index] =
          pointerFor(*kernel, kernel->parameters[index], (&required(arguments))[index]);
    CallRequest request = {*static_cast<const abi::Kernel*>(kernel->code), pointers.data(),
                           variablesOf(*kernel, arguments)};
    if (range) request.options.range = rangeFrom(*range);
    submit(request);
  });
}

bool brook_module_run(const brook_module* module, const char* name, const brook_argument* arguments,
                      size_t count) {
  return succeeds([&] {
    std::vector<void*> pointers;
    for (const brook_argument& argument : std::span(arguments, count))
      pointers.push_back(argument.stream ? &argument.stream->handle : argument.value);
    required(module).symbol<void(void* const*)> (&required(name))(pointers.data());
  });
}
