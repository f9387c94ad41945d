// Calls kernels. Arguments that fit as they are never reach Python code, which keeps a small call
// near the cost of a NumPy function. All others go to the parameter's object in _arguments.py,
// which converts them or says what is wrong.
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory_resource>
#include <optional>
#include <utility>

#include "binder.h"
#include "shapes.h"

namespace brook::python {
namespace {

py::object intern(const char* name) {
  return py::reinterpret_steal<py::object>(PyUnicode_InternFromString(name));
}

/// Stores a Python number as a C one, and says whether that was plain to do.
using Packer = bool (*)(PyObject* value, void* place);

template <class T>
bool pack(PyObject* value, void* place) {
  T number = {};
  int overflow = 0;
  if (PyLong_Check(value)) {
    const long long whole = PyLong_AsLongLongAndOverflow(value, &overflow);
    if constexpr (std::is_integral_v<T>) overflow |= !std::in_range<T>(whole);
    number = static_cast<T>(whole);
  } else if (std::is_floating_point_v<T> && PyFloat_Check(value)) {
    number = static_cast<T>(PyFloat_AS_DOUBLE(value));
  } else {
    return false;
  }
  std::memcpy(place, &number, sizeof number);
  return overflow == 0;
}

Packer packerFor(std::string_view type) {
  constexpr std::pair<std::string_view, Packer> kPackers[] = {
      {"float", pack<float>},   {"double", pack<double>}, {"int", pack<int32_t>},
      {"uint", pack<uint32_t>}, {"long", pack<int64_t>},  {"ulong", pack<uint64_t>}};
  for (const auto& [name, packer] : kPackers)
    if (name == type) return packer;
  return nullptr;
}

[[noreturn]] void throwFailure(const std::string& message) {
  // The runtime's advice for this one is about C++.
  if (message.ends_with("[R0105]"))
    throw py::value_error(message.substr(0, message.find(" were wrapped")) + " overlap");
  throw Error(message);
}

struct Parameter : brook_parameter {
  Parameter(const brook_parameter& declared, py::handle object)
      : brook_parameter(declared),
        adapter(py::reinterpret_borrow<py::object>(object)),
        element(object.attr("element")),
        dtype(element.attr("dtype")),
        tail(element.attr("tail").cast<std::vector<Py_ssize_t>>()),
        packer(packerFor(brook_type_name(type))) {}

  bool isWritten() const {
    return role == BROOK_OUTPUT || role == BROOK_SCATTER || role == BROOK_ACCUMULATOR;
  }

  bool takes(const Py_buffer& array) const {
    return !(array.readonly && isWritten()) && array.ndim >= std::ssize(tail) &&
           std::ranges::equal(tail, std::span(array.shape, array.ndim).last(tail.size()));
  }

  py::object adapter;
  py::object element;
  py::object dtype;
  /// The axes that one element takes up in an array.
  std::vector<Py_ssize_t> tail;
  Packer packer;
};

/// What one argument needs until the call is over.
struct Held {
  Buffer memory;
  StreamPointer wrapped;
  /// A Handle, the bytes of a constant, or the array for an accumulator that was left out.
  py::object object;
  /// Copies a result to where it belongs, if the kernel could not write there.
  py::object copyBack;
  uint64_t number;
};

class Caller {
public:
  Caller(py::object module, size_t index, Binder binder, const py::list& parameters,
         py::object streamType, bool prints)
      : module_(std::move(module)),
        binder_(std::move(binder)),
        streamType_(std::move(streamType)),
        prints_(prints) {
    size_t count = 0;
    const brook_kernel* kernels =
        brook_module_kernels(module_.cast<Module&>().pointer.get(), &count);
    if (index >= count || kernels[index].parameter_count != binder_.size())
      throw Error("the module does not match its description");
    kernel_ = kernels + index;
    for (size_t each = 0; each < binder_.size(); ++each)
      parameters_.emplace_back(kernel_->parameters[each], parameters[each]);
  }

