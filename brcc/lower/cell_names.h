// Which cells of the accumulators the expressions of a reduce function name. See lower/updates.h.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "sema/tree.h"

namespace brcc::lower {

/// A cell, or with indices that are known only at run time, one of several.
struct CellName {
  struct Subscript {
    const sema::Expr* index;
    unsigned stride;
    unsigned count;
  };

  /// Whether both are sure to be the same cell, if they are evaluated one after the other.
  bool operator==(const CellName& other) const;
  /// The distances from `first` of all the cells that it may be.
  std::vector<unsigned> offsets() const;

  unsigned first;
  llvm::SmallVector<Subscript, 1> subscripts;
};

using CellNames = std::vector<CellName>;

/// The variables that stand for accumulators in one call of a function.
class AccumulatorScope {
public:
  void bind(const sema::Variable& variable, CellNames cells) {
    variables_[&variable] = std::move(cells);
  }

  /// A name for each leaf of a place in an accumulator. Any other expression has none.
  CellNames cellsOf(const sema::Expr& place) const;
  /// The first use of an accumulator in an expression, or null.
  const sema::Expr* firstUse(const sema::Expr& expr) const;

private:
  llvm::DenseMap<const sema::Variable*, CellNames> variables_;
};

/// Whether the node itself, apart from its operands, changes or prints anything.
bool hasEffect(const sema::Expr& expr);
/// Whether evaluating it changes nothing and prints nothing.
bool isPure(const sema::Expr& expr);
/// Whether both are pure, and written alike.
bool isSameValue(const sema::Expr& a, const sema::Expr& b);

}  // namespace brcc::lower
