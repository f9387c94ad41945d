// The accumulators of a fold of terms, while its body runs on one element after another.
//
// Note [Partial results]
// Each cell starts from the identity of its operation, so the updates are lowered as they are
// written, and the results of two runs are joined by that same operation. Two kinds of cell have no
// identity, and so have a mark beside them, in a second variable of the accumulator's type:
// - The cells of an operator are marked once a term has arrived, and the first term replaces them.
// - A min or max of floats starts from an infinity and ignores NaN. Its mark tells a run whose
//   terms were all NaN, which gives NaN, from one without terms.
// A partial result is all the cells, and then the marks.
#pragma once

#include "lower/body.h"

namespace brcc::lower {

class Accumulators {
public:
  /// `bindings` has an item for each parameter, of which joins use the constants and the gathers.
  Accumulators(ir::Builder& builder, BodyLowering& body, const sema::Function& function,
               const Updates& updates, std::vector<Binding> bindings);

  const Updates& updates() const { return updates_; }
  /// One for each accumulator.
  llvm::ArrayRef<Place> places() const { return places_; }
  bool owns(const Place& place) const;

  /// For a place that an operator updates.
  const ir::Value* hasTerm(const Place& place);
  void markTerm(const Place& place);
  /// Notes terms of a min or a max of floats, for the leaves of a place from `firstLeaf` on.
  void markExtremes(const Place& place, unsigned firstLeaf, llvm::ArrayRef<const ir::Value*> terms);

  /// The partial result of no terms.
  ir::Values identity();
  void reset() { write(identity()); }
  ir::Values read();
  void write(const ir::Values& partial);
  ir::Values join(const ir::Values& earlier, const ir::Values& later);

  /// The cells as the user gets them, and a partial result that gives these cells.
  ir::Values finish(const ir::Values& partial);
  ir::Values resume(ir::Values cells);
  /// Whether any of the cells [first, end) needs a term and has had none.
  const ir::Value* isVacant(const ir::Values& partial, unsigned first, unsigned end);

private:
  Place marksOf(Place place) const;
  const ir::Value* markOf(const ir::Values& partial, unsigned cell) const;
  ir::Values joinByOperator(const Updates::OperatorPart& part, const ir::Values& earlier,
                            const ir::Values& later);

  ir::Builder& b;
  BodyLowering& body_;
  State& state_;
  const sema::Function& function_;
  const Updates& updates_;
  std::vector<Binding> bindings_;
  /// Of each cell.
  std::vector<ir::Scalar> scalars_;
  std::vector<unsigned> markedCells_;
  std::vector<Place> places_;
  /// By the array and the number of an accumulator's column.
  llvm::DenseMap<std::pair<const ir::Memory*, unsigned>, Column> markColumns_;
};

/// The type of each number of a partial result.
std::vector<ir::Scalar> partialScalars(const sema::Function& function, const Updates& updates);

}  // namespace brcc::lower
