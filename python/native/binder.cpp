#include "binder.h"

namespace brook::python {

void Binder::refuse(const std::string& reason) const {
  throw py::type_error(kernel_ + "() " + reason);
}

void Binder::bind(py::handle arguments, py::handle keywords, std::span<py::handle> values) const {
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t next = 0; keywords && PyDict_Next(keywords.ptr(), &next, &name, &value);) {
    PyObject* place = PyDict_GetItem(places_.ptr(), name);
    if (!place) refuse("has no parameter " + std::string(py::repr(name)));
    py::handle& slot = values[PyLong_AsSize_t(place)];
    if (slot) refuse("got two arguments for " + std::string(py::repr(name)));
    slot = value;
  }

  const Py_ssize_t count = PyTuple_GET_SIZE(arguments.ptr());
  Py_ssize_t spare = count;
  for (size_t index = 0; index < size(); ++index)
    spare -= !values[index] && !parameters_[index].isOptional;
  Py_ssize_t taken = 0;
  for (size_t index = 0; index < size(); ++index) {
    const Parameter& parameter = parameters_[index];
    if (values[index]) {
      // Else the arguments that remain would silently move up by one.
      if (taken < count && !parameter.isOptional)
        refuse("got two arguments for '" + parameter.name + "'");
    } else if (parameter.isOptional && spare-- <= 0) {
      values[index] = Py_None;
    } else if (taken < count) {
      values[index] = PyTuple_GET_ITEM(arguments.ptr(), taken++);
    } else {
      refuse("lacks the argument for '" + parameter.name + "'");
    }
  }
  if (taken < count) {
    refuse("has " + std::to_string(size()) + " parameters, but got " +
           std::to_string(count + (keywords ? PyDict_GET_SIZE(keywords.ptr()) : 0)) + " arguments");
  }
}

}  // namespace brook::python
