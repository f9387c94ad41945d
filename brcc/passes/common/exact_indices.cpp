// `indexof` is a float, and floats skip whole numbers past 2^24. So where one that is computed from
// it becomes an index or an integer, or meets a bound, its twin in integers is taken instead.
//
// Whether a float argument is whole shows only at run time, and then there is a choice between the
// twin and the float. It takes one of two forms, so that neither costs the usual kernel anything:
// - An index that moves in even steps along a row takes a likely select, which the affine analysis
//   sees through. Its lanes are computed only at the border.
// - Any other keeps its floats while they are small, behind a branch that lanes mostly share.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

#include "passes/common/integer_twins.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Whether it is a little arithmetic on arguments, which is done once however deep its use lies.
bool isOfLaunch(const Value* value, unsigned depth = 4) {
  return !value->definer ||
         (depth > 0 && isPure(value->definer->op) && !value->definer->operands.empty() &&
          llvm::all_of(value->definer->operands,
                       [&](const Value* each) { return isOfLaunch(each, depth - 1); }));
}

class IndexRewriter : public TwinRewriter {
public:
  using TwinRewriter::TwinRewriter;

private:
  using Exact = llvm::function_ref<const Value*(const Twin&)>;

  void rewrite(const Instruction& instruction) override {
    if (!flow_.isUse(instruction)) return TwinRewriter::rewrite(instruction);
    const Value* result = instruction.op == Op::Coordinate ? index(instruction)
                          : instruction.op == Op::Convert  ? convert(instruction)
                                                           : compare(instruction);
    bind(instruction.results, result);
  }

  const Value* inFloats(const Instruction& use) {
    return b.pure(use.op, use.results[0]->scalar(), mapAll(use.operands));
  }

  /// The result of a use, from the twin of `old` wherever that is whole.
  const Value* choose(const Instruction& use, const Value* old, bool isGuarded, Exact exact) {
    const auto fromTwin = [&] {
      const bool rounds = use.op == Op::Coordinate || use.op == Op::Convert;
      const Twin twin =
          rounds ? twinOfRounded(old, use.op == Op::Convert ? Op::Trunc : use.op) : twinOf(old);
      const Value* usual = inFloats(use);
      if (twin.isWhole->isConstant(0)) return Values{usual};
      return Values{
          b.pure(Op::Select, usual->scalar(), {twin.isWhole, exact(twin), usual}, Hint::Likely)};
    };
    if (!isGuarded) return fromTwin()[0];
    const Value* usual = inFloats(use);
    return b.branch(
        staysSmall(old), [&] { return Values{usual}; }, [&] { return nested(fromTwin); },
        Hint::Likely)[0];
  }

  /// The u32 that a twin's base is, or null.
  static const Value* positionOf(const Twin& twin) {
    const Instruction* conversion = twin.base->resultOf(Op::Convert);
    const bool isSuch = conversion && conversion->operands[0]->scalar() == Scalar::U32;
    return isSuch ? conversion->operands[0] : nullptr;
  }

  const Value* saturate(const Twin& twin, Scalar to) {
    const uint64_t most = llvm::maxUIntN(bitsOf(to) - isSigned(to));
    // A stencil's constant steps need only 32 bits.
    const Value* position = twin.offset->isConstant() ? positionOf(twin) : nullptr;
    if (position && twin.offset->isConstant(0)) {
      return b.convert(most < UINT32_MAX ? b.min(position, most) : position, to);
    }
    if (position && to == Scalar::U32) {
      const auto step = std::clamp<int64_t>(twin.offset->asSigned(), -int64_t{UINT32_MAX}, most);
      return step < 0 ? b.sub(b.max(position, -step), -step)
                      : b.add(b.min(position, most - step), step);
    }
    const Value* number = total(twin);
    if (to != Scalar::I64) number = b.max(number, isSigned(to) ? llvm::minIntN(bitsOf(to)) : 0);
    return b.convert(bitsOf(to) < 64 ? b.min(number, most) : number, to);
  }

