// Finds where each gather can be read, relative to the instance. See Note [Footprints] in
// brook/abi.h.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <optional>

#include "analysis/bound.h"

namespace brcc::analysis {

/// On one axis, a coordinate is floor(scale * position) + [low, high] before it is clamped, in the
/// calls where the margin is not negative.
struct Reach {
  double scale;
  Bound low;
  Bound high;
  Bound margin;
};

/// An axis has no reach if it is unknown.
using Footprint = std::array<std::optional<Reach>, brook::abi::kMaxRank>;

/// Of a function that is not scheduled yet.
Footprint findFootprint(const ir::Function& function, const ir::Memory& gather);

/// Such as "x + [-1, 1], 2 * y + [0, r]", for the first `rank` axes.
std::string describe(const Footprint& footprint, unsigned rank);

/// The cost of a function without the arithmetic of its indices, most of which a row shares.
uint64_t workOf(const ir::Function& function);

}  // namespace brcc::analysis
