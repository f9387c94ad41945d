#include "analysis/ranges.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace brcc::analysis {
namespace {

using namespace ir;

Range unite(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

std::optional<Range> multiply(Range a, Range b) {
  if (!a.fits(Scalar::I32) || !b.fits(Scalar::I32)) return std::nullopt;
  const auto [least, most] =
      std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return Range{least, most};
}

/// By a constant that is not negative.
std::optional<Range> byConstant(Op op, Range a, int64_t constant, unsigned bits) {
  const int64_t count = constant % bits;
  switch (op) {
  case Op::Shl: return multiply(a, {int64_t{1} << count, int64_t{1} << count});
  case Op::Shr: return Range{a.least >> count, a.most >> count};
  case Op::Div: return constant ? Range{a.least / constant, a.most / constant} : Range{0, 0};
  case Op::Rem: return Range{a.least < 0 ? -constant : 0, constant};
  default: return std::nullopt;
  }
}

}  // namespace

Range Range::of(Scalar scalar) {
  const unsigned bits = bitsOf(scalar);
  return isSigned(scalar) ? Range{llvm::minIntN(bits), llvm::maxIntN(bits)}
                          : Range{0, llvm::maxIntN(bits + 1)};
}

Range Ranges::operator[](const Value* value) const {
  if (value->isConstant()) return {value->asSigned(), value->asSigned()};
  const auto found = known_.find(value);
  return found == known_.end() ? Range::of(value->scalar()) : found->second;
}

void Ranges::survey(const Block& block) {
  for (const Instruction* each : block.body) {
    for (const Block& nested : each->blocks) survey(nested);
    for (const auto [i, result] : llvm::enumerate(each->results)) {
      if (!covers(result->scalar())) continue;
      std::optional<Range> range;
      if (each->op == Op::If) {
        range = unite((*this)[each->blocks[0].yields[i]], (*this)[each->blocks[1].yields[i]]);
      } else if (isPure(each->op)) {
        range = derive(*each);
      }
      if (range && range->fits(result->scalar())) known_[result] = *range;
    }
  }
}

std::optional<Range> Ranges::derive(const Instruction& instruction) const {
  const auto operands =
      llvm::ArrayRef(instruction.operands).drop_front(instruction.op == Op::Select);
  if (operands.empty() || !covers(operands[0]->scalar())) return std::nullopt;
  const Range a = (*this)[operands.front()];
  const Range b = (*this)[operands.back()];
  switch (instruction.op) {
  case Op::Splat:
  case Op::Convert: return a;
  case Op::Select:
  case Op::Shuffle: {
    Range all = a;
    for (const Value* operand : operands) all = unite(all, (*this)[operand]);
    return all;
  }
  case Op::Neg: return Range{-a.most, -a.least};
  case Op::Add: return Range{a.least + b.least, a.most + b.most};
  case Op::Sub: return Range{a.least - b.most, a.most - b.least};
  case Op::Mul: return multiply(a, b);
  case Op::Min: return Range{std::min(a.least, b.least), std::min(a.most, b.most)};
  case Op::Max: return Range{std::max(a.least, b.least), std::max(a.most, b.most)};
  case Op::And:
    if (a.least < 0 && b.least < 0) return std::nullopt;
    return Range{0, a.least < 0 ? b.most : b.least < 0 ? a.most : std::min(a.most, b.most)};
  case Op::Or:
  case Op::Xor:
    if (a.least < 0 || b.least < 0) return std::nullopt;
    return Range{0, static_cast<int64_t>(llvm::NextPowerOf2(std::max(a.most, b.most))) - 1};
  default:
    if (!operands.back()->isConstant() || b.least < 0) return std::nullopt;
    return byConstant(instruction.op, a, b.least, bitsOf(operands[0]->scalar()));
  }
}

}  // namespace brcc::analysis
