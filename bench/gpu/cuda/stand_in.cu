// Lets bandwidth.br time the GPU form on a machine that has CUDA but no OpenCL driver. It is
// preloaded, and has only the calls that this one benchmark makes, on one thread.
//
// BROOK_CUDA_COMPILE names compile.py. The working directory takes its files.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cuda.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

struct _cl_program {
  std::string source;
  CUmodule module = nullptr;
};

struct _cl_kernel {
  CUfunction function = nullptr;
  std::vector<std::string> arguments;
};

namespace {

CUdevice gpu = 0;

template <class Handle>
Handle theOnly(cl_int* status = nullptr) {
  if (status) *status = CL_SUCCESS;
  return reinterpret_cast<Handle>(&gpu);
}

template <class Handle>
cl_int listOne(Handle* handles, cl_uint* count) {
  if (handles) *handles = theOnly<Handle>();
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_int statusOf(CUresult result) {
  if (result == CUDA_SUCCESS) return CL_SUCCESS;
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  fprintf(stderr, "CUDA reports %s\n", name);
  return CL_OUT_OF_RESOURCES;
}

/// Whatever the width of the answer, which is little-endian.
cl_int answer(cl_ulong number, size_t size, void* value) {
  memcpy(value, &number, size);
  return CL_SUCCESS;
}

cl_int answer(const char* text, size_t size, void* value, size_t* length) {
  if (length) *length = strlen(text) + 1;
  if (value) snprintf(static_cast<char*>(value), size, "%s", text);
  return CL_SUCCESS;
}

int attribute(CUdevice_attribute key) {
  int value = 0;
  cuDeviceGetAttribute(&value, key, gpu);
  return value;
}

CUdeviceptr address(cl_mem buffer, size_t offset) { return CUdeviceptr(buffer) + offset; }

}  // namespace

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  CUcontext context = nullptr;
  if (statusOf(cuInit(0)) || statusOf(cuDeviceGet(&gpu, 0)) ||
      statusOf(cuDevicePrimaryCtxRetain(&context, gpu)) || statusOf(cuCtxSetCurrent(context)))
    return CL_INVALID_PLATFORM;
  return listOne(platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id, cl_device_type, cl_uint, cl_device_id* ids, cl_uint* count) {
  return listOne(ids, count);
}

cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info, size_t size, void* value,
                         size_t* length) {
  return answer("CUDA", size, value, length);
}

cl_int clGetDeviceInfo(cl_device_id, cl_device_info key, size_t size, void* value, size_t* length) {
  char name[200] = "";
  size_t bytes = 0;
  switch (key) {
  case CL_DEVICE_NAME:
    cuDeviceGetName(name, sizeof name, gpu);
    return answer((name + std::string(" through nvcc")).c_str(), size, value, length);
  case CL_DEVICE_VERSION:
  case CL_DEVICE_OPENCL_C_VERSION:
  case CL_DRIVER_VERSION: return answer("OpenCL 1.2", size, value, length);
  case CL_DEVICE_EXTENSIONS: return answer("cl_khr_fp64", size, value, length);
  case CL_DEVICE_TYPE: return answer(CL_DEVICE_TYPE_GPU, size, value);
  case CL_DEVICE_PLATFORM: return answer(theOnly<cl_ulong>(), size, value);
  case CL_DEVICE_COMPILER_AVAILABLE: return answer(CL_TRUE, size, value);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return answer(CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, size, value);
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return answer(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), size, value);
  case CL_DEVICE_LOCAL_MEM_SIZE:
    return answer(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK), size, value);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    cuDeviceTotalMem(&bytes, gpu);
    return answer(bytes, size, value);
  default: return CL_INVALID_VALUE;
  }
}

cl_context clCreateContext(const cl_context_properties*, cl_uint, const cl_device_id*,
                           void (*)(const char*, const void*, size_t, void*), void*,
                           cl_int* status) {
  return theOnly<cl_context>(status);
}

cl_command_queue clCreateCommandQueue(cl_context, cl_device_id, cl_command_queue_properties,
                                      cl_int* status) {
  return theOnly<cl_command_queue>(status);
}

