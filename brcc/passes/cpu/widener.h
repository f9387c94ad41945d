// The state of the widening pass. Control flow is in widen.cpp, and memory in widen_memory.cpp.
#pragma once

#include "analysis/affine.h"
#include "analysis/dependence.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {

using analysis::Affine;

class Widener : public ir::Rewriter {
public:
  Widener(ir::Builder& builder, const ir::Function& function, const Target& target);

  const ir::Value* map(const ir::Value* old) override;

private:
  /// The lanes' indices as a uniform base plus what differs, which is kept narrow if it can be.
  struct Address {
    const ir::Value* base;
    const ir::Value* offsets;
  };

  /// An index that runs down a column: base + row * pitch.
  struct Column {
    const ir::Value* base;
    const ir::Value* pitch;
    Affine row;
  };

  /// The result of adding 0 or 1 to one counter: the takers got `first`, `first + 1` and so on.
  struct Tickets {
    const ir::Value* first;
    const ir::Value* takers;
  };

  void rewrite(const ir::Instruction& instruction) override;
  void chooseSweeps(const ir::Instruction& branch);
  void widenSweep(const ir::Instruction& sweep);
  bool deferIfAffine(const ir::Instruction& instruction);
  /// The new operands of an old instruction, with `moving` in place of those that vary.
  ir::Values operandsOf(const ir::Instruction& instruction, const ir::Value* moving);
  void widenIf(const ir::Instruction& branch);
  bool isCheap(const ir::Block& arm) const;
  ir::Values runArm(const ir::Block& arm, const ir::Value* condition);
  void widenLoop(const ir::Instruction& loop);
  /// Spreads each value over the lanes if the old value that it stands for varies.
  ir::Values shapeLike(ir::Values values, llvm::ArrayRef<const ir::Value*> old);
  ir::Values spread(ir::Values values);

  void widenLoad(const ir::Instruction& load);
  ir::Values gather(const ir::Instruction& load, const ir::Attribute& hint = {});
  ir::Values loadAtBorder(const ir::Instruction& load);
  ir::Values loadResizedByTwo(const ir::Instruction& load, const ir::Values& resizing,
                              llvm::ArrayRef<const ir::Instruction*> steps);
  ir::Values loadStrided(const ir::Instruction& load, const ir::Value* first, int64_t stride);
  std::optional<Column> asColumn(const ir::Value* oldIndex);
  ir::Values loadColumn(const ir::Instruction& load, const Column& column);
  void prefetchColumn(const ir::Memory& memory, const ir::Value* base, const ir::Value* first,
                      const ir::Value* step);
  ir::Values loadUnknown(const ir::Instruction& load);
  void widenStore(const ir::Instruction& store);
  const ir::Value* zeroWhereOff(const ir::Value* old);
  void widenAtomic(const ir::Instruction& atomic);
  void widenPrivate(const ir::Instruction& access);
  void storeBlended(const ir::Memory* array, const ir::Value* index, const ir::Value* value);
  Address splitIndex(const ir::Value* oldIndex);
  Address addressOf(const ir::Value* oldIndex);
  const ir::Value* firstIndex(const Affine& fact);
  const ir::Value* areAllActive();
  void remark(const ir::Instruction& instruction, const char* access);

  unsigned lanes_;
  Diagnostics* remarks_;
  analysis::Dependence varying_;
  /// Indices that come from loaded data, and so are not worth testing for a pattern.
  analysis::Dependence fromData_;
  analysis::AffineAnalysis affine_;
  llvm::DenseMap<const ir::Value*, Affine> facts_;
  llvm::DenseMap<const ir::Value*, Tickets> tickets_;
  llvm::DenseMap<const ir::Memory*, const ir::Memory*> privateArrays_;

  /// In the arm that a launch seldom takes, where small code matters more than speed.
  bool isCold_ = false;
  /// In a loop of the kernel's own.
  bool isInLoop_ = false;
  /// In a sweep: the position of lane 0 as an i64, the lanes that lie inside the sweep, and whether
  /// all do.
  const ir::Value* firstPosition_ = nullptr;
  const ir::Value* inside_ = nullptr;
  const ir::Value* isFull_ = nullptr;
  /// The lanes that are running. Null outside a sweep.
  const ir::Value* active_ = nullptr;
};

}  // namespace brcc::passes
