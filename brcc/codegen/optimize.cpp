#include "codegen/optimize.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "codegen/seal_invariants.h"
#include "codegen/split_blocks.h"
#include "codegen/widen_masks.h"
#include "support/diagnostics.h"
#include "support/pass_log.h"

namespace brcc::codegen {
namespace {

// -O2 goes over a function again and again, to clean up after inlining C++. Our code is inlined,
// folded and vectorised already, so one round does as well in a third of the time.
// The helpers come first, while they are small and there is one of each.
constexpr llvm::StringLiteral kInlining =
    "function(lower-expect,sroa,early-cse,simplifycfg),always-inline,globalopt,"
    "cgscc(function-attrs)";

/// Past this many instructions EarlyCSE stands in for GVN, whose search for each load grows with
/// the function.
constexpr unsigned kLongFunction = 3000;

std::string pipelineFor(const llvm::Function& function) {
  const bool isLong = function.getInstructionCount() > kLongFunction;
  return std::string(
             "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,aggressive-instcombine,"
             "jump-threading,"
             "correlated-propagation,simplifycfg,reassociate,"
             "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,"
             "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,vector-combine,") +
         (isLong ? "early-cse<memssa>" : "gvn") + ",dse,adce,instcombine<no-verify-fixpoint>";
}

constexpr llvm::StringLiteral kUnrolling =
    "loop-unroll<O2>,loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg";
constexpr llvm::StringLiteral kStrengthReduction = "loop(canon-freeze,loop-reduce)";

/// A turn in lanes has work enough to hide its test, and so has one that holds a loop.
void unrollOnlyScalarLoops(const llvm::LoopInfo& loops) {
  constexpr unsigned kFewestLanes = 8;
  const auto hasLanes = [](const llvm::Instruction& each) {
    const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(each.getType());
    return type && type->getNumElements() >= kFewestLanes;
  };
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const auto isWide = [&](const llvm::BasicBlock* block) {
      return llvm::any_of(*block, hasLanes);
    };
    if (!loop->isInnermost() || llvm::any_of(loop->blocks(), isWide))
      loop->setLoopAlreadyUnrolled();
  }
}

/// These work out how every value changes from turn to turn, which in the loops over rows and
/// pieces takes a fifth of all the time, and gains nothing.
bool isWorthRunning(llvm::StringRef pass, const llvm::Any& unit) {
  constexpr llvm::StringLiteral kForInnermost[] = {"IndVarSimplifyPass", "LoopIdiomRecognizePass",
                                                   "LoopFullUnrollPass", "LoopStrengthReducePass"};
  const auto* const* loop = llvm::any_cast<const llvm::Loop*>(&unit);
  return !loop || (*loop)->isInnermost() || !llvm::is_contained(kForInnermost, pass);
}

/// The back end would reduce the strength of every loop. The pipeline has done the innermost.
class BackEndGate : public llvm::OptPassGate {
public:
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef /*unit*/) override {
    return pass != "Loop Strength Reduction" && pass != "Canonicalize Freeze Instructions in Loops";
  }
};

std::unique_ptr<llvm::TargetMachine> machineFor(const std::string& triple, const Level& level) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) internalError(error);
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, level.cpu, "", options, llvm::Reloc::PIC_));
}

/// Runs `pipeline` on the module, and then optimises each function if that is wanted.
void optimize(llvm::Module& module, llvm::TargetMachine& machine, llvm::StringRef pipeline,
              bool optimizesFunctions) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(isWorthRunning);
  llvm::PassBuilder builder(&machine, {}, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
  if (!optimizesFunctions) return;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const auto run = [&](llvm::StringRef text) {
      llvm::FunctionPassManager own;
      llvm::cantFail(builder.parsePassPipeline(own, text));
      own.run(function, functions);
    };
    run(pipelineFor(function));
    unrollOnlyScalarLoops(functions.getResult<llvm::LoopAnalysis>(function));
    run(kUnrolling);
    sealInvariants(function, functions);
    run(kStrengthReduction);
    functions.clear(function, function.getName());
  }
  llvm::GlobalDCEPass().run(module, modules);
}

std::string emit(llvm::Module& module, llvm::TargetMachine& machine, NativeOutput output) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  machine.addPassesToEmitFile(passes, stream, nullptr,
                              output == NativeOutput::Assembly ? llvm::CodeGenFileType::AssemblyFile
                                                               : llvm::CodeGenFileType::ObjectFile);
  BackEndGate gate;
  llvm::OptPassGate& usual = module.getContext().getOptPassGate();
  module.getContext().setOptPassGate(gate);
  passes.run(module);
  module.getContext().setOptPassGate(usual);
  return std::string(bytes);
}

}  // namespace

std::string optimizeAndEmit(llvm::Module& module, const Level& level, NativeOutput output,
                            PassLog* log) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(module.getTargetTriple(), level);
  {
    const PassTimer timer(log, "llvm-optimize");
    optimize(module, *machine, kInlining, /*optimizesFunctions=*/true);
  }
  const PassTimer timer(log, "llvm-emit");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    if (!level.hasMaskRegisters()) widenMasks(function);
    splitLongBlocks(function);
  }
  return emit(module, *machine, output);
}

std::string emitUnoptimized(llvm::Module& module, const Level& level,
                            llvm::function_ref<void(llvm::Module&)> describe) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(module.getTargetTriple(), level);
  machine->setOptLevel(llvm::CodeGenOptLevel::None);
  optimize(module, *machine, "always-inline,function(sroa),globaldce",
           /*optimizesFunctions=*/false);
  describe(module);
  return emit(module, *machine, NativeOutput::Object);
}

}  // namespace brcc::codegen
