#include "analysis/bound.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <cmath>
#include <optional>

#include "ir/abi_scalar.h"

namespace brcc::analysis {
namespace {

using brook::abi::Term;
using Operation = Bound::Operation;

std::string spell(double number) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.17g", number + 0.0);
  return text;
}

const char* nameOf(Operation operation) {
  switch (operation) {
  case Operation::Multiply: return "product";
  case Operation::Divide: return "quotient";
  case Operation::Min: return "min";
  case Operation::Max: return "max";
  case Operation::Floor: return "floor";
  case Operation::Ceil: return "ceil";
  default: return "trunc";
  }
}

/// -f(x) is g(-x), for this g.
std::optional<Operation> mirrorOf(Operation operation) {
  switch (operation) {
  case Operation::Min: return Operation::Max;
  case Operation::Max: return Operation::Min;
  case Operation::Floor: return Operation::Ceil;
  case Operation::Ceil: return Operation::Floor;
  default: return std::nullopt;
  }
}

double round(Operation how, double number) {
  return how == Operation::Floor  ? std::floor(number)
         : how == Operation::Ceil ? std::ceil(number)
                                  : std::trunc(number);
}

}  // namespace

struct Bound::Atom {
  Term term;
  std::vector<Bound> operands;
  /// Equal atoms, and only they, have equal keys.
  std::string key;
  /// Of an argument.
  std::string name;
  double least;
  double most;
  bool isWhole;

  /// With `mirror`, that of its negative.
  std::string text(std::optional<Operation> mirror = {}) const {
    if (operands.empty()) return name;
    std::vector<std::string> texts;
    for (const Bound& operand : operands) texts.push_back((mirror ? -operand : operand).text());
    return nameOf(mirror.value_or(term.operation)) + ("(" + llvm::join(texts, ", ") + ")");
  }
};

Bound::Bound(Atom atom) : parts_{{std::make_shared<Atom>(std::move(atom)), 1}} {}

Bound Bound::argument(const ir::Value& value, std::string name, double least, double most) {
  const Term term{Operation::Argument, ir::abiScalar(value.scalar()),
                  static_cast<double>(value.payload)};
  std::string key = "$" + std::to_string(value.payload);
  return Bound(
      Atom{term, {}, std::move(key), std::move(name), least, most, !ir::isFloat(value.scalar())});
}

Bound Bound::apply(Operation operation, std::vector<Bound> operands, double least, double most,
                   bool isWhole) {
  const auto keys = llvm::map_range(operands, std::mem_fn(&Bound::key));
  std::string key = nameOf(operation) + ("(" + llvm::join(keys, ",") + ")");
  return Bound(
      Atom{{operation, {}, 0}, std::move(operands), std::move(key), "", least, most, isWhole});
}

Bound operator+(Bound a, const Bound& b) {
  a.constant_ += b.constant_;
  for (const Bound::Part& part : b.parts_) {
    const auto place = llvm::partition_point(
        a.parts_, [&](const Bound::Part& each) { return each.atom->key < part.atom->key; });
    if (place == a.parts_.end() || place->atom->key != part.atom->key) {
      a.parts_.insert(place, part);
      continue;
    }
    place->factor += part.factor;
    if (place->factor == 0) a.parts_.erase(place);
  }
  return a;
}

Bound Bound::scaled(double factor) const {
  if (factor == 0) return 0;
  Bound result = *this;
  result.constant_ *= factor;
  for (Part& part : result.parts_) part.factor *= factor;
  return result;
}

Bound operator*(Bound a, const Bound& b) {
  if (b.isConstant()) return a.scaled(b.constant_);
  if (a.isConstant()) return b.scaled(a.constant_);
  const auto [least, most] = std::minmax(
      {a.least() * b.least(), a.least() * b.most(), a.most() * b.least(), a.most() * b.most()});
  const bool isWhole = a.isWhole() && b.isWhole();
  return Bound::apply(Operation::Multiply, {std::move(a), b}, least, most, isWhole);
}

