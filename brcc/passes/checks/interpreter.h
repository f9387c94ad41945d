// Runs a block on constants, with the builder's folding as its arithmetic. Floats are computed as
// doubles, so that rounding hardly shows.
#pragma once

#include <map>

#include "ir/builder.h"

namespace brcc::passes {

/// A value that is not known is null: the result of an overflow, of an operation that does not
/// fold, or of a loop that runs too long.
class Interpreter {
public:
  /// If `guessesLoads`, a stream holds some small numbers. Otherwise they are not known.
  Interpreter(ir::Builder& builder, bool guessesLoads) : b(builder), guessesLoads_(guessesLoads) {}

  /// A number in the form that stands for that type here.
  const ir::Value* number(ir::Scalar scalar, double value);
  void setArgument(const ir::Value* argument, double value) {
    values_[argument] = number(argument->scalar(), value);
  }

  /// What the block yields. Empty if any of it is not known or not finite.
  ir::Values run(const ir::Block& block, llvm::ArrayRef<const ir::Value*> parameters);

  /// The instructions that have run so far.
  uint64_t steps() const { return steps_; }
  /// The greatest magnitude of a float since the last call.
  double takeLargest() { return std::exchange(largest_, 0); }

private:
  enum class Flow : uint8_t { GoesOn, Breaks, IsLost };

  const ir::Value* valueOf(const ir::Value* value);
  ir::Values valuesOf(llvm::ArrayRef<const ir::Value*> values);
  void bind(llvm::ArrayRef<const ir::Value*> names, llvm::ArrayRef<const ir::Value*> values);
  /// A break leaves its results in `exit_`.
  Flow execute(const ir::Block& block);
  Flow execute(const ir::Instruction& instruction);
  Flow loop(const ir::Instruction& instruction);
  Flow access(const ir::Instruction& instruction, const ir::Values& operands);
  const ir::Value* compute(const ir::Instruction& instruction, const ir::Values& operands);

  ir::Builder& b;
  bool guessesLoads_;
  llvm::DenseMap<const ir::Value*, const ir::Value*> values_;
  std::map<std::pair<const ir::Memory*, uint64_t>, const ir::Value*> cells_;
  ir::Values exit_;
  uint64_t steps_ = 0;
  uint64_t lastStep_ = 0;
  double largest_ = 0;
};

/// The value of a constant of any type.
double numberIn(const ir::Value* constant);

}  // namespace brcc::passes
