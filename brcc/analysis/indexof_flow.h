// Follows the floats that are computed from `indexof`, to where they are taken as whole numbers.
#pragma once

#include <optional>

#include "analysis/dependence.h"

namespace brcc::analysis {

/// The Position or Resize that this float is converted from, if it is a component of `indexof`.
const ir::Instruction* positionBehind(const ir::Value* value);

/// Whether it is arithmetic on floats that gives whole numbers, or their quotient, from such.
bool keepsWhole(const ir::Instruction& instruction);

/// The divisor, if it divides by a constant power of two. The builder makes that a product.
std::optional<int64_t> constantDivisor(const ir::Instruction& instruction);

class IndexofFlow {
public:
  explicit IndexofFlow(const ir::Block& body);

  /// Whether it comes from `indexof` through such arithmetic, branches and loops.
  bool isDerived(const ir::Value* value) const { return derived_.contains(value); }
  /// Whether it differs between the instances of a row.
  bool varies(const ir::Value* value) const { return alongRow_.holdsFor(value); }
  /// Whether a derived value varies other than in even steps, so that each lane must compute it.
  bool isIrregular(const ir::Value* value) const { return irregular_.contains(value); }

  /// Whether it takes a derived value as a whole number: as an index, in a conversion, or in a
  /// comparison with a bound.
  bool isUse(const ir::Instruction& instruction) const { return uses_.contains(&instruction); }
  bool hasUses() const { return !uses_.empty(); }
  /// Whether some use is computed from it.
  bool isNeeded(const ir::Value* value) const { return needed_.contains(value); }
  /// Of the two sides of a comparison that is a use, the one that is not the bound.
  size_t comparedSide(const ir::Instruction& comparison) const;

private:
  using Edges = llvm::DenseMap<const ir::Value*, ir::Values>;
  using Set = llvm::DenseSet<const ir::Value*>;

  static Set closure(ir::Values start, const Edges& edges);
  void connect(const ir::Instruction& instruction);
  bool startsIrregularity(const ir::Value* value) const;
  void findUses(const ir::Block& body);

  Dependence alongRow_;
  /// From a float to those that are computed from it, and back.
  Edges users_;
  Edges sources_;
  Set derived_;
  Set irregular_;
  Set needed_;
  llvm::DenseSet<const ir::Instruction*> uses_;
};

}  // namespace brcc::analysis
