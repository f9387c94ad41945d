#include "device/reach.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

namespace brook::detail {
namespace {

using abi::Scalar;
using Operation = abi::Term::Operation;

template <class T>
double numberAt(const std::byte* place) {
  T number;
  std::memcpy(&number, place, sizeof number);
  return static_cast<double>(number);
}

double argumentAt(const std::byte* place, Scalar scalar) {
  switch (scalar) {
  case Scalar::Char: return numberAt<int8_t>(place);
  case Scalar::Short: return numberAt<int16_t>(place);
  case Scalar::UShort: return numberAt<uint16_t>(place);
  case Scalar::Int: return numberAt<int32_t>(place);
  case Scalar::UInt: return numberAt<uint32_t>(place);
  case Scalar::Long: return numberAt<int64_t>(place);
  case Scalar::ULong: return numberAt<uint64_t>(place);
  case Scalar::Float: return numberAt<float>(place);
  case Scalar::Double: return numberAt<double>(place);
  default: return numberAt<uint8_t>(place);
  }
}

double apply(Operation operation, double a, double b) {
  switch (operation) {
  case Operation::Floor: return std::floor(a);
  case Operation::Ceil: return std::ceil(a);
  case Operation::Trunc: return std::trunc(a);
  case Operation::Add: return a + b;
  case Operation::Multiply: return a * b;
  case Operation::Divide: return a / b;
  case Operation::Min: return std::min(a, b);
  default: return std::max(a, b);
  }
}

abi::Offsets evaluate(const abi::Reach& reach, const std::byte* block) {
  std::vector<double> stack;
  for (const auto [operation, scalar, number] : std::span(reach.terms, reach.termCount)) {
    if (operation == Operation::Number) {
      stack.push_back(number);
    } else if (operation == Operation::Argument) {
      stack.push_back(argumentAt(block + static_cast<size_t>(number), scalar));
    } else {
      const double last = stack.back();
      if (operation >= Operation::Add) stack.pop_back();
      stack.back() = apply(operation, stack.back(), last);
    }
    if (!std::isfinite(stack.back())) return {};
  }
  if (stack.empty() || stack[0] < 0 || std::max(std::abs(stack[1]), std::abs(stack[2])) > INT32_MAX)
    return {};
  return {1, reach.scale, static_cast<int32_t>(stack[1]), static_cast<int32_t>(stack[2])};
}

}  // namespace

Footprint footprintOfGather(Dispatch& dispatch, const abi::Parameter& gather) {
  Footprint footprint = {};
  std::fill(footprint.begin() + gather.rank, footprint.end(), abi::Offsets{1, 0, 0, 0});
  if (!gather.footprint || std::ranges::max(dispatch.launch.extent) > abi::kLongestFootprintAxis)
    return footprint;
  const auto* block = static_cast<const std::byte*>(dispatch.seal());
  // The program's own mode may round otherwise, or trap on an argument that is not a number.
  const FloatMode::Scope mode(FloatMode{});
  for (unsigned axis = 0; axis < gather.rank; ++axis)
    footprint[axis] = evaluate(gather.footprint[axis], block);
  return footprint;
}

}  // namespace brook::detail
