#pragma once

#include <optional>

#include "ir/ir.h"

namespace brcc::passes {

/// One component of what the elements 1, 2 and 3 give as (1, 2), 3 and as 1, (2, 3).
struct Regrouping {
  double fromLeft;
  double fromRight;
};

/// Gives evidence that a reduce function is not associative, if it finds any. See lowerStep.
std::optional<Regrouping> refuteAssociativity(ir::Context& context, const ir::Block& step);

}  // namespace brcc::passes
