#include "passes/common/integer_twins.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <bit>
#include <cmath>

#include "ir/launch.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Every whole number up to this is a float.
constexpr double kExactFloats = 1 << 24;
/// No position reaches this.
constexpr double kGreatestTerm = 0x1p33;
/// An i64 holds this with room for a sum.
constexpr double kGreatestInteger = 0x1p61;
/// Such an integer leaves room for a sum of many.
constexpr double kGreatestLong = 0x1p56;
/// A row times a width fits in an i64, so only a longer product is tested.
constexpr double kSafeFactors = 2;
/// Bounds the recursion. A float that lies deeper is taken at its value.
constexpr unsigned kDeepest = 1000;

const Instruction* arithmeticOf(const Value* value) {
  const bool isSuch = value->kind == Value::Kind::Result && analysis::keepsWhole(*value->definer);
  return isSuch ? value->definer : nullptr;
}

/// The `x` of `x + copysign(c, x)`, where c is below a half. That is how lowering spells round.
const Value* beforeNudge(const Value* sum) {
  const auto operandOf = [](const Value* value, Op op, size_t i) {
    return value && value->resultOf(op) ? value->definer->operands[i] : nullptr;
  };
  const Value* bits = operandOf(operandOf(sum, Op::Add, 1), Op::Bitcast, 0);
  const Value* size = operandOf(bits, Op::Or, 1);
  const Value* sign = operandOf(bits, Op::Or, 0);
  const Value* x = operandOf(operandOf(sign, Op::And, 0), Op::Bitcast, 0);
  const bool isNudge = x && x == operandOf(sum, Op::Add, 0) &&
                       operandOf(sign, Op::And, 1)->isConstant(1U << 31) && size->isConstant() &&
                       size->payload < std::bit_cast<uint32_t>(0.5F);
  return isNudge ? x : nullptr;
}

/// A loop's parameter that goes up or down by a constant.
bool isCounter(const Value* value) {
  if (value->kind != Value::Kind::Parameter || value->definer->op != Op::Loop) return false;
  const Block& body = value->definer->blocks[0];
  const Value* next = body.yields[llvm::find(body.parameters, value) - body.parameters.begin()];
  const Instruction* step = next->resultOf(Op::Add) ? next->definer : next->resultOf(Op::Sub);
  return step && step->operands[0] == value && step->operands[1]->isConstant() &&
         std::trunc(step->operands[1]->asDouble()) == step->operands[1]->asDouble();
}

/// Roughly how many factors as large as a position a float is a product of.
double largeFactorsOf(const Value* value, unsigned depth = 6) {
  if (value->isConstant()) return std::log2(std::abs(value->asDouble()) + 1) / 32;
  const Instruction* arithmetic = arithmeticOf(value);
  // A branch or a loop may have multiplied any number of them.
  const bool isOpaque = value->definer && !value->definer->blocks.empty() && !isCounter(value);
  const Instruction* conversion = value->resultOf(Op::Convert);
  const bool isLong = conversion && bitsOf(conversion->operands[0]->scalar()) == 64;
  if (!arithmetic) return isOpaque || isLong ? kSafeFactors : 1;
  if (depth == 0) return kSafeFactors;
  const bool multiplies = llvm::is_contained({Op::Mul, Op::MulAdd, Op::Fma}, arithmetic->op);
  double factors = 0;
  for (const auto [i, operand] : llvm::enumerate(arithmetic->operands)) {
    const double own = isFloat(operand->scalar()) ? largeFactorsOf(operand, depth - 1) : 0;
    factors = multiplies && i == 1 ? factors + own : std::max(factors, own);
  }
  return factors;
}

}  // namespace

const Value* TwinRewriter::toInteger(const Value* number) {
  return b.pure(Op::ConvertInRange, Scalar::I64,
                b.min(b.max(number, -kGreatestInteger), kGreatestInteger));
}

Twin TwinRewriter::twinOfValue(const Value* number) {
  const Value* isWhole = b.bitAnd(b.eq(b.unary(Op::Trunc, number), number),
                                  b.le(b.unary(Op::Abs, number), kGreatestTerm));
  return {integer(0), toInteger(number), isWhole};
}

Twin TwinRewriter::twinOf(const Value* old) {
  if (twins_.count(old)) return twins_.lookup(old);
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  Twin twin{integer(0), integer(0), b.boolean(false)};
  const Instruction* conversion = old->resultOf(Op::Convert);
  if (conversion && isInteger(conversion->operands[0]->scalar())) {
    const Value* number = map(conversion->operands[0]);
    (flow_.isDerived(old) ? twin.base : twin.offset) = b.convert(number, Scalar::I64);
    twin.isWhole = bitsOf(number->scalar()) < 64 ? b.boolean(true)
                                                 : b.le(b.unary(Op::Abs, map(old)), kGreatestLong);
  } else if (const Instruction* arithmetic = arithmeticOf(old); arithmetic && depth_ < kDeepest) {
    twin = twinOfArithmetic(*arithmetic);
  }
  // What has nothing to do with the position may be whole though its parts are not.
  if (twin.isWhole->isConstant(0) && !flow_.isDerived(old)) twin = twinOfValue(map(old));
  twins_.insert(old, twin);
  return twin;
}

