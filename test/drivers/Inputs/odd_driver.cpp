// Makes the installed OpenCL driver act as others do, if it is preloaded. Each word in the variable
// QUIRKS turns on the behaviour that `has` tests for below.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <map>
#include <string>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace {

bool has(const char* quirk) {
  const char* quirks = getenv("QUIRKS");
  return quirks && strstr(quirks, quirk);
}

/// A buffer gets memory at its first use, out of 20 MiB.
std::map<cl_mem, size_t>& placed = *new std::map<cl_mem, size_t>;
std::map<cl_kernel, std::map<cl_uint, cl_mem>>& buffersOf =
    *new std::map<cl_kernel, std::map<cl_uint, cl_mem>>;

bool place(cl_mem buffer) {
  if (!has("lazy") || placed.count(buffer)) return true;
  size_t bytes = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  size_t total = bytes;
  for (const auto& [other, size] : placed) total += size;
  if (total > 20 << 20) return false;
  placed[buffer] = bytes;
  return true;
}

std::string nameOf(cl_kernel kernel) {
  char name[256] = "";
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
  return name;
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void* value,
                       size_t* length) {
  const cl_int status = REAL(clGetDeviceInfo)(device, key, size, value, length);
  if (!value) return status;
  char* text = static_cast<char*>(value);
  if (key == CL_DEVICE_TYPE && has("gpu"))
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (key == CL_DEVICE_VERSION && has("old")) snprintf(text, size, "OpenCL 1.1");
  if (key == CL_DEVICE_SINGLE_FP_CONFIG && has("loose"))
    *static_cast<cl_device_fp_config*>(value) = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  if (key == CL_DEVICE_EXTENSIONS && has("singles")) {
    while (char* name = strstr(text, "cl_khr_fp64")) memset(name, ' ', strlen("cl_khr_fp64"));
  }
  return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint, const char** texts, const size_t*,
                                     cl_int* status) {
  std::string source = std::string(has("singles") ? "#undef cl_khr_fp64\n" : "") + texts[0];
  const auto replaceAll = [&](const std::string& old, const std::string& fresh,
                              const char* within) {
    for (size_t at = 0; (at = source.find(old, at)) != std::string::npos; at += fresh.size()) {
      const size_t head = source.rfind("kernel void", at);
      if (source.find(within, head) < source.find('(', head)) source.replace(at, old.size(), fresh);
    }
  };
  if (has("picky")) replaceAll("tanh(", "not_today(", "");
  // The pass that counts pushes then finds fewer than the one that stores them.
  if (has("uneven")) replaceAll("0.25f", "0.75f", "_count");
  const char* text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_int clReleaseMemObject(cl_mem buffer) {
  placed.erase(buffer);
  return REAL(clReleaseMemObject)(buffer);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index != 0) buffersOf[kernel][index] = *static_cast<const cl_mem*>(value);
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* host, cl_uint waits, const cl_event* events,
                            cl_event* event) {
  if (!place(buffer)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, host, waits, events,
                                    event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t width,
                           size_t offset, size_t bytes, cl_uint waits, const cl_event* events,
                           cl_event* event) {
  if (!place(buffer)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, width, offset, bytes, waits, events,
                                   event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* events, cl_event* event) {
  for (const auto& [index, buffer] : buffersOf[kernel]) {
    if (!place(buffer)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  for (cl_uint axis = 1; axis < rank && has("gpu"); ++axis) {
    if (global[axis] / local[axis] > 65535) return CL_INVALID_GLOBAL_WORK_SIZE;
  }
  if (has("chatty")) printf("launch %s\n", nameOf(kernel).c_str());
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, events,
                                      event);
}