cl_mem clCreateBuffer(cl_context, cl_mem_flags, size_t bytes, void*, cl_int* status) {
  CUdeviceptr memory = 0;
  *status = statusOf(cuMemAlloc(&memory, bytes));
  return reinterpret_cast<cl_mem>(memory);
}

cl_int clReleaseMemObject(cl_mem buffer) {
  cuCtxSynchronize();
  return statusOf(cuMemFree(address(buffer, 0)));
}

/// libbrook fills only with zeros.
cl_int clEnqueueFillBuffer(cl_command_queue, cl_mem buffer, const void*, size_t, size_t offset,
                           size_t bytes, cl_uint, const cl_event*, cl_event*) {
  return statusOf(cuMemsetD8(address(buffer, offset), 0, bytes));
}

cl_int clEnqueueWriteBuffer(cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t bytes,
                            const void* host, cl_uint, const cl_event*, cl_event*) {
  return statusOf(cuMemcpyHtoD(address(buffer, offset), host, bytes));
}

cl_int clEnqueueReadBuffer(cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t bytes,
                           void* host, cl_uint, const cl_event*, cl_event*) {
  return statusOf(cuMemcpyDtoH(host, address(buffer, offset), bytes));
}

cl_int clEnqueueCopyBuffer(cl_command_queue, cl_mem from, cl_mem to, size_t fromOffset,
                           size_t toOffset, size_t bytes, cl_uint, const cl_event*, cl_event*) {
  return statusOf(cuMemcpyDtoD(address(to, toOffset), address(from, fromOffset), bytes));
}

cl_program clCreateProgramWithSource(cl_context, cl_uint, const char** texts, const size_t*,
                                     cl_int* status) {
  *status = CL_SUCCESS;
  return new _cl_program{texts[0]};
}

cl_int clBuildProgram(cl_program program, cl_uint, const cl_device_id*, const char* options,
                      void (*)(cl_program, void*), void*) {
  std::ofstream("kernels.cl") << program->source;
  std::string command = "LD_PRELOAD= \"$BROOK_CUDA_COMPILE\" kernels.cl kernels.cubin -arch=sm_" +
                        std::to_string(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
                        std::to_string(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  // libbrook's macros are made of identifiers.
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (word.rfind("-D", 0) == 0) command += " " + word;
  }
  if (system(command.c_str()) != 0) return CL_BUILD_PROGRAM_FAILURE;
  return statusOf(cuModuleLoad(&program->module, "kernels.cubin"));
}

/// nvcc has printed its complaints.
cl_int clGetProgramBuildInfo(cl_program, cl_device_id, cl_program_build_info, size_t size,
                             void* value, size_t* length) {
  return answer("", size, value, length);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  CUfunction function = nullptr;
  *status =
      cuModuleGetFunction(&function, program->module, name) ? CL_INVALID_KERNEL_NAME : CL_SUCCESS;
  return function ? new _cl_kernel{function, {}} : nullptr;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id, cl_kernel_work_group_info,
                                size_t size, void* value, size_t*) {
  int items = 0;
  cuFuncGetAttribute(&items, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function);
  return answer(items, size, value);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index >= kernel->arguments.size()) kernel->arguments.resize(index + 1);
  kernel->arguments[index].assign(static_cast<const char*>(value), size);
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel kernel, cl_uint, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint, const cl_event*,
                              cl_event*) {
  if (offset) return CL_INVALID_GLOBAL_OFFSET;
  std::vector<void*> arguments;
  for (std::string& argument : kernel->arguments) arguments.push_back(&argument[0]);
  return statusOf(cuLaunchKernel(kernel->function, global[0] / local[0], global[1] / local[1],
                                 global[2] / local[2], local[0], local[1], local[2], 0, nullptr,
                                 arguments.data(), nullptr));
}

cl_int clFlush(cl_command_queue) { return CL_SUCCESS; }
cl_int clFinish(cl_command_queue) { return statusOf(cuCtxSynchronize()); }

cl_int clReleaseKernel(cl_kernel kernel) {
  delete kernel;
  return CL_SUCCESS;
}

/// The module stays, for its kernels.
cl_int clReleaseProgram(cl_program program) {
  delete program;
  return CL_SUCCESS;
}
