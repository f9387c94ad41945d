#include "codegen/native.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include "codegen/optimize.h"
#include "support/diagnostics.h"
#include "support/pass_log.h"

namespace brcc::codegen {
namespace {

// Twice the width of a register gives each chain of dependent operations a second one to overlap.
#if defined(__x86_64__)
constexpr Level kLevels[] = {
    {"sse", "x86-64-v2", 8, 16, 16, false},
    {"avx2", "x86-64-v3", 16, 16, 32, true},
    {"avx512", "x86-64-v4", 16, 32, 64, true},
};
#else
constexpr Level kLevels[] = {{"neon", "generic", 8, 32, 16, true}};
#endif

constexpr const char* kCommonFlags[] = {"-x", "cl", "-cl-std=CL1.2", "-w"};

void runClang(llvm::StringRef source, std::vector<const char*> flags,
              clang::FrontendAction& action) {
  std::string messages;
  llvm::raw_string_ostream messageStream(messages);
  clang::CompilerInstance compiler;
  compiler.createDiagnostics(
      new clang::TextDiagnosticPrinter(messageStream, new clang::DiagnosticOptions));
  compiler.setVerboseOutputStream(messageStream);
  llvm::append_range(flags, kCommonFlags);
  clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), flags,
                                            compiler.getDiagnostics());
  compiler.getDiagnostics().setIgnoreAllWarnings(true);
  // Native code has no barriers, and a call that might be one stops loops from being transformed.
  compiler.getLangOpts().ConvergentFunctions = false;
  compiler.getFrontendOpts().Inputs = {clang::FrontendInputFile(
      llvm::MemoryBufferRef(source, "kernels.cl"), clang::Language::OpenCL)};
  if (compiler.getDiagnostics().hasErrorOccurred() || !compiler.ExecuteAction(action)) {
    internalError("Clang rejects the generated OpenCL C:\n" + messages);
  }
}

std::unique_ptr<llvm::Module> translate(llvm::StringRef source, const Level& level, bool fastMath,
                                        llvm::LLVMContext& context) {
  // Clang looks the target up too, and must not find one that another thread is still registering.
  [[maybe_unused]] static const bool kIsReady = !llvm::InitializeNativeTarget() &&
                                                !llvm::InitializeNativeTargetAsmPrinter() &&
                                                !llvm::InitializeNativeTargetAsmParser();
  const std::string triple = llvm::sys::getProcessTriple();
  std::vector<const char*> flags{"-triple",
                                 triple.c_str(),
                                 "-target-cpu",
                                 level.cpu,
                                 "-O2",
                                 "-mrelocation-model",
                                 "pic",
                                 "-pic-level",
                                 "2",
                                 "-fvisibility=hidden",
                                 "-ffp-contract=off",
                                 "-mprefer-vector-width=512",
                                 "-relaxed-aliasing",
                                 "-discard-value-names",
                                 "-disable-llvm-verifier",
                                 "-disable-llvm-passes",
                                 "-disable-lifetime-markers"};
  if (llvm::Triple(triple).isAArch64()) llvm::append_values(flags, "-target-feature", "+neon");
  flags.push_back(fastMath ? "-cl-unsafe-math-optimizations"
                           : "-cl-fp32-correctly-rounded-divide-sqrt");
  clang::EmitLLVMOnlyAction action(&context);
  runClang(source, flags, action);
  return action.takeModule();
}

}  // namespace

llvm::ArrayRef<Level> hostLevels() { return kLevels; }

const Level& levelOfThisMachine() {
#if defined(__x86_64__)
  const size_t best = __builtin_cpu_supports("x86-64-v4")   ? 2
                      : __builtin_cpu_supports("x86-64-v3") ? 1
                                                            : 0;
  const std::string named = llvm::sys::Process::GetEnv("BRT_ISA").value_or("");
  return *std::find_if(kLevels, kLevels + best,
                       [&](const Level& level) { return level.name == named; });
#else
  return kLevels[0];
#endif
}

std::string compileNative(llvm::StringRef source, const Level& level, NativeOutput output,
                          bool fastMath, PassLog* log) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  {
    const PassTimer timer(log, "clang");
    module = translate(source, level, fastMath, context);
  }
  return optimizeAndEmit(*module, level, output, log);
}

std::string compileUnoptimized(llvm::StringRef source, const Level& level, bool fastMath,
                               llvm::function_ref<void(llvm::Module&)> describe) {
  llvm::LLVMContext context;
  return emitUnoptimized(*translate(source, level, fastMath, context), level, describe);
}

void checkOpenCl(llvm::StringRef source) {
  clang::SyntaxOnlyAction action;
  runClang(
      source,
      {"-triple", "spir64", "-DBROOK_EVERY_KERNEL", "-finclude-default-header",
       "-fdeclare-opencl-builtins", "-internal-isystem", (BROOK_CLANG_RESOURCE_DIR "/include")},
      action);
}

}  // namespace brcc::codegen
