// streamGatherOp and streamScatterOp.
//
// The host follows the indices, and the device applies the reduce function: a stream of pairs, of
// shape <n, 2>, seeds each accumulator with its left element, and the body folds in the right one.
#include <algorithm>
#include <cmath>

#include "api/handle.h"
#include "base/element_type.h"
#include "base/fail.h"
#include "base/host_vector.h"
#include "brook/compat/operators.h"
#include "compat/host_copy.h"

namespace brook::detail {
namespace {

bool isIndexType(const abi::ElementType& type) {
  using enum abi::Scalar;
  if (type.fieldCount != 1) return false;
  const abi::Scalar scalar = type.fields[0].scalar;
  return scalar == Float || scalar == Int || scalar == UInt;
}

template <class Number>
double load(const std::byte* components, unsigned axis) {
  Number number;
  std::memcpy(&number, components + axis * sizeof number, sizeof number);
  return number;
}

/// Rounds and clamps as a gather does. A NaN gives 0.
uint64_t coordinate(abi::Scalar scalar, const std::byte* index, unsigned axis, uint32_t extent) {
  const double value = scalar == abi::Scalar::Float ? load<float>(index, axis)
                       : scalar == abi::Scalar::Int ? load<int32_t>(index, axis)
                                                    : load<uint32_t>(index, axis);
  return static_cast<uint64_t>(std::fmin(std::fmax(std::floor(value + 0.5), 0), extent - 1));
}

/// Checks the operands, and returns the row-major position in `source` that each index names.
HostVector<uint64_t> resolveIndices(const char* operation, const stream& destination,
                                    const stream& indices, const stream& source,
                                    ReduceFunction* function) {
  const Window& to = requireHandle(destination, operation);
  const Window& by = requireHandle(indices, operation);
  const Window& from = requireHandle(source, operation);
  const abi::ElementType& indexType = *by.type;
  if (!function) fail(operation, ": the reduce function is null");
  if (!matches(*to.type, *from.type)) {
    fail(operation, ": the destination holds ", describe(*to.type), ", but the source holds ",
         describe(*from.type));
  }
  if (!isIndexType(indexType)) {
    fail(operation, ": the indices must be float, int or uint, or vectors of them, not ",
         describe(indexType));
  }
  if (to.extents() != by.extents()) {
    fail(operation, ": the indices have shape ", by.describeShape(),
         ", but the destination has shape ", to.describeShape());
  }
  if (to.count != 0 && from.count == 0)
    fail(operation, ": the source has no elements to read: its shape is ", from.describeShape());

  const HostCopy values(indices);
  const abi::Field& field = indexType.fields[0];
  const abi::View dense = denseView(from.extents());
  HostVector<uint64_t> positions(to.count);
  for (uint64_t k = 0; k < positions.size(); ++k) {
    for (unsigned axis = 0; axis < field.width; ++axis) {
      positions[k] +=
          coordinate(field.scalar, values.at(k), axis, dense.extent[axis]) * pitchOf(dense, axis);
    }
  }
  return positions;
}

/// Applications of a reduce function that do not depend on each other, run as one call.
class Folds {
public:
  Folds(const abi::ElementType* type, uint64_t count)
      : type_(type), count_(count), pairs_(2 * count, type->size) {}

  void set(uint64_t index, const std::byte* accumulator, const std::byte* value) {
    pairs_.set(2 * index, accumulator);
    pairs_.set(2 * index + 1, value);
  }

  /// Returns the accumulators.
  HostCopy run(ReduceFunction* function) {
    const stream pairs(type_, Shape(count_, 2));
    const stream accumulators(type_, Shape(count_, 1));
    HandleAccess::of(pairs)->storage->holdsPairs = true;
    pairs.read(pairs_.data());
    function(pairs, accumulators);
    return HostCopy(accumulators);
  }

private:
  const abi::ElementType* type_;
  uint64_t count_;
  HostCopy pairs_;
};

/// Round r holds each k that is visit number r to its position, so no round repeats a position.
HostVector<HostVector<uint64_t>> splitIntoRounds(const HostVector<uint64_t>& positions,
                                                 uint64_t sourceCount) {
  HostVector<HostVector<uint64_t>> rounds;
  HostVector<uint64_t> visits(sourceCount);
  for (uint64_t k = 0; k < positions.size(); ++k) {
    const uint64_t round = visits[positions[k]]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(k);
  }
  return rounds;
}

}  // namespace
}  // namespace brook::detail

using namespace brook;
using namespace brook::detail;

void streamGatherOp(const stream& destination, const stream& indices, const stream& source,
                    ReduceFunction* update) {
  const auto positions = guarded(
      [&] { return resolveIndices("streamGatherOp", destination, indices, source, update); });
  if (positions.empty()) return;
  HostCopy table(source);
  HostCopy fetched(positions.size(), source.elementType()->size);
  for (const HostVector<uint64_t>& round : splitIntoRounds(positions, source.elementCount())) {
    Folds folds(source.elementType(), round.size());
    for (uint64_t index = 0; index < round.size(); ++index) {
      const std::byte* element = table.at(positions[round[index]]);
      fetched.set(round[index], element);
      folds.set(index, element, element);
    }
    const HostCopy updated = folds.run(update);
    for (uint64_t index = 0; index < round.size(); ++index)
      table.set(positions[round[index]], updated.at(index));
  }
  source.read(table.data());
  destination.read(fetched.data());
}

void streamScatterOp(const stream& destination, const stream& indices, const stream& source,
                     ReduceFunction* fold) {
  const auto positions = guarded(
      [&] { return resolveIndices("streamScatterOp", destination, indices, source, fold); });
  if (positions.empty()) return;
  const HostCopy table(source);
  const HostCopy accumulators(destination);
  Folds folds(destination.elementType(), positions.size());
  for (uint64_t k = 0; k < positions.size(); ++k)
    folds.set(k, accumulators.at(k), table.at(positions[k]));
  destination.read(folds.run(fold).data());
}
