// Computes in 64-bit integers what a function computes in floats, for as long as all the numbers
// are whole.
#pragma once

#include <llvm/ADT/ScopedHashTable.h>

#include "analysis/indexof_flow.h"
#include "ir/rewriter.h"

namespace brcc::passes {

/// If `isWhole`, a float would be base + offset had nothing been rounded. What comes from the
/// position is in `base`, so a loop that steps an index changes only the offset, which lanes share.
struct Twin {
  const ir::Value* base;
  const ir::Value* offset;
  const ir::Value* isWhole;
};

/// A rewriter that can give the twin of an old float. It builds one where it is asked for, so that
/// one for a cold path costs nothing elsewhere. Only branches and loops carry theirs along.
class TwinRewriter : public ir::Rewriter {
public:
  TwinRewriter(ir::Builder& builder, const analysis::IndexofFlow& flow)
      : Rewriter(builder), flow_(flow) {}

protected:
  void rewrite(const ir::Instruction& instruction) override;

  Twin twinOf(const ir::Value* old);
  /// The twin of an old float after Floor, Ceil, Trunc or Coordinate. It may be a quotient.
  Twin twinOfRounded(const ir::Value* old, ir::Op rounding);
  const ir::Value* total(const Twin& twin) { return b.add(twin.base, twin.offset); }
  /// The whole part of a float as an i64, limited to far beyond any index. NaN gives the least.
  const ir::Value* toInteger(const ir::Value* number);

  /// Whether the floats are exact as they are, since none on the way to this one is large. That
  /// mostly follows from the launch alone.
  const ir::Value* staysSmall(const ir::Value* old);

  /// Runs what builds a nested block, whose twins are not valid outside it.
  ir::Values nested(ir::Builder::Body body);

  const analysis::IndexofFlow& flow_;

private:
  using Twins = llvm::ScopedHashTable<const ir::Value*, Twin>;
  using Sizes = llvm::DenseMap<const ir::Value*, const ir::Value*>;

  Twin twinOfArithmetic(const ir::Instruction& instruction);
  Twin twinOfValue(const ir::Value* number);
  Twin divide(const ir::Value* old, const Twin& dividend, const Twin& divisor, ir::Op rounding);
  const ir::Value* sizeOf(const ir::Value* old, Sizes& sizes, const ir::Value*& peak);
  /// A bound on the magnitudes of an old float, and of all on the way to it.
  const ir::Value* peakOf(const ir::Value* old);
  const ir::Value* integer(int64_t number) { return b.constant(ir::Scalar::I64, number); }

  bool isCarried(const ir::Value* old) const;
  /// The new values for `given`, and then the twins for those of `targets` that are carried.
  ir::Values pass(llvm::ArrayRef<const ir::Value*> given, const ir::Values& targets);
  void receive(const ir::Values& targets, llvm::ArrayRef<const ir::Value*> passed);

  Twins twins_;
  Twins::ScopeTy outermost_{twins_};
  const ir::Instruction* loop_ = nullptr;
  unsigned depth_ = 0;
};

}  // namespace brcc::passes
