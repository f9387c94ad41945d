// Chooses how a task walks its rows, from what a kernel does with its position.
#pragma once

#include "analysis/taps.h"
#include "passes/cpu/small_cells.h"
#include "passes/passes.h"

namespace brcc::passes {

/// The rows that are jammed where a gather runs down columns.
inline constexpr unsigned kMergedColumns = 4;

struct RowPlan {
  /// Whether a sweep may run on past the end of a row. See wrap_rows.h.
  enum class Wrapping : uint8_t {
    Never,
    /// The kernel gains little from y being uniform, so one body serves all widths.
    InPlace,
    /// Short rows get a body of their own.
    Apart,
  };

  Wrapping wrapping = Wrapping::Never;
  /// Rows up to this long wrap as well as narrow ones, if no stream has gaps between them.
  unsigned widestDenseRow = 0;
  /// The loads of a body that stands apart which stay wide. See wrap_taps.h.
  analysis::Taps taps;
  /// Small rows and planes may get a body of their own. See small_cells.h.
  std::optional<CellPlan> cells;
  /// How many rows share a sweep. See jam_rows.h.
  unsigned jammedRows = 1;
  /// Whether jammed rows gather from neighbouring columns.
  bool readsColumns = false;
  /// If not 0, a band of so many rows is walked in strips this wide, each from top to bottom.
  unsigned bandRows = 0;
  unsigned stripWidth = 0;
};

RowPlan planRows(const ir::Function& function, const analysis::OwnElements& own,
                 const Target& target);

}  // namespace brcc::passes