Twin TwinRewriter::twinOfArithmetic(const Instruction& instruction) {
  const Op op = instruction.op;
  const Value* result = instruction.results[0];
  const Values& operands = instruction.operands;
  const Twin unknown{integer(0), integer(0), b.boolean(false)};
  if (op == Op::Floor || op == Op::Ceil || op == Op::Trunc) {
    if (!flow_.isDerived(result)) return unknown;
    const Value* rounded = op == Op::Trunc ? beforeNudge(operands[0]) : nullptr;
    return rounded ? twinOf(rounded) : twinOfRounded(operands[0], op);
  }
  if (op == Op::Div) return unknown;

  const Twin x = twinOf(operands[op == Op::Select ? 1 : 0]);
  const Twin y = twinOf(operands[op == Op::MulAdd || op == Op::Fma ? 1 : operands.size() - 1]);
  const Value* areWhole = b.bitAnd(x.isWhole, y.isWhole);
  const bool multiplies = op == Op::Mul || op == Op::MulAdd || op == Op::Fma;
  if (multiplies && largeFactorsOf(result) > kSafeFactors)
    areWhole = b.bitAnd(areWhole, b.le(peakOf(result), kGreatestInteger));
  const auto placed = [&](const Value* number) {
    const bool hasBase = !x.base->isConstant(0) || !y.base->isConstant(0);
    return hasBase ? Twin{number, integer(0), areWhole} : Twin{integer(0), number, areWhole};
  };
  switch (op) {
  case Op::Add:
  case Op::Sub: return {b.binary(op, x.base, y.base), b.binary(op, x.offset, y.offset), areWhole};
  case Op::Neg: return {b.unary(op, x.base), b.unary(op, x.offset), areWhole};
  case Op::Abs: return placed(b.max(total(x), b.unary(Op::Neg, total(x))));
  case Op::Mul:
  case Op::Min:
  case Op::Max: return placed(b.binary(op, total(x), total(y)));
  case Op::MulAdd:
  case Op::Fma: {
    const Twin product = placed(b.mul(total(x), total(y)));
    const Twin term = twinOf(operands[2]);
    return {b.add(product.base, term.base), b.add(product.offset, term.offset),
            b.bitAnd(areWhole, term.isWhole)};
  }
  case Op::Select: {
    const Value* condition = map(operands[0]);
    return {b.select(condition, x.base, y.base), b.select(condition, x.offset, y.offset),
            b.select(condition, x.isWhole, y.isWhole)};
  }
  default: return flow_.isDerived(result) ? divide(result, x, y, Op::Rem) : unknown;
  }
}

Twin TwinRewriter::twinOfRounded(const Value* old, Op rounding) {
  const Instruction* quotient = arithmeticOf(old);
  const auto constant = quotient ? analysis::constantDivisor(*quotient) : std::nullopt;
  if (!constant && !old->resultOf(Op::Div)) return twinOf(old);
  const Twin dividend = twinOf(quotient->operands[0]);
  const Twin divisor = constant ? Twin{integer(0), integer(*constant), b.boolean(true)}
                                : twinOf(quotient->operands[1]);
  return divide(old, dividend, divisor, rounding);
}

/// `old` is the quotient, or for Rem the remainder. No device divides 64-bit integers quickly, so
/// its float stands in wherever that is exact.
Twin TwinRewriter::divide(const Value* old, const Twin& dividend, const Twin& divisor,
                          Op rounding) {
  const Value* isWhole =
      b.bitAnd(b.bitAnd(dividend.isWhole, divisor.isWhole), b.ne(total(divisor), 0));
  if (isWhole->isConstant(0)) return {integer(0), integer(0), isWhole};
  const auto fromFloat = [&] {
    const Value* number = map(old);
    if (rounding == Op::Coordinate)
      return Values{b.convert(b.pure(rounding, Scalar::U32, number), Scalar::I64)};
    return Values{toInteger(rounding == Op::Rem ? number : b.unary(rounding, number))};
  };
  const auto fromIntegers = [&] {
    const Value* x = total(dividend);
    const Value* y = total(divisor);
    if (rounding == Op::Rem) return Values{b.rem(x, y)};
    if (rounding == Op::Coordinate) {
      x = b.add(b.add(x, x), y);
      y = b.add(y, y);
    }
    const Value* truncated = b.div(x, y);
    if (rounding == Op::Trunc) return Values{truncated};
    const Value* isInexact = b.ne(b.mul(truncated, y), x);
    const Value* isNegative = b.lt(b.binary(Op::Xor, x, y), 0);
    const bool isUp = rounding == Op::Ceil;
    const Value* moves = b.bitAnd(isInexact, isUp ? b.bitNot(isNegative) : isNegative);
    return Values{b.add(truncated, b.select(moves, integer(isUp ? 1 : -1), 0))};
  };
  return {b.branch(staysSmall(old), fromFloat, fromIntegers, Hint::Likely)[0], integer(0), isWhole};
}

