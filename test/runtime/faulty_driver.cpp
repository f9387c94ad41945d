// The program's definitions of these functions come before the OpenCL loader's.
#include "faulty_driver.h"

#include <CL/cl.h>
#include <dlfcn.h>

namespace {

std::string_view failing;
thread_local void (*duringWaits)() = nullptr;

template <class... Arguments>
cl_int forward(const char* name, Arguments... arguments) {
  if (failing == name) return CL_OUT_OF_RESOURCES;
  return reinterpret_cast<cl_int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

/// For a function that makes an object, and whose last parameter takes the status.
template <class Object, class... Arguments>
Object create(const char* name, cl_int* status, Arguments... arguments) {
  if (failing == name) {
    *status = CL_OUT_OF_RESOURCES;
    return nullptr;
  }
  const auto next = reinterpret_cast<Object (*)(Arguments..., cl_int*)>(dlsym(RTLD_NEXT, name));
  return next(arguments..., status);
}

}  // namespace

brook::test::DriverFault::DriverFault(std::string_view function) { failing = function; }
brook::test::DriverFault::~DriverFault() { failing = {}; }
brook::test::DuringWaits::DuringWaits(void (*action)()) { duringWaits = action; }
brook::test::DuringWaits::~DuringWaits() { duringWaits = nullptr; }

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return create<cl_command_queue>(__func__, status, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  return create<cl_mem>(__func__, status, context, flags, bytes, host);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return create<cl_kernel>(__func__, status, program, name);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  return create<cl_program>(__func__, status, context, count, devices, sizes, binaries, statuses);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* events, cl_event* event) {
  return forward(__func__, queue, kernel, rank, offset, global, local, waits, events, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* host, cl_uint waits, const cl_event* events,
                            cl_event* event) {
  return forward(__func__, queue, buffer, blocks, offset, bytes, host, waits, events, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void* host, cl_uint waits, const cl_event* events,
                           cl_event* event) {
  if (duringWaits) duringWaits();
  return forward(__func__, queue, buffer, blocks, offset, bytes, host, waits, events, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset,
                           size_t toOffset, size_t bytes, cl_uint waits, const cl_event* events,
                           cl_event* event) {
  return forward(__func__, queue, from, to, fromOffset, toOffset, bytes, waits, events, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t width,
                           size_t offset, size_t bytes, cl_uint waits, const cl_event* events,
                           cl_event* event) {
  return forward(__func__, queue, buffer, pattern, width, offset, bytes, waits, events, event);
}

cl_int clFinish(cl_command_queue queue) {
  if (duringWaits) duringWaits();
  return forward(__func__, queue);
}
