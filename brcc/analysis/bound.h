// A number that is known when a kernel is called: a formula of its scalar arguments and extents.
//
// It is kept as a sum of multiples of atoms, so that equal parts cancel and two bounds can often be
// ordered without their values.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "brook/abi.h"
#include "ir/ir.h"

namespace brcc::analysis {

class Bound {
public:
  using Operation = brook::abi::Term::Operation;

  Bound(double constant = 0) : constant_(constant) {}
  /// The caller vouches for [least, most].
  static Bound argument(const ir::Value& value, std::string name, double least, double most);

  friend Bound operator+(Bound a, const Bound& b);
  friend Bound operator*(Bound a, const Bound& b);
  friend Bound operator-(const Bound& a) { return a * -1; }
  friend Bound operator-(const Bound& a, const Bound& b) { return a + -b; }
  friend Bound min(const Bound& a, const Bound& b) { return extreme(Operation::Min, a, b); }
  friend Bound max(const Bound& a, const Bound& b) { return extreme(Operation::Max, a, b); }
  bool operator==(const Bound& other) const { return key() == other.key(); }

  /// By a positive number.
  Bound dividedBy(double divisor) const;
  /// With Floor, Ceil or Trunc.
  Bound rounded(Operation how) const;

  bool isConstant() const { return parts_.empty(); }
  /// The part that no argument changes.
  double constant() const { return constant_; }
  bool isWhole() const;
  /// Over all calls.
  double least() const;
  double most() const { return -(-*this).least(); }

  /// Grows with the length of its formula.
  size_t size() const;
  std::string text() const;
  /// Appends it in postfix order. See Note [Footprints] in brook/abi.h.
  void appendTo(std::vector<brook::abi::Term>& terms) const;

private:
  struct Atom;
  struct Part {
    std::shared_ptr<const Atom> atom;
    double factor;
  };

  explicit Bound(Atom atom);
  static Bound apply(Operation operation, std::vector<Bound> operands, double least, double most,
                     bool isWhole);
  static Bound extreme(Operation operation, const Bound& a, const Bound& b);
  Bound scaled(double factor) const;
  std::string key() const;

  double constant_ = 0;
  /// In the order of their atoms' keys.
  std::vector<Part> parts_;
};

}  // namespace brcc::analysis
