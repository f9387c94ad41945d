// Follows one cell through calls that take it by value. So `sum += a * b` is an update of a struct
// whose `operator+` adds member by member, just as it is one of a float.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "lower/updates.h"

namespace brcc::lower {

/// What a number has to do with the cell. It is a term if it uses no accumulator.
struct Trace {
  bool usesAccumulator = false;
  /// Set if it is the cell, combined with terms by this operation alone.
  std::optional<Operation> operation = std::nullopt;
  /// See Updates::isAmbiguous.
  bool isAmbiguous = false;
};

/// One for each leaf of a value.
using Traces = std::vector<Trace>;

class CellTracer {
public:
  /// Gives the traces of what names a part of an accumulator, and nothing for anything else.
  using Origins = llvm::function_ref<std::optional<Traces>(const sema::Expr&)>;

  CellTracer(sema::Scalar cell, Origins origins) : cell_(cell), origins_(origins) {}

  /// In callees the cell may lie in loops that count to a constant, but under no condition.
  Trace traceOf(const sema::Expr& expr, unsigned leaf);

private:
  struct Frame {
    llvm::DenseMap<const sema::Variable*, Traces> variables;
    std::optional<Traces> result;
    /// Of the loops that are being stepped through.
    llvm::DenseMap<const sema::Variable*, int64_t> counters;
  };

  using Leaves = std::optional<std::vector<unsigned>>;

  Leaves pickedLeaves(const sema::Expr& part) const;
  Leaves leavesOfPlace(const sema::Expr& place) const;
  Traces trace(const sema::Expr& expr);
  Traces combine(const sema::Expr& expr, const std::vector<Traces>& operands) const;
  Traces call(const sema::Expr& expr, const std::vector<Traces>& arguments);
  void run(const sema::Stmt& stmt);
  bool runCountedLoop(const sema::Stmt& block);
  void assign(const sema::Expr& expr);
  void requireTerms(const sema::Stmt& stmt);

  sema::Scalar cell_;
  Origins origins_;
  /// Null outside the callees.
  Frame* frame_ = nullptr;
  /// The place of the innermost assignment, or null in the one that is being matched.
  const sema::Expr* assigned_ = nullptr;
  /// Set once an accumulator has reached what cannot be followed.
  bool isLost_ = false;
  unsigned steps_ = 0;
};

}  // namespace brcc::lower
