#include "passes/cpu/wrap_rows.h"

namespace brcc::passes {

using namespace ir;

const Value* RowWrapper::shouldWrap(unsigned lanes, unsigned widestDenseRow) {
  const Value* width = launch_.size(0);
  const auto examineStreams = [&] {
    const Value* isDense = b.boolean(true);
    const Value* canFollow = b.bitAnd(b.boolean(!isApart_), b.lt(width, lanes));
    for (const analysis::OwnElement& element : llvm::make_second_range(own_)) {
      // The lanes' offsets have 32 bits.
      canFollow = b.bitAnd(canFollow, b.lt(element.pitch[1], 1U << (kWrapShift - 1)));
      isDense = b.bitAnd(isDense, b.eq(element.pitch[1], b.convert(width, Scalar::U64)));
      if (!element.width) continue;
      for (const auto [axis, extent] : llvm::enumerate(std::array{element.width, element.height})) {
        const Value* isWhole = b.eq(extent, launch_.extent(axis));
        canFollow = b.bitAnd(canFollow, b.bitOr(isWhole, b.eq(extent, 1)));
        isDense = b.bitAnd(isDense, isWhole);
      }
    }
    return Values{b.bitAnd(b.eq(launch_.origin(0), 0), b.bitOr(isDense, canFollow))};
  };
  const Value* hasShortRows =
      b.bitAnd(b.lt(1, launch_.size(1)), b.le(width, std::max(lanes - 1, widestDenseRow)));
  return b.branch(hasShortRows, examineStreams, [&] { return Values{b.boolean(false)}; })[0];
}

RowWrapper::RowWrapper(Builder& builder, const analysis::OwnElements& own, const RowPlan& plan,
                       unsigned lanes)
    : b(builder),
      launch_(builder.context()),
      own_(own),
      isApart_(plan.wrapping == RowPlan::Wrapping::Apart),
      wraps_(shouldWrap(lanes, plan.widestDenseRow)) {
  reciprocal_ = b.branch(
      wraps_, [&] { return Values{b.add(b.div(1U << kWrapShift, launch_.size(0)), 1)}; },
      [&] { return Values{b.constant(Scalar::U32, 0)}; })[0];
  if (isApart_) return;
  const auto walkBy = [&](const Value* step, Operand rowStep) {
    return Walk{step, b.select(wraps_, b.sub(rowStep, b.mul(step, launch_.size(0))), 0)};
  };
  const Value* one = b.constant(Scalar::U32, 1);
  column_ = walkBy(one, 0);
  for (const auto& [access, element] : own) {
    const Value* pitch = b.convert(element.pitch[1], Scalar::U32);
    if (!element.width) {
      walks_[access] = walkBy(one, pitch);
      continue;
    }
    // An input that wraps is either whole or repeated along each axis.
    const Value* repeatsX = b.bitAnd(wraps_, b.ne(element.width, launch_.extent(0)));
    const Value* repeatsY = b.ne(element.height, launch_.extent(1));
    walks_[access] = walkBy(b.select(repeatsX, 0, one), b.select(repeatsY, 0, pitch));
  }
}

const Value* RowWrapper::follow(Walk walk, const Value* p) {
  return b.pure(Op::Wrap, Scalar::U32, {p, reciprocal_, walk.step, walk.jump});
}

const Value* RowWrapper::longestSweep() {
  constexpr unsigned kMostPositions = 1U << (32 - kWrapShift);
  constexpr int64_t kWholeSteps = -int64_t{brook::abi::kMaxLanes};
  // A sweep starts within a row, and its last lanes may lie past its end.
  const Value* margin = b.add(launch_.size(0), brook::abi::kMaxLanes + 1);
  return b.bitAnd(b.sub(b.min(reciprocal_, kMostPositions), margin), kWholeSteps);
}

const Value* RowWrapper::rowsBefore(const Value* p) {
  return b.shr(b.mul(p, reciprocal_), kWrapShift);
}

const Value* RowWrapper::column(const Value* p) {
  return isApart_ ? b.sub(p, b.mul(rowsBefore(p), launch_.size(0))) : follow(column_, p);
}

std::pair<const Value*, const Value*> RowWrapper::locate(const Instruction& access, const Value* p,
                                                         const Value* last, const Value* y) {
  if (isApart_) return {p, y};
  const analysis::OwnElement& element = own_.find(&access)->second;
  if (element.width) {
    const Value* width = launch_.extent(0);
    p = b.pure(Op::Resize, Scalar::U32, {p, b.select(wraps_, width, element.width), width});
    last = b.select(wraps_, last, b.sub(element.width, 1));
    y = b.pure(Op::Resize, Scalar::U32, {y, element.height, launch_.extent(1)});
  }
  return {follow(walks_[&access], access.op == Op::Load ? b.min(p, last) : p), y};
}

}  // namespace brcc::passes
