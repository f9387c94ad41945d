// Recognises a fold of terms: a reduce function whose accumulators appear only in updates, such as
// `a += e`, whose terms use no accumulator. docs/language.md lists the forms.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "sema/tree.h"

namespace brcc::lower {

/// How the terms of one number are combined. Any and All are `||` and `&&`.
enum class Operation : uint8_t { None, Add, Multiply, And, Or, Xor, Any, All, Min, Max, Operator };

/// A cell is one number of an accumulator. They are counted over the leaves of all of them.
struct Updates {
  /// The cells that an operator updates together.
  struct OperatorPart {
    std::vector<unsigned> cells;
    /// One of the calls. Their arguments agree, but for the term.
    const sema::Expr* call;
    /// Whether every element gives it a term.
    bool isCertain = false;
  };

  /// A call of min or max, or a comparison that stands for one.
  struct Extremum {
    /// The place that is updated, and the leaf of it that the first component goes to.
    const sema::Expr* target;
    unsigned firstLeaf;
    /// Which of the two operands is the term.
    unsigned term;
    Operation operation;
    /// Of a comparison: its value where the term replaces the accumulator.
    bool whenTermWins;
  };

  bool mayLackTerms() const;

  /// For each cell; None if nothing updates it.
  std::vector<Operation> operations;
  std::vector<OperatorPart> operatorParts;
  llvm::DenseMap<const sema::Expr*, Extremum> extrema;
  llvm::DenseSet<const sema::Expr*> operatorCalls;
  /// Whether an operator could be meant instead: a cell stands in the middle of a sum or a product,
  /// as in `a = a + gap + x`.
  bool isAmbiguous = false;
};

/// What keeps a function from being a fold of terms.
struct Obstacle {
  Location location;
  std::string cause;
  std::string advice;
};

/// `isOperator` is asked about each reduce function that is given an accumulator.
std::variant<Updates, Obstacle> findUpdates(
    const sema::Function& function, llvm::function_ref<bool(const sema::Function&)> isOperator);

/// What a reduce function does where it is used to reduce or to scan.
struct Reducer {
  /// Set for a fold of terms.
  std::optional<Updates> updates;
  /// Whether joining two elements by the body itself is right: it is an operator, or a fold whose
  /// terms are the elements.
  bool joinsElements = false;
  /// If neither holds, the message for the user, and where the cause lies.
  std::string refusal;
  Location obstacle;
};

using Reducers = std::map<const sema::Function*, Reducer>;

/// The place of the first parameter with that role.
size_t parameterWith(const sema::Function& function, sema::Role role);

}  // namespace brcc::lower
