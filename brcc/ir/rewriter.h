// Rebuilds a function instruction by instruction. A pass overrides `rewrite` for the instructions
// that it changes, and leaves the rest to `copy`.
#pragma once

#include "ir/builder.h"

namespace brcc::ir {

class Rewriter {
public:
  explicit Rewriter(Builder& builder) : b(builder) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  /// Replaces the function's body by its rewritten form.
  void run(Function& function);
  /// Rewrites a block's instructions where the builder stands, and returns its new yields.
  Values inlineBlock(const Block& block);
  void visit(const Instruction& instruction);

  /// What an old value has become.
  virtual const Value* map(const Value* old);
  Values mapAll(llvm::ArrayRef<const Value*> old);
  void bind(llvm::ArrayRef<const Value*> old, llvm::ArrayRef<const Value*> fresh);

protected:
  virtual void rewrite(const Instruction& instruction) { copy(instruction); }
  void copy(const Instruction& instruction);

  Builder& b;

private:
  void copyLoop(const Instruction& loop);

  llvm::DenseMap<const Value*, const Value*> values_;
};

}  // namespace brcc::ir