  const Value* index(const Instruction& use) {
    const Value* old = use.operands[0];
    if (const Value* clamped = flow_.isIrregular(old) ? nullptr : clampedIndex(old)) return clamped;
    return choose(use, old, flow_.isIrregular(old),
                  [&](const Twin& twin) { return saturate(twin, Scalar::U32); });
  }

  /// An index that is surely whole, perhaps under min and max, or null. Their bounds need not be
  /// whole, since rounding keeps the order. So a stencil that clamps for itself has no choice in
  /// it.
  const Value* clampedIndex(const Value* old, unsigned depth = 4) {
    const Twin twin = twinOf(old);
    if (twin.isWhole->isConstant(1)) return saturate(twin, Scalar::U32);
    const Instruction* clamp = old->resultOf(Op::Min) ? old->definer : old->resultOf(Op::Max);
    if (!clamp || depth == 0) return nullptr;
    const bool isFirstDerived = flow_.isDerived(clamp->operands[0]);
    const Value* limit = clamp->operands[isFirstDerived ? 1 : 0];
    if (flow_.isDerived(limit)) return nullptr;
    const Value* inner = clampedIndex(clamp->operands[isFirstDerived ? 0 : 1], depth - 1);
    if (!inner) return nullptr;
    // Both ignore NaN, which as an index is 0.
    const Value* number = clamp->op == Op::Min ? b.min(map(limit), HUGE_VAL) : map(limit);
    const Twin bound = twinOf(limit);
    return b.binary(clamp->op, inner,
                    b.select(bound.isWhole, saturate(bound, Scalar::U32),
                             b.pure(Op::Coordinate, Scalar::U32, number)));
  }

  const Value* convert(const Instruction& use) {
    const Value* old = use.operands[0];
    const Scalar to = use.results[0]->scalar();
    if (!isFloat(to)) {
      return choose(use, old, flow_.isIrregular(old),
                    [&](const Twin& twin) { return saturate(twin, to); });
    }
    const Instruction* position = analysis::positionBehind(old);
    return position ? b.convert(map(position->results[0]), to) : inFloats(use);
  }

  /// No position is the greatest u32, so a bound can be clamped to that type.
  const Value* isBelow(const Twin& twin, const Value* bound) {
    const Value* position = positionOf(twin);
    if (!position) return b.lt(total(twin), bound);
    return b.lt(position, saturate({bound, b.unary(Op::Neg, twin.offset), nullptr}, Scalar::U32));
  }

  /// Compares with the whole numbers on either side of the bound, so that it need not be whole.
  const Value* compare(const Instruction& use) {
    const size_t side = flow_.comparedSide(use);
    const Value* old = use.operands[side];
    const Value* limit = use.operands[1 - side];
    const Twin bound = twinOf(limit);
    if (!bound.isWhole->isConstant(1) && !isOfLaunch(limit)) return inFloats(use);

    const Value* number = map(limit);
    const auto rounded = [&](Op op) {
      return b.select(bound.isWhole, total(bound), toInteger(b.unary(op, number)));
    };
    const Value* isNumber = b.bitOr(bound.isWhole, b.eq(number, number));
    const auto exact = [&](const Twin& twin) {
      const Value* isLess = isBelow(twin, rounded(Op::Ceil));
      const Value* isAtMost = isBelow(twin, b.add(rounded(Op::Floor), 1));
      const Value* holds = b.bitAnd(isAtMost, b.bitNot(isLess));
      if (use.op == Op::Lt) holds = side == 0 ? isLess : b.bitNot(isAtMost);
      if (use.op == Op::Le) holds = side == 0 ? isAtMost : b.bitNot(isLess);
      holds = b.bitAnd(holds, isNumber);
      return use.op == Op::Ne ? b.bitNot(holds) : holds;
    };
    const bool isPlain =
        !flow_.isIrregular(old) && twinOf(old).isWhole->isConstant(1) && positionOf(twinOf(old));
    return choose(use, old, !isPlain, exact);
  }
};

}  // namespace

void makeIndicesExact(Function& function, const Target& /*target*/) {
  const analysis::IndexofFlow flow(function.body);
  if (!flow.hasUses()) return;
  Builder builder(*function.context);
  IndexRewriter(builder, flow).run(function);
}

}  // namespace brcc::passes
