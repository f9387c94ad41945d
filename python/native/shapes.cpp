#include "shapes.h"

#include <algorithm>
#include <string>

namespace brook::python {
namespace {

/// Axis 0 is the last. A lower rank is padded with leading ones.
int64_t extentOf(const brook_shape& shape, unsigned axis) {
  return axis < shape.rank ? shape.extents[shape.rank - 1 - axis] : 1;
}

/// The rank without leading ones.
unsigned leastRank(const brook_shape& shape) {
  unsigned rank = shape.rank;
  while (rank > 0 && extentOf(shape, rank - 1) == 1) --rank;
  return rank;
}

/// That of the first output, or else the largest extents of the inputs and iterators.
brook_shape domainOf(const brook_kernel& kernel, std::span<const brook_argument> arguments) {
  unsigned rank = 0;
  int64_t largest[BROOK_MAX_RANK] = {};
  for (size_t index = 0; index < arguments.size(); ++index) {
    const brook_role role = kernel.parameters[index].role;
    if (role != BROOK_OUTPUT && role != BROOK_INPUT && role != BROOK_ITERATOR) continue;
    const brook_shape shape = brook_stream_shape(arguments[index].stream);
    if (role == BROOK_OUTPUT) return shape;
    rank = std::max(rank, shape.rank);
    for (unsigned axis = 0; axis < BROOK_MAX_RANK; ++axis)
      largest[axis] = std::max(largest[axis], extentOf(shape, axis));
  }
  brook_shape domain = {rank, {}};
  std::reverse_copy(largest, largest + rank, domain.extents);
  return domain;
}

bool resizesEvenly(const brook_shape& input, const brook_shape& domain) {
  for (unsigned axis = 0; axis < BROOK_MAX_RANK; ++axis) {
    const int64_t given = extentOf(input, axis);
    const int64_t wanted = extentOf(domain, axis);
    if (given == wanted || given == 1) continue;
    if (axis >= domain.rank || given == 0 || wanted == 0) return false;
    if (wanted % given != 0 && given % wanted != 0) return false;
  }
  return true;
}

std::string describe(const brook_shape& shape) { return py::repr(tupleOf(shape)); }

}  // namespace

void checkShapes(const brook_kernel& kernel, std::span<const brook_argument> arguments,
                 std::span<const char> isArray) {
  const brook_shape domain = domainOf(kernel, arguments);
  for (size_t index = 0; index < arguments.size(); ++index) {
    const brook_parameter& parameter = kernel.parameters[index];
    const bool isIndexed = parameter.role == BROOK_GATHER || parameter.role == BROOK_SCATTER;
    if (!isIndexed && !(parameter.role == BROOK_INPUT && isArray[index])) continue;
    const brook_shape shape = brook_stream_shape(arguments[index].stream);
    if (isIndexed ? leastRank(shape) <= parameter.rank && parameter.rank <= shape.rank
                  : resizesEvenly(shape, domain)) {
      continue;
    }
    const std::string reason =
        isIndexed ? "but its brackets give it the rank " + std::to_string(parameter.rank)
                  : "which neither divides nor is a multiple of the shape " + describe(domain) +
                        " that the kernel runs over";
    throw py::value_error(std::string("kernel '") + kernel.name + "': '" + parameter.name +
                          "' has the shape " + describe(shape) + ", " + reason);
  }
}

}  // namespace brook::python
