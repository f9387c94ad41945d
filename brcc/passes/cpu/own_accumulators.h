#pragma once

#include "analysis/accumulation.h"

namespace brcc::passes {

/// A function that has been through `compileForCpu`, with plain loads and stores in place of the
/// atomics on buffers that its thread has to itself.
ir::Function ownAccumulators(ir::Function function, const analysis::Accumulated& owned);

}  // namespace brcc::passes
