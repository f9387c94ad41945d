// The least and the greatest that each integer of up to 32 bits can be, in any lane.
#pragma once

#include "ir/ir.h"

namespace brcc::analysis {

struct Range {
  int64_t least;
  int64_t most;

  static Range of(ir::Scalar scalar);
  bool fits(ir::Scalar scalar) const {
    return least >= of(scalar).least && most <= of(scalar).most;
  }
};

class Ranges {
public:
  explicit Ranges(const ir::Block& body) { survey(body); }

  static bool covers(ir::Scalar scalar) {
    return ir::isInteger(scalar) && ir::bitsOf(scalar) <= 32;
  }
  /// Of a value whose type is covered.
  Range operator[](const ir::Value* value) const;

private:
  void survey(const ir::Block& block);
  /// As if the operation never wrapped.
  std::optional<Range> derive(const ir::Instruction& instruction) const;

  llvm::DenseMap<const ir::Value*, Range> known_;
};

}  // namespace brcc::analysis
