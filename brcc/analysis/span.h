// What is known of a number in a kernel, for all instances at once, and arithmetic on that.
#pragma once

#include <optional>

#include "analysis/bound.h"

namespace brcc::analysis {

/// The number lies in scale * position + [low, high], and also in [least, most]. An integer is only
/// congruent to such a number, until `Positions::exact` has shown that it did not wrap.
struct Span {
  /// Of the position. It means nothing if the scale is 0.
  unsigned axis = 0;
  /// A multiple of 1 / brook::abi::kScaleOne.
  double scale = 0;
  Bound low;
  Bound high;
  double least = 0;
  double most = 0;
  bool isWhole = false;
  /// All of this holds in the calls where the margin is not negative.
  Bound margin;

  static Span between(const Bound& low, const Bound& high);
  static Span constant(double number) { return between(number, number); }
  /// Any number of a type. Only a span that reaches as far as that of floats has NaN in it.
  static Span anything(ir::Scalar scalar);

  bool isConstant() const { return scale == 0 && least == most; }
  bool follows(const Span& other) const {
    return scale == other.scale && (scale == 0 || axis == other.axis);
  }
  /// `slack` must not be negative.
  void require(const Bound& slack) { margin = min(margin, slack); }
};

/// The instances that a fact is about: on each axis, those from `first` to `last`. Its members do
/// the arithmetic that needs to know. It is that of real numbers, unless a type is given.
class Positions {
public:
  /// The whole domain.
  explicit Positions(ir::Context& context);

  Span position(unsigned axis) const;
  /// Drops the instances in which `number` is positive.
  void keepWhereNotPositive(const Span& number);

  /// The same numbers, with the axis and the scale of `model`.
  Span aligned(Span span, const Span& model) const;
  /// The value of that type that an operation with this result gives: floats round, and integers
  /// must not wrap. Nothing if no call's numbers are small enough to tell.
  std::optional<Span> fit(Span span, ir::Scalar scalar) const;
  Span exact(const Span& span, ir::Scalar scalar) const {
    return fit(span, scalar).value_or(Span::anything(scalar));
  }

  Span add(const Span& a, const Span& b) const;
  Span subtract(const Span& a, const Span& b) const { return add(a, negate(b)); }
  Span multiply(const Span& a, const Span& b) const;
  Span negate(const Span& a) const { return multiply(a, Span::constant(-1)); }
  /// By a positive number.
  Span divide(const Span& a, double divisor) const;
  Span round(Span a, Bound::Operation how) const;
  Span lesser(const Span& a, const Span& b) const {
    return negate(greater(negate(a), negate(b), -1));
  }
  Span greater(const Span& a, const Span& b) const { return greater(a, b, 1); }

private:
  /// Of two scales it keeps the one with the sign of `direction`.
  Span greater(const Span& a, const Span& b, double direction) const;
  Span absolute(const Span& span) const { return aligned(span, Span()); }

  std::array<Bound, brook::abi::kMaxRank> first_;
  std::array<Bound, brook::abi::kMaxRank> last_;
  /// What the narrowing rests on.
  Bound margin_;
};

/// Of two spans, the one whose scale a span that covers both should have.
const Span& modelFor(const Span& a, const Span& b);

/// Covers two spans, of which one follows the other.
Span join(Span a, const Span& b);

}  // namespace brcc::analysis
