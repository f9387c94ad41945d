// Gathers and scatters, each of which is a stream of the entry point or an array of a caller.
#include <llvm/ADT/STLExtras.h>

#include "lower/body.h"
#include "sema/arguments.h"

namespace brcc::lower {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

Binding BodyLowering::indexed(const sema::Expr& argument) {
  if (sema::isWholeStream(argument)) return frame_->bindings.lookup(argument.variable);
  return {place(argument)};
}

/// `coordinates` come x first. `checked` is the expression to blame in checked mode, or null.
Place BodyLowering::element(const Binding& whole, llvm::ArrayRef<const Value*> coordinates,
                            const sema::Expr* checked) {
  const bool checks = checked && frame_->isChecked;
  if (whole.stream) {
    Place part = state_.element(*whole.stream, coordinates);
    if (checks) ifRunning([&] { reporter_.checkElement(part, coordinates, checked->location); });
    return part;
  }
  Place part = whole.place;
  for (const Value* index : llvm::reverse(coordinates)) {
    const sema::Type& array = *part.type;
    part = state_.subscript(std::move(part), index, *array.element);
    if (checks)
      ifRunning([&] { reporter_.checkSubscript(part, array, index, *checked, checked->location); });
  }
  return part;
}

const Value* BodyLowering::extentOf(const Binding& whole, unsigned axis, unsigned rank) {
  if (axis >= rank) return b.constant(Scalar::U32, 1);
  if (whole.stream) return SlotAccess(b, *whole.stream).extent(axis);
  const sema::Type* array = whole.place.type;
  for (unsigned outer = rank - 1; outer > axis; --outer) array = array->element;
  return b.constant(Scalar::U32, array->count);
}

Values BodyLowering::extent(const sema::Expr& expr) {
  const Binding whole = indexed(*expr.operands[0]);
  const unsigned rank = sema::indexableOf(*expr.operands[0]).rank;
  Values extents;
  for (unsigned axis = 0; axis < expr.type->width; ++axis)
    extents.push_back(b.convert(extentOf(whole, axis, rank), Scalar::I32));
  return extents;
}

Values BodyLowering::sample(const sema::Expr& expr) {
  const Binding whole = indexed(*expr.operands[0]);
  const Values at = value(*expr.operands[1]);
  const auto rank = static_cast<unsigned>(at.size());
  b.setLocation(expr.location);
  Values below;
  Values weights;
  for (const auto [axis, coordinate] : llvm::enumerate(at)) {
    const Value* last = b.convert(b.sub(extentOf(whole, axis, rank), 1), coordinate->scalar());
    // `max` comes first, so that NaN means 0, as it does in an index.
    const Value* inside = b.min(b.max(coordinate, 0), last);
    const Value* floor = b.unary(Op::Floor, inside);
    below.push_back(b.pure(Op::Coordinate, Scalar::U32, floor));
    weights.push_back(b.convert(b.sub(inside, floor), valueScalar(expr.type->scalar)));
  }
  // Bit k of a corner's number says whether it is the upper one along axis k.
  std::vector<Values> corners;
  for (unsigned corner = 0; corner < 1U << rank; ++corner) {
    Values coordinates = below;
    for (auto [axis, each] : llvm::enumerate(coordinates)) each = b.add(each, corner >> axis & 1);
    corners.push_back(state_.read(element(whole, coordinates, nullptr)));
  }
  for (const Value* weight : weights) {
    for (size_t pair = 0; pair < corners.size() / 2; ++pair) {
      Values mixed = corners[2 * pair];
      for (auto [low, high] : llvm::zip(mixed, corners[2 * pair + 1])) {
        // A whole coordinate gives its element, even beside an infinity or NaN.
        low = b.select(b.eq(weight, 0), low, arithmetic_.mulAdd(weight, b.sub(high, low), low));
      }
      corners[pair] = std::move(mixed);
    }
    corners.resize(corners.size() / 2);
  }
  return corners.front();
}

}  // namespace brcc::lower
