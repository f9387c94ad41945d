// Keeps a stencil's loads wide in a sweep that wraps, so that short rows have no edges to pay for.
//
// In a stream as wide as the launch, a tap lies at a fixed distance from the position p, except in
// the few columns where it meets the border. But for each of those columns the distance is fixed
// too. So the tap is one wide load, and one more for each such column, which its lanes select.
#pragma once

#include "analysis/taps.h"

namespace brcc::passes {

class TapWrapper {
public:
  /// A tap that reaches further along x would need too many loads.
  static constexpr int64_t kLongestReach = 3;

  TapWrapper(ir::Builder& builder, const analysis::Taps& taps);

  /// Whether the launch suits all the taps, and in which of its rows. Both are i64 positions.
  const ir::Value* holds;
  const ir::Value* firstRow;
  const ir::Value* lastRow;

  /// `place` has the tap's z and w. The sweep starts in row `y`, and position p is in column `x`.
  ir::Values load(const ir::Instruction& access, analysis::Coordinates place, const ir::Value* p,
                  const ir::Value* x, const ir::Value* y);

private:
  struct Border {
    const ir::Value* column;
    const ir::Value* distance;
  };

  struct Distances {
    const ir::Value* rows;
    const ir::Value* columns;
    llvm::SmallVector<Border, kLongestReach> borders;
  };

  Distances measure(const analysis::Tap& tap);

  ir::Builder& b;
  llvm::DenseMap<const ir::Instruction*, Distances> distances_;
};

}  // namespace brcc::passes
