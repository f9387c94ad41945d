#include "passes/gpu/interior.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "ir/launch.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// A constant up to this is a border's width, and a greater one is the size of a stream.
constexpr int64_t kWidestBorder = 64;
/// A longer axis has no interior, so that a shifted position fits every type of 32 bits.
constexpr uint32_t kLongestAxis = 1U << 30U;
constexpr unsigned kDeepest = 24;

bool isWord(const Value* value) {
  return isInteger(value->scalar()) && bitsOf(value->scalar()) >= 32;
}

bool isNearZero(const Value* value) {
  return value->isConstant() && value->asSigned() >= -kWidestBorder &&
         value->asSigned() <= kWidestBorder &&
         (isSigned(value->scalar()) || value->asSigned() >= 0);
}

}  // namespace

Interior::Interior(const Function& instance, const analysis::OwnElements& own) {
  walk(instance.body, [&](const Instruction& each) {
    if (isPure(each.op) && !each.operands.empty() &&
        llvm::all_of(each.operands, [&](const Value* operand) { return isOfLaunch(operand); })) {
      ofLaunch_[each.results[0]] = nullptr;
    }
    if (each.op != Op::Load || !each.memory->isReadOnly || own.contains(&each)) return;
    const Limits before = limits_;
    if (const std::optional<Tap> tap = tapOf(each, *instance.context)) {
      taps_[&each] = *tap;
    } else {
      limits_ = before;
    }
  });
}

std::optional<Interior::Tap> Interior::tapOf(const Instruction& load, Context& context) {
  const auto coordinates = analysis::coordinatesOf(load, context);
  const auto x = coordinates && coordinates->at[0] ? shiftOf(coordinates->at[0]) : std::nullopt;
  if (!x || x->axis != 0) return std::nullopt;
  for (const Value* other : llvm::drop_begin(coordinates->at)) {
    if (!other || isOfLaunch(other)) continue;
    if (const auto shifted = shiftOf(other); !shifted || shifted->axis == 0) return std::nullopt;
  }
  return Tap{*coordinates, x->by};
}

std::optional<Interior::Shifted> Interior::shiftOf(const Value* value, unsigned depth) {
  if (value->kind != Value::Kind::Result || !isWord(value) || depth > kDeepest) return std::nullopt;
  const std::optional<Shifted> shifted = shiftOfArithmetic(*value->definer, depth + 1);
  if (!shifted || std::abs(shifted->by) > kWidestBorder) return std::nullopt;
  // Nothing wraps around, and every conversion keeps the number.
  int64_t& least = limits_.least[shifted->axis];
  least = std::max(least, -shifted->by);
  return shifted;
}

std::optional<Interior::Shifted> Interior::shiftOfArithmetic(const Instruction& instruction,
                                                             unsigned depth) {
  const Op op = instruction.op;
  const Values& operands = instruction.operands;
  switch (op) {
  case Op::Position:
    if (instruction.axis() >= limits_.least.size()) return std::nullopt;
    return Shifted{instruction.axis(), 0};
  case Op::Convert:
  case Op::Resize: return shiftOf(operands[0], depth);
  case Op::Select: {
    const std::optional<bool> isFirst = decide(operands[0], depth);
    return isFirst ? shiftOf(operands[*isFirst ? 1 : 2], depth) : std::nullopt;
  }
  case Op::Add:
  case Op::Sub:
  case Op::Min:
  case Op::Max:
  case Op::Rem: break;
  default: return std::nullopt;
  }

  const bool isSwapped = classOf(op) == OpClass::Commutative && isOfLaunch(operands[0]);
  const Value* other = operands[isSwapped ? 0 : 1];
  const auto shifted =
      isOfLaunch(other) ? shiftOf(operands[isSwapped ? 1 : 0], depth) : std::nullopt;
  if (!shifted) return std::nullopt;
  if (op == Op::Add || op == Op::Sub) {
    const int64_t step = llvm::SignExtend64(other->payload, bitsOf(other->scalar()));
    if (!other->isConstant() || !llvm::isInt<32>(step)) return std::nullopt;
    return Shifted{shifted->axis, shifted->by + (op == Op::Add ? step : -step)};
  }
  const bool isKept = op == Op::Max
                          ? assumeAtLeast(*shifted, other)
                          : assumeAtMost({shifted->axis, shifted->by + (op == Op::Rem)}, other);
  return isKept ? shifted : std::nullopt;
}

