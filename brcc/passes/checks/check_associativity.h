#pragma once

#include <optional>

#include "ir/ir.h"

namespace brcc::passes {

/// Three elements, and what they give as (x, y), z and as x, (y, z). Each is a list of its leaves.
struct Regrouping {
  std::array<std::vector<double>, 3> elements;
  std::vector<double> fromLeft;
  std::vector<double> fromRight;
};

/// What to make of a fault that shows only with elements that the function may not be meant for, or
/// with guesses at its gathers and integer constants. Those may be related in a way that makes it
/// associative, as the table of a group is, or a modulus and its inverse.
enum class Doubt : uint8_t { Acquits, Convicts };

/// Gives evidence that a reduce function is not associative, if it finds any. See lowerStep.
std::optional<Regrouping> refuteAssociativity(ir::Context& context, const ir::Block& step,
                                              Doubt doubt);

}  // namespace brcc::passes
