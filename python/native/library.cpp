// The standard library.
#include <brook/c_library.h>

#include "runtime.h"

namespace brook::python {
namespace {

/// What Python passes for a parameter of the C interface.
template <class T>
using Passed = std::conditional_t<std::is_convertible_v<T, const brook_stream*>, const Handle&, T>;

template <class... Parameters>
auto forward(bool (*function)(Parameters...)) {
  return [function](Passed<Parameters>... arguments) {
    run(function, static_cast<Parameters>(arguments)...);
  };
}

auto forwardSearch(bool (*function)(const brook_stream*, size_t*)) {
  return [function](const Handle& values) {
    size_t position = 0;
    run(function, values.stream.get(), &position);
    return position;
  };
}

}  // namespace

void bindLibrary(py::module_& module) {
  py::class_<brook_order>(module, "Order").def(py::init<bool, int, int>());

  module.def("sort", forward(brook_sort));
  module.def("sort_pairs", forward(brook_sort_pairs));
  module.def("argsort", forward(brook_argsort));
  module.def("sort_rows", forward(brook_sort_rows));
  module.def("scan", forward(brook_scan));
  module.def("exclusive_scan", forward(brook_exclusive_scan));
  module.def("compact", forward(brook_compact));
  module.def("histogram", forward(brook_histogram));
  module.def("unique", forward(brook_unique));
  module.def("reduce_by_key", forward(brook_reduce_by_key));
  module.def("lower_bound", forward(brook_lower_bound));
  module.def("upper_bound", forward(brook_upper_bound));
  module.def("argmin", forwardSearch(brook_argmin));
  module.def("argmax", forwardSearch(brook_argmax));
  module.def("cluster_sets", forward(brook_cluster_sets));
  module.def("kmeans_plus_plus", forward(brook_kmeans_plus_plus));
  module.def("fill", [](const Handle& target, const std::string& value) {
    run(brook_fill, target.stream.get(), value.data());
  });
  module.def("min_max", [](const Handle& values, py::handle range) {
    run(brook_min_max, values.stream.get(), Buffer(range, PyBUF_CONTIG)->buf);
  });
  module.def("kmeans", [](const Handle& points, const Handle& centers, const Handle& labels,
                          int iterations) {
    run(brook_kmeans, points.stream.get(), centers.stream.get(), labels.stream.get(), &iterations);
    return iterations;
  });
}

}  // namespace brook::python
