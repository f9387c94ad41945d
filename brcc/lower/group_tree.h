// Joins the values of a work-group's items, in order.
#pragma once

#include "ir/builder.h"

namespace brcc::lower {

using Join = llvm::function_ref<ir::Values(const ir::Values& earlier, const ir::Values& later)>;

/// Gives item 0 the join of what the first `count` items own. The whole group must take part.
ir::Values joinGroup(ir::Builder& b, ir::Values own, const ir::Value* count, uint32_t groupSize,
                     Join join);

/// The builder makes each operation once and orders the operands of commutative ones. So if joining
/// two unknown values of these types gives the very same values both ways round, it always does.
bool commutes(ir::Builder& b, llvm::ArrayRef<ir::Scalar> scalars, Join join);

/// Values of which the builder knows nothing.
ir::Values unknownValues(ir::Builder& b, llvm::ArrayRef<ir::Scalar> scalars);

}  // namespace brcc::lower
