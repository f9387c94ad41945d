#include "analysis/value_spans.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>

namespace brcc::analysis {
namespace {

using namespace ir;
using Operation = Bound::Operation;

/// An index that takes more to describe is no stencil's.
constexpr unsigned kDeepestFormula = 64;
constexpr size_t kLongestFormula = 2000;
/// A double holds whole numbers up to this, and their sums, exactly.
constexpr double kGreatestNumber = 0x1p50;

double numberOf(const Value& constant) {
  if (isFloat(constant.scalar())) return constant.asDouble();
  return isSigned(constant.scalar()) ? static_cast<double>(constant.asSigned())
                                     : static_cast<double>(constant.payload);
}

Span wholeBetween(double least, double most) {
  Span span = Span::between(least, most);
  span.isWhole = true;
  return span;
}

std::optional<Span> spanOfTable(const Memory& table) {
  std::optional<Span> span;
  for (const Value* cell : table.data) {
    if (!(std::abs(numberOf(*cell)) <= kGreatestNumber)) return std::nullopt;
    const Span own = Span::constant(numberOf(*cell));
    span = span ? join(*span, own) : own;
  }
  return span;
}

/// Whether only arithmetic comes before it, so that no load sees the turn that it ends.
bool standsFirst(const Instruction* exit, const Block& body) {
  return exit == *llvm::find_if(body.body, [&](const Instruction* each) {
           return each == exit || (!isPure(each->op) && each->op != Op::BreakIf);
         });
}

}  // namespace

void ValueSpans::collectOrders(const Value* condition, bool truth, std::vector<Order>& orders) {
  constexpr size_t kMostOrders = 16;
  if (condition->kind != Value::Kind::Result || orders.size() >= kMostOrders) return;
  const Op op = condition->definer->op;
  const Values& operands = condition->definer->operands;
  if (op == Op::Not) {
    collectOrders(operands[0], !truth, orders);
  } else if (op == (truth ? Op::And : Op::Or)) {
    for (const Value* operand : operands) collectOrders(operand, truth, orders);
  } else if (op == Op::Lt || op == Op::Le) {
    orders.push_back({operands[!truth], operands[truth], (op == Op::Lt) == truth});
  } else if (op == (truth ? Op::Eq : Op::Ne)) {
    orders.push_back({operands[0], operands[1], false});
    orders.push_back({operands[1], operands[0], false});
  }
}

Positions ValueSpans::where(Positions positions, const Value* condition, bool truth) {
  std::vector<Order> orders;
  collectOrders(condition, truth, orders);
  for (const auto [less, more, isStrict] : orders) {
    const Span gap = all_.subtract(exact(less), exact(more));
    positions.keepWhereNotPositive(all_.add(gap, Span::constant(isStrict && gap.isWhole)));
  }
  return positions;
}

Span ValueSpans::at(const Positions& positions, const Value* value) {
  return isFloat(value->scalar()) ? congruent(value)
                                  : positions.exact(congruent(value), value->scalar());
}

Span ValueSpans::congruent(const Value* value) {
  // The first entry ends the recursion through a loop.
  const auto [entry, isNew] = known_.try_emplace(value, Span::anything(value->scalar()));
  if (!isNew || depth_ == kDeepestFormula) return entry->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Span span = derive(value);
  if (span.low.size() + span.high.size() + span.margin.size() <= kLongestFormula)
    known_[value] = span;
  return known_[value];
}

Span ValueSpans::derive(const Value* value) {
  const Span anything = Span::anything(value->scalar());
  switch (value->kind) {
  case Value::Kind::Constant:
    if (std::isnan(numberOf(*value))) return anything;
    return Span::constant(std::clamp(numberOf(*value), anything.least, anything.most));
  case Value::Kind::Argument: {
    const bool isWide = anything.most > UINT32_MAX;
    const double limit = isWide ? brook::abi::kLongestFootprintAxis : UINT32_MAX;
    const Bound argument =
        Bound::argument(*value, context_.nameOf(*value), std::max(anything.least, -limit),
                        std::min(anything.most, limit));
    Span span = Span::between(argument, argument);
    if (isWide) {
      // A second name for it, without the limits that are to be tested.
      const Bound untested = Bound::argument(*value, "", anything.least, anything.most);
      span.require(Bound(limit) - max(untested, -untested));
    }
    return span;
  }
  case Value::Kind::Parameter: {
    const Values& parameters = value->definer->blocks[0].parameters;
    return deriveParameter(*value->definer, llvm::find(parameters, value) - parameters.begin())
        .value_or(anything);
  }
  case Value::Kind::Result: break;
  }
  const Span span = deriveResult(*value->definer, value).value_or(anything);
  // Beyond this the bounds themselves would be rounded.
  const bool isBlurred = std::abs(span.low.constant()) > kGreatestNumber &&
                         std::abs(span.high.constant()) > kGreatestNumber;
  return isBlurred ? anything : span;
}

std::optional<Span> ValueSpans::deriveResult(const Instruction& instruction, const Value* result) {
  const Values& in = instruction.operands;
  const Scalar type = result->scalar();
  switch (instruction.op) {
  case Op::Position: return all_.position(instruction.axis());
  case Op::Load: return spanOfTable(*instruction.memory);
  case Op::Select: return choose(in[0], in[1], in[2]);
  case Op::If: {
    const size_t index = llvm::find(instruction.results, result) - instruction.results.begin();
    return choose(in[0], instruction.blocks[0].yields[index], instruction.blocks[1].yields[index]);
  }
  case Op::Min: return all_.lesser(exact(in[0]), exact(in[1]));
  case Op::Max: return all_.greater(exact(in[0]), exact(in[1]));
  case Op::Coordinate: {
    const Span index = all_.greater(exact(in[0]), Span::constant(0));
    const Span raised = all_.add(index, Span::constant(index.isWhole ? 0 : 0.5));
    return all_.fit(all_.round(raised, Operation::Floor), type);
  }
  case Op::Convert:
  case Op::ConvertInRange:
    if (type == Scalar::Bool) return std::nullopt;
    if (isFloat(type)) return all_.exact(exact(in[0]), type);
    if (isFloat(in[0]->scalar()))
      return all_.exact(all_.round(exact(in[0]), Operation::Trunc), type);
    return bitsOf(type) <= bitsOf(in[0]->scalar()) ? congruent(in[0]) : exact(in[0]);
  default: break;
  }
  const auto mayBeInfinite = [&](const Value* operand) {
    return std::max(-exact(operand).least, exact(operand).most) > kGreatestNumber;
  };
  if (type == Scalar::Bool || !isPure(instruction.op) ||
      (isFloat(type) && llvm::any_of(in, mayBeInfinite))) {
    return std::nullopt;
  }
  const std::optional<Span> span = deriveArithmetic(instruction);
  return span && isFloat(type) ? all_.fit(*span, type) : span;
}

std::optional<Span> ValueSpans::deriveArithmetic(const Instruction& instruction) {
  const Values& in = instruction.operands;
  const Scalar type = instruction.results[0]->scalar();
  // Sums and products of congruent numbers are congruent. An unsigned constant is best taken as the
  // negative number that it often stands for.
  const auto term = [&](size_t i) {
    return in[i]->isConstant() && !isFloat(type)
               ? Span::constant(
                     static_cast<double>(llvm::SignExtend64(in[i]->payload, bitsOf(type))))
               : congruent(in[i]);
  };
  switch (instruction.op) {
  case Op::Add: return all_.add(term(0), term(1));
  case Op::Sub: return all_.subtract(term(0), term(1));
  case Op::Neg: return all_.negate(term(0));
  case Op::Mul: return all_.multiply(term(0), term(1));
  case Op::MulAdd:
  case Op::Fma: return all_.add(all_.exact(all_.multiply(term(0), term(1)), type), term(2));
  case Op::Abs: {
    const Span number = all_.exact(term(0), type);
    return all_.greater(number, all_.negate(number));
  }
  case Op::Floor: return all_.round(term(0), Operation::Floor);
  case Op::Ceil: return all_.round(term(0), Operation::Ceil);
  case Op::Trunc: return all_.round(term(0), Operation::Trunc);
  default: break;
  }
  if (in.size() != 2 || !in[1]->isConstant()) return std::nullopt;
  return deriveWithConstant(instruction, term(1).least);
}

std::optional<Span> ValueSpans::deriveWithConstant(const Instruction& instruction,
                                                   double constant) {
  const Value* operand = instruction.operands[0];
  const Scalar type = operand->scalar();
  if (std::abs(constant) > INT32_MAX) return std::nullopt;
  const auto bits = static_cast<int64_t>(constant);
  const double power = std::ldexp(1, static_cast<int>(bits & (bitsOf(type) - 1)));
  const auto lowBits = static_cast<double>(llvm::NextPowerOf2(bits < 0 ? ~bits : bits) - 1);
  switch (instruction.op) {
  case Op::Shl: return all_.multiply(congruent(operand), Span::constant(power));
  case Op::Shr: return all_.round(all_.divide(exact(operand), power), Operation::Floor);
  case Op::And:
    return bits < 0 ? all_.add(congruent(operand), wholeBetween(-lowBits, 0))
                    : wholeBetween(0, constant);
  default: break;
  }
  if (constant <= 0) return std::nullopt;
  switch (instruction.op) {
  case Op::Div:
    if (!isFloat(type)) return all_.round(all_.divide(exact(operand), constant), Operation::Trunc);
    // A driver may round other quotients loosely.
    if (int exponent = 0; std::frexp(constant, &exponent) != 0.5) return std::nullopt;
    return all_.divide(exact(operand), constant);
  case Op::Rem: return wholeBetween(exact(operand).least < 0 ? 1 - constant : 0, constant - 1);
  case Op::Or: return all_.add(congruent(operand), wholeBetween(0, lowBits));
  case Op::Xor: return all_.add(congruent(operand), wholeBetween(-lowBits, lowBits));
  default: return std::nullopt;
  }
}

// In `x < 0 ? 0 : x`, the 0 is near the position because the condition says where that is.
Span ValueSpans::choose(const Value* condition, const Value* whenTrue, const Value* whenFalse) {
  const Positions ifTrue = where(all_, condition, true);
  const Positions ifFalse = where(all_, condition, false);
  const Span first = at(ifTrue, whenTrue);
  const Span second = at(ifFalse, whenFalse);
  const Span& model = modelFor(first, second);
  return join(ifTrue.aligned(first, model), ifFalse.aligned(second, model));
}

std::optional<ValueSpans::Counter> ValueSpans::counterOf(const Instruction& loop, size_t index) {
  const Value* parameter = loop.blocks[0].parameters[index];
  Counter counter{exact(loop.operands[index]), {}, false, loop.blocks[0].yields[index], nullptr};
  const Value* sum = counter.next;
  if (const Instruction* cap = sum->resultOf(Op::Min); cap && cap->operands[1]->isConstant()) {
    sum = cap->operands[0];
    counter.ceiling = cap->operands[1];
  }
  const Instruction* step = sum->resultOf(Op::Add) ? sum->definer : sum->resultOf(Op::Sub);
  if (!step) return std::nullopt;
  const bool isFirst = step->operands[0] == parameter;
  if (!isFirst && (step->op == Op::Sub || step->operands[1] != parameter)) return std::nullopt;

  counter.step = exact(step->operands[isFirst ? 1 : 0]);
  const bool isNegative = counter.step.most < 0;
  if (isNegative) counter.step = all_.negate(counter.step);
  counter.countsDown = isNegative != (step->op == Op::Sub);
  if (counter.step.scale != 0 || (counter.countsDown && counter.ceiling)) return std::nullopt;
  counter.step.require(counter.step.low);
  if (counter.countsDown) counter.first = all_.negate(counter.first);
  return counter;
}

/// The span of a counter that an exit compares with a limit, mirrored as its members are.
std::optional<Span> ValueSpans::spanUpToLimit(const Instruction& loop, size_t index,
                                              const Counter& counter) {
  const Block& body = loop.blocks[0];
  for (const Instruction* exit : body.body) {
    std::vector<Order> orders;
    if (exit->op == Op::BreakIf) collectOrders(exit->operands[0], false, orders);
    for (auto [tested, limit, isStrict] : orders) {
      if (counter.countsDown) std::swap(tested, limit);
      if (tested != body.parameters[index] && tested != counter.next) continue;
      Span last = counter.countsDown ? all_.negate(exact(limit)) : exact(limit);
      if (isStrict && last.isWhole && counter.first.isWhole && counter.step.isWhole)
        last = all_.add(last, Span::constant(-1));
      const bool isTestedFirst = tested != counter.next && standsFirst(exit, body);
      if (tested != counter.next && !isTestedFirst) last = all_.add(last, counter.step);

      const Span& model = counter.first.scale != 0 ? counter.first : last;
      last = all_.aligned(last, model);
      Span span = join(all_.aligned(counter.first, model), last);
      span.low = all_.aligned(counter.first, model).low;
      span.least = counter.first.least;
      if (isTestedFirst) std::tie(span.high, span.most) = std::tie(last.high, last.most);
      span.isWhole = counter.first.isWhole && counter.step.isWhole;
      // The step after the last must neither wrap nor stall.
      Span beyond = all_.add(join(span, all_.aligned(counter.first, model)), counter.step);
      if (counter.ceiling)
        span.require(Bound(numberOf(*counter.ceiling)) - all_.aligned(beyond, {}).high);
      if (counter.countsDown) beyond = all_.negate(beyond);
      const std::optional<Span> fitted = all_.fit(beyond, tested->scalar());
      if (!fitted) continue;
      span.require(fitted->margin);
      return span;
    }
  }
  return std::nullopt;
}

std::optional<Span> ValueSpans::deriveParameter(const Instruction& loop, size_t index) {
  const Scalar type = loop.operands[index]->scalar();
  const std::optional<Counter> counter = counterOf(loop, index);
  if (!counter) return std::nullopt;
  std::optional<Span> span = spanUpToLimit(loop, index, *counter);

  // Otherwise another counter may say how many turns there are.
  for (size_t other = 0; other < loop.operands.size() && !span && !counter->ceiling; ++other) {
    const std::optional<Counter> clock = counterOf(loop, other);
    if (!clock || !clock->step.isConstant() || !clock->step.isWhole || clock->step.least < 1)
      continue;
    const std::optional<Span> clocked = spanUpToLimit(loop, other, *clock);
    if (!clocked) continue;
    const Bound room = clocked->high - clocked->low.rounded(Operation::Floor);
    Span turns =
        Span::between(0, max(room.dividedBy(clock->step.least).rounded(Operation::Floor), 0));
    turns.isWhole = true;
    turns.require(clocked->margin);
    const Scalar wide = isFloat(type) ? type : Scalar::I64;
    const std::optional<Span> first = all_.fit(counter->first, wide);
    const std::optional<Span> step = all_.fit(counter->step, wide);
    if (first && step) span = all_.add(*first, all_.multiply(turns, *step));
  }
  if (!span) return std::nullopt;
  if (counter->countsDown) span = all_.negate(*span);
  return isFloat(type) ? all_.exact(*span, type) : *span;
}

}  // namespace brcc::analysis