/// The interior lies above a bound that is near zero, and below any other.
std::optional<bool> Interior::decide(const Value* condition, unsigned depth) {
  const Instruction* test = condition->kind == Value::Kind::Result ? condition->definer : nullptr;
  if (!test || !isComparison(test->op)) return std::nullopt;
  const bool isBoundFirst = isOfLaunch(test->operands[0]);
  const Value* bound = test->operands[isBoundFirst ? 0 : 1];
  const auto shifted =
      isOfLaunch(bound) ? shiftOf(test->operands[isBoundFirst ? 1 : 0], depth) : std::nullopt;
  if (!shifted) return std::nullopt;
  const bool isAbove = assumeAtLeast({shifted->axis, shifted->by - 1}, bound);
  if (!isAbove) assumeAtMost({shifted->axis, shifted->by + 1}, bound);
  if (test->op == Op::Eq || test->op == Op::Ne) return test->op == Op::Ne;
  return isAbove == isBoundFirst;
}

bool Interior::assumeAtLeast(Shifted value, const Value* bound) {
  if (!isNearZero(bound)) return false;
  int64_t& least = limits_.least[value.axis];
  least = std::max(least, bound->asSigned() - value.by);
  return true;
}

bool Interior::assumeAtMost(Shifted value, const Value* bound) {
  if (isNearZero(bound)) return false;
  const bool isNegative = isSigned(bound->scalar()) && bound->asSigned() < 0;
  if (bound->isConstant() && !isNegative && bound->payload > kLongestAxis + kWidestBorder)
    return true;
  int64_t& offset = limits_.offsets.insert({{value.axis, bound}, value.by}).first->second;
  offset = std::max(offset, value.by);
  return true;
}

const Value* Interior::recompute(Builder& b, const Value* ofLaunch) {
  if (!ofLaunch->definer) return ofLaunch;
  if (const Value* known = ofLaunch_.lookup(ofLaunch)) return known;
  const Instruction& old = *ofLaunch->definer;
  Values operands;
  for (const Value* operand : old.operands) operands.push_back(recompute(b, operand));
  return ofLaunch_[ofLaunch] = b.pure(old.op, ofLaunch->scalar(), operands, old.attribute);
}

const Value* Interior::holds(Builder& b, const Position& first, unsigned width) {
  LaunchValues launch(b.context());
  const Value* sizes = b.constant(Scalar::U32, 0);
  const Value* all = b.boolean(true);
  for (const auto [axis, least] : llvm::enumerate(limits_.least)) {
    sizes = b.bitOr(sizes, launch.size(axis));
    all = b.bitAnd(all, b.le(least, first[axis]));
  }
  for (const auto& [limit, offset] : limits_.offsets) {
    const auto [axis, bound] = limit;
    const Value* last = b.add(first[axis], offset + (axis == 0 ? width - 1 : 0));
    all = b.bitAnd(all, b.le(b.convert(last, bound->scalar()), recompute(b, bound)));
  }
  return b.bitAnd(all, b.lt(sizes, kLongestAxis));
}

const Value* Interior::startOfRow(Builder& b, const Tap& tap, const Position& position) {
  const Value* start = b.constant(Scalar::U32, 0);
  for (unsigned axis = brook::abi::kMaxRank; --axis > 0;) {
    const Value* old = tap.coordinates.at[axis];
    if (!old) continue;
    const std::optional<Shifted> shifted = isOfLaunch(old) ? std::nullopt : shiftOf(old);
    const Value* at = shifted ? b.add(position[shifted->axis], shifted->by) : recompute(b, old);
    start = b.add(start, b.mul(at, b.convert(tap.coordinates.pitch[axis], Scalar::U32)));
  }
  return start;
}

}  // namespace brcc::passes
