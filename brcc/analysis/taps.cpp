#include "analysis/taps.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::analysis {
namespace {

using namespace ir;

/// Expressions may share their operands, so the searches go only so deep.
constexpr unsigned kDeepestUniform = 5;
constexpr size_t kMostSteps = 16;

bool isArithmetic(const Value* value) {
  return value->kind == Value::Kind::Result && isPure(value->definer->op) &&
         !value->definer->operands.empty();
}

bool isOfLaunch(const Value* value, unsigned depth = kDeepestUniform) {
  return !value->definer ||
         (depth > 0 && isArithmetic(value) && llvm::all_of(value->definer->operands, [&](auto* v) {
            return isOfLaunch(v, depth - 1);
          }));
}

/// Builds such a value again, where the builder stands.
const Value* rebuild(Builder& b, const Value* value) {
  if (!value->definer) return value;
  Values operands;
  for (const Value* operand : value->definer->operands) operands.push_back(rebuild(b, operand));
  return b.pure(value->definer->op, value->scalar(), operands, value->definer->attribute);
}

/// A step's operands, with `moving` in place of the one that follows from the position.
Values operandsOf(Builder& b, const Instruction& step, const Value* moving) {
  Values operands;
  for (const Value* operand : step.operands)
    operands.push_back(isOfLaunch(operand) ? rebuild(b, operand) : moving);
  return operands;
}

}  // namespace

std::optional<AxisFunction> AxisFunction::match(const Value* coordinate, unsigned axis) {
  AxisFunction function;
  while (coordinate && isArithmetic(coordinate) && function.steps_.size() < kMostSteps) {
    const Values& operands = coordinate->definer->operands;
    const auto moves = [](const Value* operand) { return !isOfLaunch(operand); };
    if (llvm::count_if(operands, moves) != 1) return std::nullopt;
    function.steps_.insert(function.steps_.begin(), coordinate->definer);
    coordinate = *llvm::find_if(operands, moves);
  }
  const Instruction* position = coordinate ? coordinate->resultOf(Op::Position) : nullptr;
  if (!position || position->axis() != axis) return std::nullopt;
  return function;
}

std::optional<Affine> AxisFunction::affine(Builder& b) const {
  AffineAnalysis analysis(b);
  std::optional<Affine> fact = analysis.position();
  for (const Instruction* step : steps_) {
    if (fact) fact = analysis.derive(*step, *fact, operandsOf(b, *step, nullptr));
  }
  return fact && fact->stride == 1 && !fact->holds->isConstant(0) ? fact : std::nullopt;
}

const Value* AxisFunction::evaluate(Builder& b, const Value* position) const {
  for (const Instruction* step : steps_) {
    position = b.pure(step->op, step->results[0]->scalar(), operandsOf(b, *step, position),
                      step->attribute);
  }
  return position;
}

Taps findTaps(const Function& function, const OwnElements& own) {
  Taps taps;
  Builder b(*function.context);
  // The facts are built only to be looked at, in a block that is dropped.
  b.block([&] {
    walk(function.body, [&](const Instruction& load) {
      if (load.op != Op::Load || !load.memory->isReadOnly || own.contains(&load)) return;
      const std::optional<Coordinates> place = coordinatesOf(load, *function.context);
      if (!place) return;
      const auto x = AxisFunction::match(place->at[0], 0);
      const auto y = AxisFunction::match(place->at[1], 1);
      const auto alongX = x && y && y->affine(b) ? x->affine(b) : std::nullopt;
      if (alongX && alongX->offset->isConstant())
        taps.insert({&load, Tap{*place, *x, *y, alongX->offset->asSigned()}});
    });
    return Values();
  });
  return taps;
}

}  // namespace brcc::analysis
