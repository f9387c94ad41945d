// The part of the domain in which a stencil meets no border. There, each of its taps is the
// position plus a constant, whatever clamps or wraps the kernel and its gathers put around that.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "analysis/coordinates.h"

namespace brcc::passes {

class Interior {
public:
  /// x, y and z.
  using Position = std::array<const ir::Value*, 3>;

  /// A load of the element `column` places along x from the instance's own.
  struct Tap {
    analysis::Coordinates coordinates;
    int64_t column;
  };

  Interior(const ir::Function& instance, const analysis::OwnElements& own);

  const llvm::MapVector<const ir::Instruction*, Tap>& taps() const { return taps_; }

  /// Whether the `width` instances from `first` on all lie in it.
  const ir::Value* holds(ir::Builder& b, const Position& first, unsigned width);
  /// The index, as a u32, at which the row of a tap starts.
  const ir::Value* startOfRow(ir::Builder& b, const Tap& tap, const Position& position);

private:
  /// The position on an axis, plus a constant.
  struct Shifted {
    unsigned axis;
    int64_t by;
  };

  /// What is assumed of the position on each axis.
  struct Limits {
    std::array<int64_t, 3> least{};
    /// position + offset <= bound, by axis and bound.
    llvm::MapVector<std::pair<unsigned, const ir::Value*>, int64_t> offsets;
  };

  std::optional<Tap> tapOf(const ir::Instruction& load, ir::Context& context);
  std::optional<Shifted> shiftOf(const ir::Value* value, unsigned depth = 0);
  std::optional<Shifted> shiftOfArithmetic(const ir::Instruction& instruction, unsigned depth);
  std::optional<bool> decide(const ir::Value* condition, unsigned depth);
  bool assumeAtLeast(Shifted value, const ir::Value* bound);
  bool assumeAtMost(Shifted value, const ir::Value* bound);
  bool isOfLaunch(const ir::Value* value) const {
    return !value->definer || ofLaunch_.contains(value);
  }
  const ir::Value* recompute(ir::Builder& b, const ir::Value* ofLaunch);

  llvm::MapVector<const ir::Instruction*, Tap> taps_;
  Limits limits_;
  /// Arithmetic on arguments alone, and what has been recomputed of it.
  llvm::DenseMap<const ir::Value*, const ir::Value*> ofLaunch_;
};

}  // namespace brcc::passes
