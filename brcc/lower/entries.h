// Lowers a kernel to its entry points: what one instance does, before it is scheduled on a device.
#pragma once

#include "lower/arithmetic.h"
#include "lower/layout.h"
#include "lower/sites.h"
#include "lower/updates.h"
#include "support/diagnostics.h"

namespace brcc::debug {
struct Annotations;
}  // namespace brcc::debug

namespace brcc::lower {

class BodyLowering;
struct Place;

struct Kernel {
  const sema::Function& function;
  const Layout& layout;
  /// Has this function if it reduces, and those that it takes steps of a scan with.
  const Reducers& reducers;
  ir::Context& context;
  Sites& sites;
  FloatRules floatRules;
  bool checksBounds;
  Diagnostics& diagnostics;
  /// Set for the debugger's form of one entry point.
  debug::Annotations* annotations = nullptr;

  /// A function with this kernel's arguments and no body.
  ir::Function emptyFunction() const;
};

/// Reads the inputs, runs the body and writes the outputs, pushes included.
ir::Function lowerMap(const Kernel& kernel);
/// The first pass of a kernel with vouts. See Note [Pushes] in brook/abi.h.
ir::Function lowerPushCount(const Kernel& kernel);
/// What lowerMap does, at the body's position and with these places for the accumulators. If
/// `column` is given, it is x as a u64, and lies in every input as it is, with no resizing.
void runElement(const Kernel& kernel, ir::Builder& builder, BodyLowering& body,
                llvm::ArrayRef<Place> accumulators, const ir::Value* column);

/// The two entries of an operator. See Note [Folds] in brook/abi.h. Defined in folds.cpp.
ir::Function lowerFold(const Kernel& kernel);
ir::Function lowerGroupFold(const Kernel& kernel, uint32_t groupSize);
/// The body of a reduce function by itself. The block's parameters are the leaves of the
/// accumulator and then those of the element, and it yields the new accumulator.
ir::Block lowerStep(const Kernel& kernel);

/// The three entries of a fold of terms. See Note [Folds of terms] in brook/abi.h. Defined in
/// term_folds.cpp.
ir::Function lowerTerms(const Kernel& kernel, uint64_t elementCost);
ir::Function lowerGroupTerms(const Kernel& kernel, uint32_t groupSize, uint64_t elementCost);
ir::Function lowerJoin(const Kernel& kernel);
/// What they do for one element of a domain with that many axes, for analyses. It is no entry.
ir::Function lowerElement(const Kernel& kernel, unsigned axes);
/// Of a fold with the parameters of an operator: whether each term is the element itself.
bool takesElementsAsTerms(const Kernel& kernel);

}  // namespace brcc::lower
