#include "analysis/span.h"

#include <cmath>

#include "ir/launch.h"

namespace brcc::analysis {
namespace {

using Operation = Bound::Operation;

constexpr double kGrain = 1.0 / brook::abi::kScaleOne;
constexpr double kGreatestScale = 256;
/// Beyond every number that an analysis could say something about.
constexpr double kHuge = 0x1p100;

bool isScale(double scale) {
  return std::abs(scale) <= kGreatestScale && std::fmod(scale, kGrain) == 0;
}

/// The multiple of the grain at or below a bound, or a whole number if arguments decide.
Bound onGridBelow(const Bound& bound) {
  return (bound - bound.constant()).rounded(Operation::Floor) +
         std::floor(bound.constant() / kGrain) * kGrain;
}

}  // namespace

Span Span::between(const Bound& low, const Bound& high) {
  return {0, 0, low, high, low.least(), high.most(), low == high && low.isWhole(), 0};
}

Span Span::anything(ir::Scalar scalar) {
  if (ir::isFloat(scalar)) return between(-kHuge, kHuge);
  const double count = std::ldexp(1, static_cast<int>(ir::bitsOf(scalar)));
  const double least = ir::isSigned(scalar) ? -count / 2 : 0;
  Span span = between(least, least + count - 1);
  span.isWhole = true;
  return span;
}

const Span& modelFor(const Span& a, const Span& b) { return a.scale > 0 || b.scale <= 0 ? a : b; }

Span join(Span a, const Span& b) {
  a.low = min(a.low, b.low);
  a.high = max(a.high, b.high);
  a.least = std::min(a.least, b.least);
  a.most = std::max(a.most, b.most);
  a.isWhole &= b.isWhole;
  a.require(b.margin);
  return a;
}

Positions::Positions(ir::Context& context) {
  for (unsigned axis = 0; axis < last_.size(); ++axis) {
    const ir::Value& extent = *ir::LaunchValues(context).extent(axis);
    last_[axis] =
        Bound::argument(extent, context.nameOf(extent), 1, brook::abi::kLongestFootprintAxis) - 1;
  }
}

Span Positions::position(unsigned axis) const {
  return {axis, 1, 0, 0, 0, last_[axis].most(), true, 0};
}

void Positions::keepWhereNotPositive(const Span& number) {
  if (number.scale == 0) return;
  const Bound limit =
      (number.scale > 0 ? -number.low : number.low).dividedBy(std::abs(number.scale));
  Bound& old = (number.scale > 0 ? last_ : first_)[number.axis];
  // Where the two cannot be ordered, the condition is more likely to be the point.
  if ((number.scale > 0 ? limit - old : old - limit).least() >= 0) return;
  old = limit.rounded(number.scale > 0 ? Operation::Floor : Operation::Ceil);
  margin_ = min(margin_, number.margin);
}

Span Positions::aligned(Span span, const Span& model) const {
  if (span.follows(model)) return span;
  const bool changesAxis = span.scale != 0 && model.scale != 0 && span.axis != model.axis;
  if (changesAxis) span = absolute(span);
  if (model.scale != 0) span.axis = model.axis;
  const double surplus = span.scale - model.scale;
  span.low = span.low + (surplus > 0 ? first_ : last_)[span.axis] * surplus;
  span.high = span.high + (surplus > 0 ? last_ : first_)[span.axis] * surplus;
  span.scale = model.scale;
  span.require(margin_);
  return span;
}

std::optional<Span> Positions::fit(Span span, ir::Scalar scalar) const {
  Span range = Span::anything(scalar);
  if (ir::isFloat(scalar)) {
    // Rounding keeps the order, so it cannot cross bounds that the type holds exactly.
    span.low = onGridBelow(span.low);
    span.high = -onGridBelow(-span.high);
    const bool hasFractions =
        !span.low.isWhole() || !span.high.isWhole() || std::trunc(span.scale) != span.scale;
    const double limit =
        (scalar == ir::Scalar::F32 ? 0x1p24 : 0x1p48) * (hasFractions ? kGrain : 1);
    span.least = std::floor(span.least);
    span.most = std::ceil(span.most);
    range = Span::between(-limit, limit);
  }
  if (span.least >= range.least && span.most <= range.most) return span;

  const Span all = absolute(span);
  if (span.least < range.least) span.require(all.low - range.least);
  if (span.most > range.most) span.require(Bound(range.most) - all.high);
  span.require(all.margin);
  span.least = std::max({span.least, range.least, all.low.least()});
  span.most = std::min({span.most, range.most, all.high.most()});
  return span.margin.most() < 0 ? std::nullopt : std::optional(span);
}

Span Positions::add(const Span& a, const Span& b) const {
  if (a.scale != 0 && b.scale != 0 && (a.axis != b.axis || !isScale(a.scale + b.scale)))
    return add(absolute(a), absolute(b));
  return {a.scale != 0 ? a.axis : b.axis,
          a.scale + b.scale,
          a.low + b.low,
          a.high + b.high,
          a.least + b.least,
          a.most + b.most,
          a.isWhole && b.isWhole,
          min(a.margin, b.margin)};
}

Span Positions::multiply(const Span& a, const Span& b) const {
  if (a.isConstant() && !b.isConstant()) return multiply(b, a);
  Span product = a;
  if (b.isConstant() && isScale(a.scale * b.least)) {
    product.scale *= b.least;
    product.low = (b.least > 0 ? a.low : a.high) * b.least;
    product.high = (b.least > 0 ? a.high : a.low) * b.least;
  } else if (a.scale != 0 || b.scale != 0) {
    return multiply(absolute(a), absolute(b));
  } else {
    product.low = product.high = a.low * b.low;
    for (const Bound& corner : {a.low * b.high, a.high * b.low, a.high * b.high}) {
      product.low = min(product.low, corner);
      product.high = max(product.high, corner);
    }
  }
  std::tie(product.least, product.most) =
      std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  product.isWhole &= b.isWhole;
  product.require(b.margin);
  return product;
}

Span Positions::divide(const Span& a, double divisor) const {
  Span quotient = isScale(a.scale / divisor) ? a : absolute(a);
  quotient.scale /= divisor;
  quotient.low = quotient.low.dividedBy(divisor);
  quotient.high = quotient.high.dividedBy(divisor);
  quotient.least /= divisor;
  quotient.most /= divisor;
  quotient.isWhole &= divisor == 1;
  return quotient;
}

Span Positions::round(Span a, Operation how) const {
  if (a.isWhole) return a;
  const auto rounded = [&](double number) { return Bound(number).rounded(how).constant(); };
  Operation down = how;
  Operation up = how;
  if (how == Operation::Trunc && a.scale != 0) {
    down = Operation::Floor;
    up = a.least >= 0 ? Operation::Floor : Operation::Ceil;
  }
  if (std::trunc(a.scale) == a.scale) {
    a.low = a.low.rounded(down);
    a.high = a.high.rounded(up);
  } else {
    if (down == Operation::Floor) a.low = onGridBelow(a.low) - (1 - kGrain);
    if (up == Operation::Ceil) a.high = (1 - kGrain) - onGridBelow(-a.high);
  }
  a.least = rounded(a.least);
  a.most = rounded(a.most);
  a.isWhole = true;
  return a;
}

Span Positions::greater(const Span& a, const Span& b, double direction) const {
  const Span& model = a.scale * direction > 0 || b.scale * direction <= 0 ? a : b;
  Span result = join(aligned(a, model), aligned(b, model));
  // Against a limit that does not move along, the model's own bound is the one that matters.
  result.low = a.follows(b) ? max(a.low, b.low) : model.low;
  result.least = std::max(a.least, b.least);
  return result;
}

}  // namespace brcc::analysis
