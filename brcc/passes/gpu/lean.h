// The GPU form's kernels for common calls. See Note [Lean entries] in brook/abi.h.
#pragma once

#include <optional>

#include "analysis/coordinates.h"
#include "ir/rewriter.h"

namespace brcc::passes {

/// What the passes need to know of a kernel's parameters.
struct LeanCall {
  /// The offsets of its gathers and scatters, which are 0.
  ir::Values zeros;
  /// If not, the domain of a dense call is one row.
  bool usesPosition;
};

/// Rewrites an instance on the promises of the lean entry: it resizes nothing, and computes each
/// index in 32 bits.
class LeanRewriter : public ir::Rewriter {
public:
  LeanRewriter(ir::Builder& builder, const LeanCall& call, const analysis::OwnElements& own);

protected:
  void rewrite(const ir::Instruction& instruction) override;
  virtual const ir::Value* position(unsigned axis);

  const analysis::OwnElements& own_;

private:
  const ir::Value* indexOf(const ir::Instruction& access);
  const ir::Value* lowWord(const ir::Value* index);
};

void assumeLeanCall(ir::Function& function, const LeanCall& call);

/// Marks the short loops over memory in a finished function.
void askToUnroll(ir::Function& function);

struct DenseEntry {
  ir::Function function;
  /// The instances of one work-item.
  unsigned width;
};

/// Schedules a map so that a work-item moves several neighbours at once, and gives a stencil an
/// interior. Nothing if that gains little.
std::optional<DenseEntry> scheduleDense(const ir::Function& instance, const LeanCall& call);

}  // namespace brcc::passes
