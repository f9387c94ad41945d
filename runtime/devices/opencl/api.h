// Errors, ownership and queries for OpenCL's C interface.
#ifndef BROOK_DEVICES_OPENCL_API_H
#define BROOK_DEVICES_OPENCL_API_H

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace brook::detail {

/// Why nothing of the drivers' may be called any more, or null.
inline const char* lossOfDrivers = nullptr;

inline bool areDriversLost() { return lossOfDrivers != nullptr; }

/// Throws if they are.
void requireDrivers();

/// Such as "CL_OUT_OF_RESOURCES (-5)".
std::string describeStatus(cl_int status);

[[noreturn]] void failInDriver(cl_int status, std::string_view action);

/// `action` completes the sentence "the OpenCL driver failed to".
inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) failInDriver(status, action);
}

template <auto Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;

/// Calls a clGet...Info function for a string. A failed query gives an empty one.
std::string queryText(auto query, auto... subject) {
  size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  if (query(subject..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  if (const size_t end = text.find('\0'); end != std::string::npos) text.resize(end);
  return text;
}

template <class T>
T deviceValue(cl_device_id device, cl_device_info key) {
  T value = {};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles.
  check(clGetDeviceInfo(device, key, sizeof(T), &value, nullptr), "describe a device");
  return value;
}

inline std::string deviceText(cl_device_id device, cl_device_info key) {
  return queryText(clGetDeviceInfo, device, key);
}

}  // namespace brook::detail

#endif
