// Lowers a kernel to its entry points: what one instance does, before it is scheduled on a device.
#pragma once

#include "lower/arithmetic.h"
#include "lower/layout.h"
#include "lower/sites.h"
#include "support/diagnostics.h"

namespace brcc::lower {

struct Kernel {
  const sema::Function& function;
  const Layout& layout;
  ir::Context& context;
  Sites& sites;
  FloatRules floatRules;
  bool checksBounds;
  Diagnostics& diagnostics;

  /// A function with this kernel's arguments and no body.
  ir::Function emptyFunction() const;
};

/// Reads the inputs, runs the body and writes the outputs, pushes included.
ir::Function lowerMap(const Kernel& kernel);
/// The first pass of a kernel with vouts. See Note [Pushes] in brook/abi.h.
ir::Function lowerPushCount(const Kernel& kernel);

/// The two entries of a reduce function. See Note [Folds] in brook/abi.h. Defined in folds.cpp.
ir::Function lowerFold(const Kernel& kernel);
ir::Function lowerGroupFold(const Kernel& kernel, uint32_t groupSize);
/// The body of a reduce function by itself. The block's parameters are the leaves of the
/// accumulator and then those of the element, and it yields the new accumulator.
ir::Block lowerStep(const Kernel& kernel);

}  // namespace brcc::lower
