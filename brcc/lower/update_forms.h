// Matches the value that is assigned to an accumulator against the forms of an update.
#pragma once

#include "lower/cell_names.h"
#include "lower/updates.h"

namespace brcc::lower {

/// Looks at one assignment, and notes in `updates` what lowering must know of it.
class UpdateMatcher {
public:
  /// None means that the cell keeps its value, and no result that this is no update.
  using Match = std::optional<Operation>;

  UpdateMatcher(const AccumulatorScope& scope, const sema::Expr& target, Updates& updates);

  const CellNames& cells() const { return cells_; }
  /// What `target = value` does to one of its leaves.
  Match assign(const sema::Expr& value, unsigned leaf);
  /// What `if (condition) target = term` does to a scalar.
  Match assignIf(const sema::Expr& condition, const sema::Expr& term);

private:
  // Each follows one component of an expression down to the cell.
  Match follow(const sema::Expr& expr, unsigned component);
  Match followOperands(const sema::Expr& expr, Operation operation, unsigned component);
  Match followLogic(const sema::Expr& expr, unsigned component);
  Match followBuiltin(const sema::Expr& expr, unsigned component);
  Match followCall(const sema::Expr& expr, unsigned component);
  Match followChoice(const sema::Expr& expr, unsigned component);
  Match followComparison(const sema::Expr& test, const sema::Expr& term, bool whenTermWins,
                         unsigned component);

  bool usesAccumulator(const sema::Expr& expr) const;
  /// Of the first two operands, the one that uses an accumulator, if the other does not.
  std::optional<unsigned> carrierOf(const sema::Expr& expr) const;
  void noteExtremum(const sema::Expr& expr, unsigned component, unsigned term, Operation operation,
                    bool whenTermWins = true);

  const AccumulatorScope& scope_;
  const sema::Expr& target_;
  Updates& updates_;
  CellNames cells_;
  std::vector<sema::Scalar> scalars_;
  /// The leaf of the target that is being followed.
  unsigned leaf_ = 0;
};

}  // namespace brcc::lower
