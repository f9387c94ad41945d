// Indices that are just the counter of a loop.
#pragma once

#include "ir/ir.h"

namespace brcc::analysis {

/// `result` is the counter, clamped to [0, last]. Where it is computed, 0 <= counter < end.
struct CounterClamp {
  const ir::Value* result = nullptr;
  const ir::Value* counter = nullptr;
  const ir::Value* end = nullptr;
  const ir::Value* last = nullptr;
};

/// Whether it is an argument less 1, like the bound of a clamp that lowering has made.
bool isLastOfAxis(const ir::Value* value);

/// There are none unless the instruction is a loop.
std::vector<CounterClamp> findCounterClamps(const ir::Instruction& loop);

}  // namespace brcc::analysis
