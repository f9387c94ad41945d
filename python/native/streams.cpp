// Types and handles.
#include <pybind11/stl.h>

#include <algorithm>
#include <vector>

#include "runtime.h"

namespace brook::python {
namespace {

using Extents = std::vector<int64_t>;

brook_shape shapeOf(const Extents& extents) {
  brook_shape shape = {static_cast<unsigned>(extents.size()), {}};
  std::copy_n(extents.begin(), std::min<size_t>(extents.size(), BROOK_MAX_RANK), shape.extents);
  return shape;
}

/// Making a stream may open the device, or wait for one.
std::unique_ptr<Handle> handleFrom(const auto& make) {
  return std::make_unique<Handle>(unlocked(make));
}

std::unique_ptr<Handle> wrapArray(py::handle array, Type type, int elementAxes, bool writable) {
  auto handle = std::make_unique<Handle>();
  handle->memory.acquire(array, writable ? PyBUF_STRIDED : PyBUF_STRIDED_RO);
  handle->stream = wrap(*handle->memory, type.pointer, elementAxes, writable);
  return handle->stream ? std::move(handle) : nullptr;
}

}  // namespace

StreamPointer wrap(const Py_buffer& array, const brook_type* type, int elementAxes, bool writable) {
  const int rank = array.ndim - elementAxes;
  if (rank < 0 || rank > BROOK_MAX_RANK) return nullptr;
  brook_shape shape = {std::max<unsigned>(rank, 1), {1}};
  std::copy_n(array.shape, rank, shape.extents);

  size_t pitches[BROOK_MAX_RANK] = {};
  Py_ssize_t span = array.itemsize;
  for (int axis = array.ndim - 1; axis >= 0 && array.len != 0; --axis) {
    const Py_ssize_t stride = array.shape[axis] == 1 ? span : array.strides[axis];
    if (axis >= rank - 1 ? stride != span : stride < span) return nullptr;
    if (axis < rank) pitches[axis] = stride;
    span += (array.shape[axis] - 1) * stride;
  }
  return StreamPointer(
      checked(brook_stream_wrap(type, &shape, array.buf, array.len ? pitches : nullptr, writable)));
}

py::tuple tupleOf(const brook_shape& shape) {
  return py::tuple(py::cast(Extents(shape.extents, shape.extents + shape.rank)));
}

void bindStreams(py::module_& module) {
  py::class_<Type>(module, "Type")
      .def_static(
          "number",
          [](const std::string& name) { return Type{checked(brook_type_number(name.c_str()))}; })
      .def_static("opaque", [](uint32_t size) { return Type{checked(brook_type_opaque(size))}; });

  py::class_<Handle>(module, "Handle")
      .def(py::init([] { return new Handle(brook_stream_empty()); }))
      .def_static("wrap", wrapArray)
      .def_static("create",
                  [](Type type, const Extents& extents) {
                    const brook_shape shape = shapeOf(extents);
                    return handleFrom([&] { return brook_stream_create(type.pointer, &shape); });
                  })
      .def_static(
          "iterate",
          [](Type type, const Extents& extents, const std::string& low, const std::string& high) {
            const brook_shape shape = shapeOf(extents);
            return handleFrom([&] {
              return brook_stream_iterate(type.pointer, &shape, low.data(), high.data());
            });
          })
      .def(
          "view",
          [](const Handle& self, const Extents& low, const Extents& high) {
            return new Handle(brook_stream_view(self, shapeOf(low).extents, shapeOf(high).extents));
          })
      .def(
          "reinterpret",
          [](const Handle& self, Type type, const Extents& extents) {
            const brook_shape shape = shapeOf(extents);
            return handleFrom([&] { return brook_stream_reinterpret(self, type.pointer, &shape); });
          })
      .def("shape", [](const Handle& self) { return tupleOf(brook_stream_shape(self)); })
      .def("count", [](const Handle& self) { return brook_stream_count(self); })
      .def("read",
           [](const Handle& self, py::handle array) {
             const Buffer source(array, PyBUF_C_CONTIGUOUS);
             run(brook_stream_read, self.stream.get(), source->buf, source->len);
           })
      .def("write",
           [](const Handle& self, py::handle array) {
             const Buffer destination(array, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
             run(brook_stream_write, self.stream.get(), destination->buf, destination->len);
           })
      .def("assign",
           [](const Handle& self, const Handle& source) {
             run(brook_stream_assign, self.stream.get(), source.stream.get());
           })
      .def("finish", [](const Handle& self) { run(brook_stream_finish, self.stream.get()); });
}

}  // namespace brook::python
