// Lets a sweep run on past the end of a row, so that narrow rows still fill the lanes.
//
// The sweep's position p then counts from the start of its first row, and the instance is at
// x = p % width, in the row that lies p / width further down. A stream whose rows follow each other
// without a gap has the instance's element at p, so its loads and stores stay wide.
//
// Whether a launch wraps is known only when it runs. The same code serves one that does not: with
// a reciprocal of 0, no position is past the end of a row.
#pragma once

#include "ir/launch.h"
#include "passes/cpu/row_plan.h"

namespace brcc::passes {

class RowWrapper {
public:
  /// In a longer row the ends do not show.
  static constexpr unsigned kWidestRow = 640;

  /// A body that stands apart runs only where the launch wraps, and only on streams without gaps.
  RowWrapper(ir::Builder& builder, const analysis::OwnElements& own, const RowPlan& plan,
             unsigned lanes);

  /// Whether the launch can wrap, and gains from it.
  const ir::Value* wraps() const { return wraps_; }
  /// Within this length, a quotient by multiplication is exact, and fits in 32 bits.
  const ir::Value* longestSweep();
  /// The ends of rows that lie before position p.
  const ir::Value* rowsBefore(const ir::Value* p);
  const ir::Value* column(const ir::Value* p);

  /// The x and y of the own element that `access` moves, as if the whole sweep lay in its first
  /// row, `y`. No lane loads beyond the element at position `last`.
  std::pair<const ir::Value*, const ir::Value*> locate(const ir::Instruction& access,
                                                       const ir::Value* p, const ir::Value* last,
                                                       const ir::Value* y);

private:
  /// How a stream's index moves from one position to the next, and in addition at the end of a row.
  struct Walk {
    const ir::Value* step;
    const ir::Value* jump;
  };

  const ir::Value* shouldWrap(unsigned lanes, unsigned widestDenseRow);
  const ir::Value* follow(Walk walk, const ir::Value* p);

  ir::Builder& b;
  ir::LaunchValues launch_;
  const analysis::OwnElements& own_;
  bool isApart_;
  const ir::Value* wraps_;
  const ir::Value* reciprocal_;
  Walk column_{};
  llvm::DenseMap<const ir::Instruction*, Walk> walks_;
};

}  // namespace brcc::passes
