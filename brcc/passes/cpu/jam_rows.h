// Runs the instances of several rows in step, sharing their loops.
//
// In a matrix product, each turn then loads one vector of the right-hand matrix for all the rows,
// and their sums are chains that overlap. Each instance still does its own operations in its own
// order, so results keep their bits.
#pragma once

#include "ir/builder.h"
#include "passes/cpu/row_plan.h"

namespace brcc::passes {

/// Runs an instance's `body` at `position`, and in the jammed rows below it. Those beyond
/// `lastRow` repeat that row and store nothing. The body may write only to its own elements.
void jamRows(ir::Builder& builder, const ir::Block& body, const ir::Values& position,
             const RowPlan& plan, const ir::Value* lastRow);

}  // namespace brcc::passes
