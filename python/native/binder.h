// Matches a call's arguments to a kernel's parameters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime.h"

namespace brook::python {

class Binder {
public:
  struct Parameter {
    std::string name;
    /// Whether it may be left out, so that its result is returned.
    bool isOptional;
  };

  /// `places` has the index of the parameter for each keyword.
  Binder(std::string kernel, std::vector<Parameter> parameters, py::dict places)
      : kernel_(std::move(kernel)),
        parameters_(std::move(parameters)),
        places_(std::move(places)) {}

  size_t size() const { return parameters_.size(); }

  /// Fills `values`, which starts as nulls, with borrowed references. What is left out is None.
  /// Arguments by position skip the optional parameters, but for as many as they have to spare.
  void bind(py::handle arguments, py::handle keywords, std::span<py::handle> values) const;

private:
  [[noreturn]] void refuse(const std::string& reason) const;

  std::string kernel_;
  std::vector<Parameter> parameters_;
  py::dict places_;
};

}  // namespace brook::python
