// Finds the values that depend on given sources, through data or through control. With the
// instance's position as the source, what is left is uniform: the same for all that run together.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "ir/ir.h"

namespace brcc::analysis {

class Dependence {
public:
  using Test = llvm::function_ref<bool(const ir::Instruction&)>;

  /// A source's results, or the parameter of a sweep, depend on it whatever its operands are.
  /// Nothing depends on a source by way of an opaque instruction.
  Dependence(const ir::Block& body, Test isSource, Test isOpaque = nullptr);

  bool holdsFor(const ir::Value* value) const { return dependent_.contains(value); }
  /// Whether the choice of an If's arm, or the turn in which a Loop ends, depends on a source.
  bool steers(const ir::Instruction& control) const;

private:
  llvm::DenseSet<const ir::Value*> dependent_;
};

/// Whether each instance gets results of its own even from equal operands.
bool isPerInstance(const ir::Instruction& instruction);
/// What varies within a work-group, before scheduling.
Dependence varyingInGroup(const ir::Function& function);

}  // namespace brcc::analysis
