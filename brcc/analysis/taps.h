// Finds the gathers of a stencil: those whose x and y each follow from the position on that axis.
//
// The affine analysis then says, axis by axis, how far from the instance a tap reads and where it
// meets the border. Together, a kernel's taps are its footprint.
#pragma once

#include "analysis/affine.h"
#include "analysis/coordinates.h"

namespace brcc::analysis {

/// A coordinate that is a function of the position on one axis, and of the launch's arguments.
class AxisFunction {
public:
  static std::optional<AxisFunction> match(const ir::Value* coordinate, unsigned axis);

  /// Where the coordinate is the position plus an offset. Both build outside the instance's body.
  std::optional<Affine> affine(ir::Builder& b) const;
  const ir::Value* evaluate(ir::Builder& b, const ir::Value* position) const;

private:
  /// From the Position on, each takes the result of the one before.
  std::vector<const ir::Instruction*> steps_;
};

struct Tap : Coordinates {
  AxisFunction x;
  AxisFunction y;
  /// The offset along x, which is a constant.
  int64_t reach;
};

using Taps = llvm::MapVector<const ir::Instruction*, Tap>;
/// Of a function that is not scheduled yet. Their z and w may be anything.
Taps findTaps(const ir::Function& function, const OwnElements& own);

}  // namespace brcc::analysis
