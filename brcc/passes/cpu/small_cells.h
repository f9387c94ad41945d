// A body for streams whose last extents are small, as in <n, 3> or <n, 4, 4>.
//
// A *cell* is one such row or plane. After a *period* that is a multiple of both the cell and the
// lanes, each lane is at the same place in its cell again. So the sweep covers one period, and
// every step loops over the periods that follow. In that loop the lanes of a gather keep their
// distances, and only its base moves: the gather becomes a load and a fixed permutation.
#pragma once

#include "analysis/taps.h"
#include "ir/launch.h"

namespace brcc::passes {

/// A gather each of whose coordinates is uniform, follows x alone, or is y or z plus an offset.
struct CellGather : analysis::Coordinates {
  /// Where a coordinate follows y or z: that axis, and how.
  std::array<std::optional<std::pair<unsigned, analysis::AxisFunction>>, brook::abi::kMaxRank> rule;
  std::array<bool, brook::abi::kMaxRank> followsX;

  /// Whether any coordinate follows y, or z.
  bool follows(unsigned axis) const;
};

using CellGathers = llvm::MapVector<const ir::Instruction*, CellGather>;
CellGathers findCellGathers(const ir::Function& function, const analysis::OwnElements& own);
/// Whether one picks a column by a small number in a row that moves, has a number for each column,
/// or has x for its plane.
bool suggestShortRows(const CellGathers& gathers, ir::Context& context);

struct CellPlan {
  CellGathers gathers;
  unsigned widestRow;
};

class CellWalker {
public:
  CellWalker(ir::Builder& builder, const ir::Function& function, const analysis::OwnElements& own,
             const CellPlan& plan, unsigned lanes);

  /// Whether the launch has small cells, and streams that suit this body.
  const ir::Value* applies() const { return applies_; }
  /// How many of the `left` units from `at` on the body can take. That may be none.
  const ir::Value* measure(const ir::Values& at, const ir::Value* left);
  void run(const ir::Values& at, const ir::Value* length);

private:
  /// A row or a plane as the cell, with the axis along which cells follow each other.
  struct Choice {
    const ir::Value* holds;
    /// The positions on that axis at which no gather meets a border, as i64s.
    const ir::Value* first;
    const ir::Value* last;
  };

  Choice consider(unsigned axis, const ir::Value* cell);
  const ir::Value* byCell(ir::Operand ofRows, ir::Operand ofPlanes);
  const ir::Value* placeInCell(const ir::Values& at);

  ir::Builder& b;
  const ir::Function& function_;
  const analysis::OwnElements& own_;
  const CellGathers& gathers_;
  ir::LaunchValues launch_;
  unsigned lanes_;

  const ir::Value* applies_;
  const ir::Value* hasPlanes_;
  const ir::Value* cell_;
  const ir::Value* period_;
  const ir::Value* first_;
  const ir::Value* last_;
};

}  // namespace brcc::passes
