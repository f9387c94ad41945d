// brook._native. _native.pyi describes it.
#include <dlfcn.h>
#include <pybind11/stl.h>

#include <variant>

#include "runtime.h"

namespace brook::python {
namespace {

py::bytes libraryPath() {
  Dl_info library = {};
  dladdr(reinterpret_cast<void*>(&brook_finish), &library);
  return library.dli_fname;
}

/// The best level of `brcc --isa` that this processor runs, or null if there is no choice.
const char* instructionSet() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4")) return "avx512";
  return __builtin_cpu_supports("x86-64-v3") ? "avx2" : "sse";
#else
  return nullptr;
#endif
}

void runRoutine(const Module& module, const std::string& name,
                std::vector<std::variant<Handle*, std::string>> values) {
  std::vector<brook_argument> arguments;
  for (auto& value : values) {
    auto* bytes = std::get_if<std::string>(&value);
    arguments.push_back(bytes ? brook_argument{nullptr, bytes->data()}
                              : brook_argument{*std::get<Handle*>(value), nullptr});
  }
  run(brook_module_run, module.pointer.get(), name.c_str(), arguments.data(), arguments.size());
}

void bindModules(py::module_& module) {
  py::class_<Module>(module, "Module")
      .def(py::init([](const std::string& path) {
        return Module{decltype(Module::pointer)(checked(brook_module_open(path.c_str())))};
      }))
      .def("description",
           [](const Module& self) { return brook_module_description(self.pointer.get()); })
      .def("run", runRoutine);
}

void bindDevice(py::module_& module) {
  module.def("library_path", libraryPath);
  module.def("instruction_set", instructionSet);
  module.def("finish", [] { run(brook_finish); });
  module.def("device_name", [] { return checked(unlocked(brook_device_name)); });
  module.def("rank", [] { return unlocked(brook_rank); });
  module.def("rank_count", [] { return checked(unlocked(brook_rank_count)); });
  module.def("set_device", [](const std::string& name) { run(brook_set_device, name.c_str()); });
  module.def("set_cpu_threads", [](unsigned count) { run(brook_set_cpu_threads, count); });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  const auto& error = py::register_exception<Error>(module, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "brook";
  error.attr("__doc__") = "The runtime refused a call, or failed in it.";
  module.attr("version") = BROOK_VERSION;
  bindStreams(module);
  bindForeignArrays(module);
  bindModules(module);
  bindCalls(module);
  bindLibrary(module);
  bindDevice(module);
}

}  // namespace brook::python