  py::object call(py::handle arguments, py::handle keywords, const brook_range* range) const {
    Frame frame(parameters_.size());
    binder_.bind(arguments, keywords, frame.values);
    for (size_t index = 0; index < parameters_.size(); ++index) prepare(frame, index);
    checkShapes(*kernel_, frame.arguments, frame.isArray);
    if (prints_) flushPythonOutput();
    std::optional<std::string> failure;
    if (!unlocked([&] { return launch(frame, range); })) failure.emplace(brook_last_error());
    // A checked call fails only after it has written its outputs.
    for (const Held& held : frame.held)
      if (held.copyBack) held.copyBack();
    if (failure) throwFailure(*failure);
    return results(frame);
  }

private:
  /// A call of an ordinary size allocates none of this.
  struct Frame {
    explicit Frame(size_t count)
        : values(count, &pool),
          arguments(count, &pool),
          isArray(count, &pool),
          held(count, &pool) {}

    std::array<std::byte, 4096> room;
    std::pmr::monotonic_buffer_resource pool{room.data(), room.size()};
    std::pmr::vector<py::handle> values;
    std::pmr::vector<brook_argument> arguments;
    std::pmr::vector<char> isArray;
    std::pmr::vector<Held> held;
    /// If so, the results of vouts stay on the device.
    bool hasStreams = false;
  };

  static bool isInstance(py::handle value, py::handle type) {
    return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
  }

  static void flushPythonOutput() {
    const py::handle output = PySys_GetObject("stdout");
    if (output && !output.is_none()) output.attr("flush")();
  }

  void prepare(Frame& frame, size_t index) const {
    const Parameter& parameter = parameters_[index];
    const py::handle value = frame.values[index];
    Held& held = frame.held[index];
    brook_argument& argument = frame.arguments[index];
    if (parameter.role == BROOK_CONSTANT) {
      argument.value = constant(parameter, value, held);
    } else if (parameter.role == BROOK_ACCUMULATOR && value.is_none()) {
      held.object = zeros_(1, parameter.element.attr(wholeName_));
      held.memory.acquire(held.object, PyBUF_CONTIG);
      argument.value = held.memory->buf;
    } else {
      const bool isStream = isInstance(value, streamType_);
      frame.hasStreams |= isStream;
      frame.isArray[index] = static_cast<char>(!isStream && parameter.role != BROOK_VOUT);
      argument.stream = stream(parameter, value, isStream, held);
    }
  }

  /// NumPy's scalar as Python's number, and anything else as it is.
  py::object plain(py::handle value) const {
    auto object = py::reinterpret_borrow<py::object>(value);
    if (isInstance(value, integerType_)) return py::int_(object);
    if (isInstance(value, floatingType_)) return py::float_(object);
    return object;
  }

  void* constant(const Parameter& parameter, py::handle value, Held& held) const {
    if (parameter.packer && parameter.packer(plain(value).ptr(), &held.number)) return &held.number;
    held.object = parameter.adapter.attr("pack")(value);
    return PyBytes_AsString(held.object.ptr());
  }

  brook_stream* stream(const Parameter& parameter, py::handle value, bool isStream,
                       Held& held) const {
    if (parameter.role != BROOK_VOUT && parameter.role != BROOK_ITERATOR) {
      if (isStream) {
        const py::object handles = value.attr(handlesName_);
        held.object = py::reinterpret_borrow<py::object>(
            PyDict_GetItem(handles.ptr(), parameter.element.ptr()));
        if (held.object) return held.object.cast<Handle&>();
      } else if (isInstance(value, arrayType_) && parameter.dtype.equal(value.attr(dtypeName_))) {
        held.memory.acquire(value, PyBUF_STRIDED_RO);
        if (parameter.takes(*held.memory)) {
          held.wrapped = wrap(*held.memory, parameter.type, static_cast<int>(parameter.tail.size()),
                              parameter.isWritten());
        }
        if (held.wrapped) return held.wrapped.get();
      }
    }
    const py::tuple adapted = parameter.adapter.attr("adapt")(value);
    held.object = adapted[0];
    if (!adapted[1].is_none()) held.copyBack = adapted[1];
    return held.object.cast<Handle&>();
  }

