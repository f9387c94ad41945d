#include "analysis/coordinates.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::analysis {
namespace {

using namespace ir;
using brook::abi::kMaxRank;
using brook::abi::View;

bool isArgument(const Value* value) { return value->kind == Value::Kind::Argument; }

Values termsOf(const Value* index) {
  Values terms{index};
  for (size_t i = 0; i < terms.size();) {
    if (const Instruction* sum = terms[i]->resultOf(Op::Add)) {
      terms[i] = sum->operands[0];
      terms.push_back(sum->operands[1]);
    } else {
      ++i;
    }
  }
  return terms;
}

/// The u32 that a factor of an index was widened from, or null.
const Value* asCoordinate(const Value* factor, Context& context) {
  if (factor->isConstant() && factor->payload <= UINT32_MAX)
    return context.constant({Scalar::U32}, factor->payload);
  const Instruction* conversion = factor->resultOf(Op::Convert);
  return conversion && conversion->operands[0]->scalar() == Scalar::U32 ? conversion->operands[0]
                                                                        : nullptr;
}

/// The axis whose pitch that is, in the View that starts with `offset`.
std::optional<unsigned> axisOf(const Value* pitch, const Value* offset) {
  for (unsigned axis = 1; axis < kMaxRank && isArgument(pitch); ++axis) {
    const uint64_t member = offsetof(View, pitch) + (axis - 1) * sizeof(uint64_t);
    if (pitch->payload == offset->payload - offsetof(View, offset) + member) return axis;
  }
  return std::nullopt;
}

/// Whether a coordinate is the position on that axis. If it is resized, `extent` says from what.
bool isPosition(const Value* coordinate, unsigned axis, const Value*& extent) {
  if (!coordinate) return false;
  if (const Instruction* resize = coordinate->resultOf(Op::Resize)) {
    coordinate = resize->operands[0];
    extent = resize->operands[1];
  }
  const Instruction* position = coordinate->resultOf(Op::Position);
  return position && position->axis() == axis;
}

}  // namespace

const Value* withoutClamp(const Value* x, const Value* extent) {
  const Instruction* least = x ? x->resultOf(Op::Min) : nullptr;
  for (size_t i = 0; least && i < 2; ++i) {
    const Instruction* last = least->operands[i]->resultOf(Op::Sub);
    if (last && last->operands[0] == extent && last->operands[1]->isConstant(1)) {
      return least->operands[1 - i];
    }
  }
  return x;
}

const Value* Coordinates::extent(Context& context, unsigned axis) const {
  const uint64_t view = offset->payload - offsetof(View, offset);
  return context.argument(Scalar::U32, view + offsetof(View, extent) + axis * sizeof(uint32_t),
                          "extent");
}

const Value* Coordinates::index(Builder& b) const {
  const Value* sum = offset;
  for (unsigned axis = kMaxRank; axis-- > 0;) {
    if (!at[axis]) continue;
    const Value* wide = b.convert(at[axis], Scalar::U64);
    sum = b.add(sum, axis == 0 ? wide : b.mul(wide, pitch[axis]));
  }
  return sum;
}

std::optional<Coordinates> coordinatesOf(const Instruction& access, Context& context) {
  if (!access.memory || access.memory->kind != Memory::Kind::Buffer || access.memory->whole)
    return std::nullopt;
  const Values terms = termsOf(access.operands[0]);
  Coordinates found;
  // A pitch stands alone where its coordinate is 1, but it follows the offset in the View.
  for (const Value* term : llvm::make_filter_range(terms, isArgument)) {
    if (!found.offset || term->payload < found.offset->payload) found.offset = term;
  }
  if (!found.offset) return std::nullopt;

  for (const Value* term : terms) {
    if (term == found.offset) continue;
    const Value* pitch = isArgument(term) ? term : nullptr;
    const Value* factor = pitch ? context.constant({Scalar::U64}, 1) : term;
    if (const Instruction* product = term->resultOf(Op::Mul)) {
      const bool isPitchFirst = isArgument(product->operands[0]);
      pitch = product->operands[isPitchFirst ? 0 : 1];
      factor = product->operands[isPitchFirst ? 1 : 0];
    }
    const std::optional<unsigned> axis = pitch ? axisOf(pitch, found.offset) : 0;
    const Value* coordinate = asCoordinate(factor, context);
    if (!axis || !coordinate || found.at[*axis]) return std::nullopt;
    found.at[*axis] = coordinate;
    found.pitch[*axis] = pitch;
  }
  return found;
}

OwnElements findOwnElements(const Function& function) {
  OwnElements elements;
  walk(function.body, [&](const Instruction& access) {
    if (access.op != Op::Load && access.op != Op::Store) return;
    const std::optional<Coordinates> found = coordinatesOf(access, *function.context);
    if (!found) return;
    OwnElement own{*found};
    const Value* depth = nullptr;
    // Loads clamp x for the sake of the lanes past the end of a row, which changes no instance's x.
    if (isPosition(withoutClamp(own.at[0], own.extent(*function.context, 0)), 0, own.width) &&
        isPosition(own.at[1], 1, own.height) && isPosition(own.at[2], 2, depth) &&
        isPosition(own.at[3], 3, depth) && !own.width == !own.height) {
      elements[&access] = own;
    }
  });
  return elements;
}

}  // namespace brcc::analysis
