#include "codegen/seal_invariants.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>

namespace brcc::codegen {
namespace {

using llvm::Instruction;

/// A use that will be of `sealed + distance`.
struct Replacement {
  llvm::Use* use;
  Instruction* sealed;
  llvm::APInt distance;
};

/// What is left of a sum without its constant.
const llvm::SCEV* variablePartOf(const llvm::SCEV* sum, llvm::ScalarEvolution& evolution) {
  const auto* terms = llvm::dyn_cast<llvm::SCEVAddExpr>(sum);
  if (!terms || !llvm::isa<llvm::SCEVConstant>(terms->getOperand(0))) return sum;
  return evolution.getMinusSCEV(sum, terms->getOperand(0));
}

void survey(const llvm::Loop& loop, llvm::ScalarEvolution& evolution,
            std::vector<Replacement>& replacements) {
  llvm::DenseMap<const llvm::SCEV*, Instruction*> firstOfKind;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (Instruction& user : *block) {
      for (llvm::Use& use : user.operands()) {
        auto* value = llvm::dyn_cast<Instruction>(use.get());
        if (!value || loop.contains(value) || !evolution.isSCEVable(value->getType()) ||
            value->getType()->isIntegerTy(1)) {
          continue;
        }
        const llvm::SCEV* sum = evolution.getSCEV(value);
        if (llvm::isa<llvm::SCEVUnknown, llvm::SCEVConstant>(sum)) continue;
        // Nothing can be computed in front of a phi.
        Instruction* first =
            llvm::isa<llvm::PHINode>(user)
                ? value
                : firstOfKind.try_emplace(variablePartOf(sum, evolution), value).first->second;
        const auto* distance = llvm::dyn_cast<llvm::SCEVConstant>(
            evolution.getMinusSCEV(sum, evolution.getSCEV(first)));
        if (distance) replacements.push_back({&use, first, distance->getAPInt()});
      }
    }
  }
}

}  // namespace

void sealInvariants(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
  std::vector<Replacement> replacements;
  for (const llvm::Loop* loop :
       analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost()) survey(*loop, evolution, replacements);
  analyses.clear(function, function.getName());

  llvm::DenseMap<Instruction*, llvm::Value*> frozen;
  for (const auto& [use, sealed, distance] : replacements) {
    llvm::IRBuilder<> builder(function.getContext());
    llvm::Value*& opaque = frozen[sealed];
    if (!opaque) {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): kernels have no exceptions.
      builder.SetInsertPoint(*sealed->getInsertionPointAfterDef());
      opaque = builder.CreateFreeze(sealed);
    }
    builder.SetInsertPoint(llvm::cast<Instruction>(use->getUser()));
    use->set(distance.isZero() ? opaque
             : opaque->getType()->isPointerTy()
                 ? builder.CreatePtrAdd(opaque, builder.getInt(distance))
                 : builder.CreateAdd(opaque, builder.getInt(distance)));
  }
}

}  // namespace brcc::codegen