  /// Without the interpreter's lock. Arrays hold their results once this returns.
  bool launch(Frame& frame, const brook_range* range) const noexcept {
    bool isSound = brook_call(kernel_, frame.arguments.data(), range);
    if (prints_) std::fflush(stdout);
    for (size_t index = 0; index < parameters_.size(); ++index) {
      Held& held = frame.held[index];
      if (parameters_[index].isWritten() && (frame.isArray[index] || held.copyBack))
        isSound &= brook_stream_finish(frame.arguments[index].stream);
      held.wrapped.reset();
    }
    return isSound;
  }

  py::object results(const Frame& frame) const {
    std::vector<py::object> results;
    for (size_t index = 0; index < parameters_.size(); ++index) {
      const Parameter& parameter = parameters_[index];
      const py::handle value = frame.values[index];
      const py::object& object = frame.held[index].object;
      if (parameter.role == BROOK_VOUT) {
        py::object pushed = parameter.adapter.attr("deliver")(object, value, frame.hasStreams);
        if (value.is_none()) results.push_back(std::move(pushed));
      } else if (parameter.role == BROOK_ACCUMULATOR && value.is_none()) {
        results.emplace_back(object[py::int_(0)]);
      }
    }
    if (results.empty()) return py::none();
    return results.size() == 1 ? results.front() : py::tuple(py::cast(results));
  }

  py::object module_;
  const brook_kernel* kernel_ = nullptr;
  Binder binder_;
  std::vector<Parameter> parameters_;
  py::object streamType_;
  bool prints_;
  py::object arrayType_ = py::module_::import("numpy").attr("ndarray");
  py::object integerType_ = py::module_::import("numpy").attr("integer");
  py::object floatingType_ = py::module_::import("numpy").attr("floating");
  py::object zeros_ = py::module_::import("numpy").attr("zeros");
  py::object dtypeName_ = intern("dtype");
  py::object handlesName_ = intern("_handles");
  py::object wholeName_ = intern("whole");
};

Binder makeBinder(std::string kernel, const py::list& parameters) {
  std::vector<Binder::Parameter> list;
  py::dict places;
  for (const py::handle parameter : parameters) {
    for (const char* spelling : {"name", "keyword"}) places[parameter.attr(spelling)] = list.size();
    list.push_back({py::str(parameter.attr("name")), parameter.attr("is_optional").cast<bool>()});
  }
  return {std::move(kernel), std::move(list), std::move(places)};
}

}  // namespace

void bindCalls(py::module_& module) {
  py::class_<Binder>(module, "Binder")
      .def(py::init(&makeBinder))
      .def("bind", [](const Binder& self, const py::tuple& arguments, const py::dict& keywords) {
        std::vector<py::handle> values(self.size());
        self.bind(arguments, keywords, values);
        return values;
      });

  py::class_<Caller>(module, "Caller")
      .def(py::init<py::object, size_t, Binder, py::list, py::object, bool>())
      .def("__call__",
           [](const Caller& self, const py::args& arguments, const py::kwargs& keywords) {
             return self.call(arguments, keywords, nullptr);
           })
      .def("_call_over",
           [](const Caller& self, const std::vector<std::pair<uint32_t, uint32_t>>& axes,
              const py::tuple& arguments, const py::dict& keywords) {
             brook_range range = {static_cast<unsigned>(axes.size()), {}, {}};
             for (size_t axis = 0; axis < std::min<size_t>(axes.size(), BROOK_MAX_RANK); ++axis)
               std::tie(range.offset[axis], range.size[axis]) = axes[axis];
             return self.call(arguments, keywords, &range);
           });
}

}  // namespace brook::python
