#include "codegen/optimize.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/split_blocks.h"
#include "support/diagnostics.h"

namespace brcc::codegen {
namespace {

// -O2 goes over a function again and again, to clean up after inlining C++. Our code is inlined,
// folded and vectorised already, so one round does as well in a third of the time.
constexpr llvm::StringLiteral kPipeline =
    // The helpers first, while they are small and there is one of each.
    "function(lower-expect,sroa,early-cse,simplifycfg),always-inline,globalopt,cgscc(function-"
    "attrs),"
    "function("
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,"
    "simplifycfg,reassociate,"
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "sroa,vector-combine,gvn,dse,adce,instcombine<no-verify-fixpoint>,"
    "loop-unroll<O2>,loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg),"
    "globaldce";

std::unique_ptr<llvm::TargetMachine> machineFor(const std::string& triple, const Level& level) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) internalError(error);
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, level.cpu, "", options, llvm::Reloc::PIC_));
}

void optimize(llvm::Module& module, llvm::TargetMachine& machine, llvm::StringRef pipeline) {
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

std::string optimizeAndEmit(llvm::Module& module, const Level& level, NativeOutput output) {
  const std::unique_ptr<llvm::TargetMachine> machine = machineFor(module.getTargetTriple(), level);
  optimize(module, *machine, kPipeline);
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