Bound Bound::dividedBy(double divisor) const {
  if (isConstant()) return constant_ / divisor;
  if (int exponent = 0; std::frexp(divisor, &exponent) == 0.5) return scaled(1 / divisor);
  return apply(Operation::Divide, {*this, divisor}, least() / divisor, most() / divisor, false);
}

Bound Bound::rounded(Operation how) const {
  if (isWhole()) return *this;
  if (isConstant() || (how != Operation::Trunc && (*this - constant_).isWhole()))
    return *this - constant_ + round(how, constant_);
  return apply(how, {*this}, round(how, least()), round(how, most()), true);
}

Bound Bound::extreme(Operation operation, const Bound& a, const Bound& b) {
  const bool isMin = operation == Operation::Min;
  const auto wins = [&](const Bound& one, const Bound& other) {
    return (isMin ? other - one : one - other).least() >= 0;
  };
  if (wins(a, b)) return a;
  if (wins(b, a)) return b;

  std::vector<Bound> kept;
  const auto offer = [&](const Bound& candidate) {
    if (llvm::any_of(kept, [&](const Bound& each) { return wins(each, candidate); })) return;
    llvm::erase_if(kept, [&](const Bound& each) { return wins(candidate, each); });
    kept.push_back(candidate);
  };
  for (const Bound* side : {&a, &b}) {
    const Part* only = side->parts_.size() == 1 ? side->parts_.data() : nullptr;
    if (only && only->factor == 1 && only->atom->term.operation == operation) {
      for (const Bound& operand : only->atom->operands) offer(operand + side->constant_);
    } else {
      offer(*side);
    }
  }
  if (kept.size() == 1) return kept[0];
  const auto pick = [&](double x, double y) { return isMin ? std::min(x, y) : std::max(x, y); };
  return apply(operation, std::move(kept), pick(a.least(), b.least()), pick(a.most(), b.most()),
               a.isWhole() && b.isWhole());
}

bool Bound::isWhole() const {
  return std::trunc(constant_) == constant_ && llvm::all_of(parts_, [](const Part& part) {
           return part.atom->isWhole && std::trunc(part.factor) == part.factor;
         });
}

double Bound::least() const {
  double sum = constant_;
  for (const auto& [atom, factor] : parts_) sum += factor * (factor > 0 ? atom->least : atom->most);
  return sum;
}

size_t Bound::size() const {
  size_t sum = 0;
  for (const Part& part : parts_) sum += part.atom->key.size();
  return sum;
}

std::string Bound::key() const {
  std::string key = spell(constant_);
  for (const auto& [atom, factor] : parts_) key += "+" + spell(factor) + "*" + atom->key;
  return key;
}

std::string Bound::text() const {
  std::string text;
  const auto add = [&](double factor, const std::string& atom) {
    text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
    if (atom.empty() || std::abs(factor) != 1)
      text += spell(std::abs(factor)) + (atom.empty() ? "" : " * ");
    text += atom;
  };
  for (const bool positive : {true, false}) {
    for (const auto& [atom, factor] : parts_) {
      const auto mirror = factor < 0 ? mirrorOf(atom->term.operation) : std::nullopt;
      if ((factor > 0 || mirror) == positive) add(mirror ? -factor : factor, atom->text(mirror));
    }
  }
  if (constant_ != 0 || text.empty()) add(constant_, "");
  return text;
}

void Bound::appendTo(std::vector<Term>& terms) const {
  const auto push = [&](Operation operation, double number = 0) {
    terms.push_back({operation, {}, number});
  };
  push(Operation::Number, constant_);
  for (const auto& [atom, factor] : parts_) {
    for (const auto [i, operand] : llvm::enumerate(atom->operands)) {
      operand.appendTo(terms);
      if (i > 1) terms.push_back(atom->term);
    }
    terms.push_back(atom->term);
    if (factor != 1) {
      push(Operation::Number, factor);
      push(Operation::Multiply);
    }
    push(Operation::Add);
  }
}

}  // namespace brcc::analysis
