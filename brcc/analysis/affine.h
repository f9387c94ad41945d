// Recognises the values that count from lane to lane, by one or by a small constant, so that an
// index made of them needs wide loads and not a gather.
//
// Indices in Brook are mostly floats, and are always clamped, so this is rarely true everywhere.
// Instead of proving it, the analysis computes the stretch of a row in which it is true. That is
// the interior of a stencil, and its bounds are uniform, so they are found once for the row.
#pragma once

#include <optional>

#include "ir/builder.h"

namespace brcc::analysis {

/// If `holds`, a value is exactly stride * x + offset at each position x in [first, last] of the
/// sweep. A 64-bit integer is only congruent to that. The members are uniform; the numbers are i64.
struct Affine {
  const ir::Value* offset;
  const ir::Value* first;
  const ir::Value* last;
  const ir::Value* holds;
  int64_t stride = 1;
  /// Whether it holds only if some factor is 1, which it may well never be.
  bool isGuess = false;
};

class AffineAnalysis {
public:
  explicit AffineAnalysis(ir::Builder& builder) : b(builder) {}

  /// The fact about the position itself.
  Affine position();

  /// The fact about a pure instruction's result. One operand is affine, and `uniform` has the
  /// values of the others, with null in its place.
  std::optional<Affine> derive(const ir::Instruction& instruction, Affine operand,
                               llvm::ArrayRef<const ir::Value*> uniform);

  /// Whether the fact covers all the lanes that start at position `x`, an i64.
  const ir::Value* covers(const Affine& fact, const ir::Value* x, unsigned lanes);

private:
  const ir::Value* whole(Affine& fact, const ir::Value* uniform);
  bool scale(Affine& fact, const ir::Value* factor);
  void takePeriod(Affine& fact, const ir::Value* period);
  const ir::Value* divideDown(const ir::Value* number, int64_t divisor);
  void requireAtLeast(Affine& fact, ir::Operand least);
  void requireAtMost(Affine& fact, ir::Operand most);
  void requireExactIn(Affine& fact, ir::Scalar scalar);
  void requireSmall(Affine& fact, const ir::Value* number);
  void makeExact(Affine& fact, ir::Scalar scalar);

  ir::Builder& b;
};

}  // namespace brcc::analysis
