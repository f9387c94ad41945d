#include "devices/opencl/api.h"

#include "base/fail.h"

namespace brook::detail {
namespace {

std::string_view nameOf(cl_int status) {
#define BROOK_STATUS(name) \
  case name: return #name;
  switch (status) {
    BROOK_STATUS(CL_DEVICE_NOT_AVAILABLE)
    BROOK_STATUS(CL_COMPILER_NOT_AVAILABLE)
    BROOK_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    BROOK_STATUS(CL_OUT_OF_RESOURCES)
    BROOK_STATUS(CL_OUT_OF_HOST_MEMORY)
    BROOK_STATUS(CL_BUILD_PROGRAM_FAILURE)
    BROOK_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    BROOK_STATUS(CL_INVALID_VALUE)
    BROOK_STATUS(CL_INVALID_COMMAND_QUEUE)
    BROOK_STATUS(CL_INVALID_BUILD_OPTIONS)
    BROOK_STATUS(CL_INVALID_KERNEL_NAME)
    BROOK_STATUS(CL_INVALID_ARG_SIZE)
    BROOK_STATUS(CL_INVALID_KERNEL_ARGS)
    BROOK_STATUS(CL_INVALID_WORK_GROUP_SIZE)
    BROOK_STATUS(CL_INVALID_WORK_ITEM_SIZE)
    BROOK_STATUS(CL_INVALID_GLOBAL_WORK_SIZE)
    BROOK_STATUS(CL_INVALID_BUFFER_SIZE)
  default: return "error";
  }
#undef BROOK_STATUS
}

}  // namespace

void requireDrivers() {
  if (areDriversLost()) fail("OpenCL cannot be used ", lossOfDrivers);
}

std::string describeStatus(cl_int status) { return concat(nameOf(status), " (", status, ")"); }

void failInDriver(cl_int status, std::string_view action) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    fail("out of memory: the OpenCL driver failed to ", action, ": ", describeStatus(status));
  fail("the OpenCL driver failed to ", action, ": ", describeStatus(status));
}

}  // namespace brook::detail
