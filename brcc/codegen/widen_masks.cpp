// LLVM narrows every mask to a vector of bits. Without registers for those, its back end keeps them
// in bytes, so it packs the result of each comparison and unpacks it again for each use.
#include "codegen/widen_masks.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace brcc::codegen {
namespace {

using llvm::Instruction;
using llvm::Value;

bool isMask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

/// Whether it makes a mask from masks, lane by lane.
bool isLogic(const Value* value) {
  const auto* each = llvm::dyn_cast<Instruction>(value);
  return each && isMask(each) &&
         (each->isBitwiseLogicOp() ||
          llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(each));
}

class MaskWidener {
public:
  explicit MaskWidener(llvm::Function& function) {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
      for (Instruction& each : *block)
        if (isLogic(&each)) logic_.push_back(&each);
    }
  }

  void run() {
    chooseWidths();
    for (Instruction* each : logic_) wide_[each] = widen(*each);
    for (Instruction* each : logic_) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(each)) complete(*phi);
    }
    for (Instruction* each : logic_) narrowForUsers(*each);
    for (Instruction* each : logic_) {
      each->replaceAllUsesWith(llvm::PoisonValue::get(each->getType()));
      each->eraseFromParent();
    }
  }

private:
  /// Masks that meet have one width: that of their widest comparison, but 64 bits only if all are.
  void chooseWidths() {
    for (Instruction* each : logic_) {
      families_.insert(each);
      for (Value* operand : each->operands())
        if (isLogic(operand)) families_.unionSets(each, operand);
    }
    for (Instruction* each : logic_) {
      unsigned& widths = comparedWidths_[families_.getLeaderValue(each)];
      for (const Value* operand : each->operands()) {
        if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(operand);
            comparison && isMask(comparison)) {
          widths |= llvm::bit_ceil(comparison->getOperand(0)->getType()->getScalarSizeInBits());
        }
      }
    }
  }

  llvm::Type* wideTypeOf(Instruction& logic) {
    const unsigned widths = comparedWidths_[families_.getLeaderValue(&logic)];
    const unsigned bits = widths == 64 ? 64 : widths % 64 < 8 ? 32 : llvm::bit_floor(widths % 64);
    return logic.getType()->getWithNewBitWidth(bits);
  }

  /// `builder` stands where the mask is used.
  Value* wideOf(Value* mask, llvm::Type* type, llvm::IRBuilder<>& builder) {
    if (Value* known = wide_.lookup(mask)) return known;
    auto* definer = llvm::dyn_cast<Instruction>(mask);
    if (!definer) return builder.CreateSExt(mask, type);
    // Right behind a comparison, this costs nothing.
    Value*& extended = extended_[{mask, type}];
    if (!extended) extended = llvm::IRBuilder<>(definer->getNextNode()).CreateSExt(mask, type);
    return extended;
  }

  Value* widen(Instruction& logic) {
    llvm::Type* type = wideTypeOf(logic);
    llvm::IRBuilder<> builder(&logic);
    if (llvm::isa<llvm::PHINode>(logic)) return builder.CreatePHI(type, logic.getNumOperands());
    const auto operand = [&](unsigned i) { return wideOf(logic.getOperand(i), type, builder); };
    if (llvm::isa<llvm::FreezeInst>(logic)) return builder.CreateFreeze(operand(0));
    Value* second = operand(1);
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&logic))
      return builder.CreateBinOp(binary->getOpcode(), operand(0), second);
    Value* third = operand(2);
    if (!isMask(logic.getOperand(0)))
      return builder.CreateSelect(logic.getOperand(0), second, third);
    // Unlike a select, `and` and `or` would pass on poison from a lane that is not chosen.
    const auto defined = [&](Value* arm) {
      return llvm::isa<llvm::Constant>(arm) ? arm : builder.CreateFreeze(arm);
    };
    Value* condition = operand(0);
    Value* chosen = builder.CreateAnd(condition, defined(second));
    Value* other = builder.CreateAnd(builder.CreateNot(condition), defined(third));
    return builder.CreateOr(chosen, other);
  }

  void complete(llvm::PHINode& narrow) {
    auto* wide = llvm::cast<llvm::PHINode>(wide_[&narrow]);
    for (llvm::BasicBlock* from : narrow.blocks()) {
      llvm::IRBuilder<> builder(from->getTerminator());
      wide->addIncoming(wideOf(narrow.getIncomingValueForBlock(from), wide->getType(), builder),
                        from);
    }
  }

  /// Each user tests the signs for itself, so that no vector of bits leaves its block.
  void narrowForUsers(Instruction& logic) {
    Value* wide = wide_[&logic];
    for (llvm::Use& use : llvm::make_early_inc_range(logic.uses())) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (isLogic(user)) continue;
      llvm::IRBuilder<> builder(user);
      if (llvm::isa<llvm::SExtInst>(user)) {
        user->replaceAllUsesWith(builder.CreateSExtOrTrunc(wide, user->getType()));
      } else {
        use.set(builder.CreateIsNeg(wide));
      }
    }
  }

  /// Each comes after its operands, unless it is a phi.
  std::vector<Instruction*> logic_;
  llvm::EquivalenceClasses<Value*> families_;
  /// For the leader of a family, the union of those widths, which are powers of two.
  llvm::DenseMap<Value*, unsigned> comparedWidths_;
  llvm::DenseMap<Value*, Value*> wide_;
  llvm::DenseMap<std::pair<Value*, llvm::Type*>, Value*> extended_;
};

}  // namespace

void widenMasks(llvm::Function& function) {
  llvm::removeUnreachableBlocks(function);
  MaskWidener(function).run();
}

}  // namespace brcc::codegen
