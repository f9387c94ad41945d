// Finds the span of each value of a function that is not scheduled yet.
#pragma once

#include <optional>

#include "analysis/span.h"

namespace brcc::analysis {

class ValueSpans {
public:
  explicit ValueSpans(ir::Context& context) : context_(context), all_(context) {}

  const Positions& everywhere() const { return all_; }
  /// Those of `positions` in which a condition can have that truth.
  Positions where(Positions positions, const ir::Value* condition, bool truth);
  /// The numbers that a value can be at `positions`.
  Span at(const Positions& positions, const ir::Value* value);

private:
  /// Says that `less` is below `more`, or if not `isStrict` equal to it.
  struct Order {
    const ir::Value* less;
    const ir::Value* more;
    bool isStrict;
  };

  /// A loop's parameter that moves by `step` each turn, in one direction.
  struct Counter {
    Span first;
    /// These two are mirrored if it counts down, so that the step is positive.
    Span step;
    bool countsDown;
    const ir::Value* next;
    /// Where it stops counting, or null.
    const ir::Value* ceiling;
  };

  static void collectOrders(const ir::Value* condition, bool truth, std::vector<Order>& orders);

  Span exact(const ir::Value* value) { return at(all_, value); }
  Span congruent(const ir::Value* value);
  Span derive(const ir::Value* value);
  std::optional<Span> deriveResult(const ir::Instruction& instruction, const ir::Value* result);
  std::optional<Span> deriveArithmetic(const ir::Instruction& instruction);
  std::optional<Span> deriveWithConstant(const ir::Instruction& instruction, double constant);
  Span choose(const ir::Value* condition, const ir::Value* whenTrue, const ir::Value* whenFalse);

  std::optional<Span> deriveParameter(const ir::Instruction& loop, size_t index);
  std::optional<Counter> counterOf(const ir::Instruction& loop, size_t index);
  std::optional<Span> spanUpToLimit(const ir::Instruction& loop, size_t index,
                                    const Counter& counter);

  ir::Context& context_;
  Positions all_;
  llvm::DenseMap<const ir::Value*, Span> known_;
  unsigned depth_ = 0;
};

}  // namespace brcc::analysis
