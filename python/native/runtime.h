// The C interface as the binding uses it: with owners, exceptions, and no lock on the interpreter.
#pragma once

#include <brook/c.h>
#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <memory>
#include <stdexcept>

namespace brook::python {

namespace py = pybind11;

/// brook.Error.
struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Passes on what a function of the C interface returned, unless that says it failed.
template <class Result>
Result checked(Result result) {
  if (!result) throw Error(brook_last_error());
  return result;
}

/// Runs `body`, which must not throw, while other threads have the interpreter.
auto unlocked(const auto& body) {
  PyThreadState* state = PyEval_SaveThread();
  const auto result = body();
  try {
    PyEval_RestoreThread(state);
  } catch (const abi::__forced_unwind&) {
    // Python is ending this daemon thread, whose destructors would touch objects without the lock.
    for (;;) pause();
  }
  return result;
}

/// Calls a function of the C interface that may take long.
template <class... Parameters>
void run(bool (*function)(Parameters...), auto... arguments) {
  checked(unlocked([&] { return function(arguments...); }));
}

struct Closer {
  void operator()(brook_stream* stream) const { brook_stream_release(stream); }
  void operator()(brook_module* module) const { brook_module_close(module); }
};
using StreamPointer = std::unique_ptr<brook_stream, Closer>;

struct Module {
  std::unique_ptr<brook_module, Closer> pointer;
};

struct Type {
  const brook_type* pointer;
};

/// The memory of an array. Its owner stays alive, and cannot be resized, while this holds it.
class Buffer {
public:
  Buffer() { view_.obj = nullptr; }
  Buffer(py::handle array, int flags) { acquire(array, flags); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  void acquire(py::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) throw py::error_already_set();
  }
  void release() {
    if (view_.obj) PyBuffer_Release(&view_);
  }
  const Py_buffer& operator*() const { return view_; }
  const Py_buffer* operator->() const { return &view_; }

private:
  Py_buffer view_;
};

/// Each element takes up the last `elementAxes` axes. Null if the array's rows are not contiguous
/// and in order, or if it has too many axes.
StreamPointer wrap(const Py_buffer& array, const brook_type* type, int elementAxes, bool writable);

/// A stream, with the array whose memory it is in, if any.
struct Handle {
  Handle() = default;
  explicit Handle(brook_stream* made) : stream(checked(made)) {}

  operator brook_stream*() const { return stream.get(); }

  Buffer memory;
  StreamPointer stream;
};

py::tuple tupleOf(const brook_shape& shape);

void bindStreams(py::module_& module);
void bindForeignArrays(py::module_& module);
void bindCalls(py::module_& module);
void bindLibrary(py::module_& module);

}  // namespace brook::python
