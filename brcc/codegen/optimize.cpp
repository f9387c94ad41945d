#include "codegen/optimize.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "codegen/split_blocks.h"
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
             "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,"
             "correlated-propagation,simplifycfg,reassociate,"
             "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,"
             "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,vector-combine,") +
         (isLong ? "early-cse<memssa>" : "gvn") +
         ",dse,adce,instcombine<no-verify-fixpoint>,"
         "loop-unroll<O2>,loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg";
}

std::unique_ptr<llvm::TargetMachine> machineFor(const std::string& triple, const Level& level) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) internalError(error);
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, level.cpu, "", options, llvm::Reloc::PIC_));
}

/// Runs `pipeline` on the module, and then on each function what `pipelineOf` gives for it.
void optimize(llvm::Module& module, llvm::TargetMachine& machine, llvm::StringRef pipeline,
              std::string (*pipelineOf)(const llvm::Function&) = nullptr) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
  if (!pipelineOf) return;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    llvm::FunctionPassManager own;
    llvm::cantFail(builder.parsePassPipeline(own, pipelineOf(function)));
    own.run(function, functions);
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
  passes.run(module);
  return std::string(bytes);
}

}  // namespace

std::string optimizeAndEmit(llvm::Module& module, const Level& level, NativeOutput output,
                            PassLog* log) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(module.getTargetTriple(), level);
  {
    const PassTimer timer(log, "llvm-optimize");
    optimize(module, *machine, kInlining, pipelineFor);
  }
  const PassTimer timer(log, "llvm-emit");
  for (llvm::Function& function : module) splitLongBlocks(function);
  return emit(module, *machine, output);
}

std::string emitUnoptimized(llvm::Module& module, const Level& level,
                            llvm::function_ref<void(llvm::Module&)> describe) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(module.getTargetTriple(), level);
  machine->setOptLevel(llvm::CodeGenOptLevel::None);
  optimize(module, *machine, "always-inline,function(sroa),globaldce");
  describe(module);
  return emit(module, *machine, NativeOutput::Object);
}

}  // namespace brcc::codegen
