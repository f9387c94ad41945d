// Shows NumPy the arrays of other libraries, through DLPack. NumPy's own from_dlpack makes them
// read-only before version 2.1, so no kernel could write to them.
#include <dlpack/dlpack.h>

#include <string>

#include "runtime.h"

namespace brook::python {
namespace {

/// DLPack names the code of bool only from version 0.8.
constexpr uint8_t kBoolCode = 6;

char kindOf(DLDataType type) {
  switch (type.lanes == 1 && type.bits % 8 == 0 ? type.code : -1) {
  case kDLInt: return 'i';
  case kDLUInt: return 'u';
  case kDLFloat: return 'f';
  case kDLComplex: return 'c';
  case kBoolCode: return 'b';
  default: throw py::type_error("the array's element type is none that kernels have");
  }
}

/// The capsule is never marked as used, so it frees the tensor when the array lets go of it.
py::dict arrayInterface(const py::capsule& capsule) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), "dltensor");
  if (!pointer) throw py::error_already_set();
  const DLTensor& tensor = static_cast<DLManagedTensor*>(pointer)->dl_tensor;
  if (tensor.device.device_type != kDLCPU)
    throw py::value_error("the array is not in the host's memory");

  const int size = tensor.dtype.bits / 8;
  const py::tuple shape(tensor.ndim);
  const py::tuple strides(tensor.strides ? tensor.ndim : 0);
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    shape[axis] = tensor.shape[axis];
    if (tensor.strides) strides[axis] = tensor.strides[axis] * size;
  }
  py::dict interface;
  interface["version"] = 3;
  interface["typestr"] = std::string{'=', kindOf(tensor.dtype)} + std::to_string(size);
  interface["shape"] = shape;
  if (tensor.strides) interface["strides"] = strides;
  interface["data"] =
      py::make_tuple(reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset, false);
  return interface;
}

}  // namespace

void bindForeignArrays(py::module_& module) { module.def("array_interface", arrayInterface); }

}  // namespace brook::python
