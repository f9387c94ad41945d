// Values of a widened row that repeat with every step, such as the colour on a chessboard.
#pragma once

#include "ir/builder.h"

namespace brcc::analysis {

/// The remainder by a power of two of a sum in which the position occurs once.
class Periodic {
public:
  using IsValue = llvm::function_ref<bool(const ir::Value*)>;

  /// Nothing unless the period divides `step`.
  static std::optional<Periodic> match(const ir::Instruction& instruction, uint64_t step,
                                       IsValue isPosition, IsValue isInvariant);

  using Map = llvm::function_ref<const ir::Value*(const ir::Value*)>;
  /// Whether it does repeat from `first` to `last`. A signed remainder does so only on one side of
  /// 0.
  const ir::Value* repeats(ir::Builder& b, const ir::Value* first, const ir::Value* last,
                           Map map) const;
  /// What it is at a position, where it repeats. `map` gives the invariants.
  const ir::Value* at(ir::Builder& b, const ir::Value* position, Map map) const;

private:
  /// Adds the steps that make the value, and says whether there are such.
  bool trace(const ir::Value* value, IsValue isPosition, IsValue isInvariant);
  const ir::Value* sumAt(ir::Builder& b, const ir::Value* position, Map map) const;

  /// Each comes after its operands, and the last gives the sum.
  std::vector<const ir::Instruction*> steps_;
  const ir::Value* position_ = nullptr;
  unsigned visits_ = 0;
  uint64_t mask_ = 0;
  bool isSignedRemainder_ = false;
};

}  // namespace brcc::analysis