/// A bound on the magnitude of an old float. `peak` rises to the greatest on the way there.
const Value* TwinRewriter::sizeOf(const Value* old, Sizes& sizes, const Value*& peak) {
  if (const Value* known = sizes.lookup(old)) return known;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const auto magnitude = [&](const Value* each) { return b.unary(Op::Abs, map(each)); };
  const auto extent = [&](const Value* number) { return b.convert(number, Scalar::F32); };
  const Instruction* arithmetic = depth_ < kDeepest ? arithmeticOf(old) : nullptr;
  const Value* size = nullptr;
  if (const Instruction* position = analysis::positionBehind(old)) {
    size = extent(position->op == Op::Resize ? map(position->operands[1])
                                             : LaunchValues(b.context()).extent(position->axis()));
  } else if (!arithmetic || !flow_.isDerived(old)) {
    size = magnitude(old);
    // What a branch or a loop gives may have been rounded when it was as large as a position.
    for (unsigned axis = 0; flow_.isDerived(old) && axis < brook::abi::kMaxRank; ++axis) {
      peak = b.max(peak, extent(LaunchValues(b.context()).extent(axis)));
    }
  } else {
    const Values& operands = arithmetic->operands;
    const auto of = [&](size_t i) { return sizeOf(operands[i], sizes, peak); };
    const Value* first = of(arithmetic->op == Op::Select ? 2 : 0);
    switch (arithmetic->op) {
    case Op::Add:
    case Op::Sub: size = b.add(first, of(1)); break;
    case Op::Mul: size = b.mul(first, of(1)); break;
    case Op::MulAdd:
    case Op::Fma:
      size = b.mul(first, of(1));
      size = b.add(size, of(2));
      break;
    case Op::Div: size = b.div(first, magnitude(operands[1])); break;
    case Op::Math: size = b.min(first, of(1)); break;
    case Op::Min:
    case Op::Max:
    case Op::Select: size = b.max(first, of(1)); break;
    default: size = first;
    }
  }
  peak = b.max(peak, size);
  return sizes[old] = size;
}

const Value* TwinRewriter::peakOf(const Value* old) {
  Sizes sizes;
  const Value* peak = b.constant(Scalar::F32, 0);
  sizeOf(old, sizes, peak);
  return peak;
}

const Value* TwinRewriter::staysSmall(const Value* old) {
  // An index rounds a quotient to the nearest, which takes one bit more to decide.
  return b.le(peakOf(old), old->resultOf(Op::Div) ? kExactFloats / 2 : kExactFloats);
}

Values TwinRewriter::nested(Builder::Body body) {
  const Twins::ScopeTy scope(twins_);
  return body();
}

/// A loop would pay for the twin of an irregular value in every lane and every turn.
bool TwinRewriter::isCarried(const Value* old) const {
  if (!flow_.isNeeded(old)) return false;
  if (!flow_.isDerived(old)) return old->scalar() == Scalar::F32 && isCounter(old);
  return old->definer->op == Op::If || !flow_.isIrregular(old);
}

Values TwinRewriter::pass(llvm::ArrayRef<const Value*> given, const Values& targets) {
  Values passed = mapAll(given);
  for (const auto [value, target] : llvm::zip_equal(given, targets)) {
    if (!isCarried(target)) continue;
    const Twin twin = twinOf(value);
    passed.append({twin.base, twin.offset, twin.isWhole});
  }
  return passed;
}

void TwinRewriter::receive(const Values& targets, llvm::ArrayRef<const Value*> passed) {
  bind(targets, passed.take_front(targets.size()));
  passed = passed.drop_front(targets.size());
  for (const Value* target : targets) {
    if (!isCarried(target)) continue;
    twins_.insert(target, {flow_.isDerived(target) ? passed[0] : integer(0), passed[1], passed[2]});
    passed = passed.drop_front(3);
  }
}

void TwinRewriter::rewrite(const Instruction& instruction) {
  const Values& operands = instruction.operands;
  const Values& results = instruction.results;
  const auto finish = [&](const Block& block, const Values& targets) {
    for (const Instruction* each : block.body) visit(*each);
    return pass(block.yields, targets);
  };
  switch (instruction.op) {
  case Op::If: {
    const auto arm = [&](size_t i) {
      return nested([&] { return finish(instruction.blocks[i], results); });
    };
    return receive(results, b.branch(
                                map(operands[0]), [&] { return arm(0); }, [&] { return arm(1); },
                                instruction.attribute));
  }
  case Op::Loop: {
    const Block& body = instruction.blocks[0];
    const llvm::SaveAndRestore enter(loop_, &instruction);
    return receive(results, b.loop(pass(operands, body.parameters), [&](const Values& parameters) {
      return nested([&] {
        receive(body.parameters, parameters);
        return finish(body, body.parameters);
      });
    }));
  }
  case Op::BreakIf:
    return b.breakIf(map(operands[0]), pass(llvm::ArrayRef(operands).drop_front(), loop_->results));
  default: nested([&] { return copy(instruction), Values(); });
  }
}

}  // namespace brcc::passes
