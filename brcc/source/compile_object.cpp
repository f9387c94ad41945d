#include "source/compile_object.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

namespace brcc {

std::optional<std::string> compileObject(llvm::StringRef text, const std::string& includeDirectory,
                                         const std::string& object) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();

  clang::TextDiagnosticBuffer messages;
  clang::CompilerInstance compiler;
  compiler.createDiagnostics(&messages, /*ShouldOwnClient=*/false);
  compiler.setVerboseOutputStream(llvm::nulls());
  const std::string triple = llvm::sys::getProcessTriple();
  clang::CompilerInvocation::CreateFromArgs(
      compiler.getInvocation(),
      {"-triple", triple.c_str(), "-x", "c++", "-std=c++20", "-ffreestanding", "-mrelocation-model",
       "pic", "-pic-level", "2", "-internal-isystem", (BROOK_CLANG_RESOURCE_DIR "/include"),
       "-internal-isystem", includeDirectory.c_str(), "-o", object.c_str()},
      compiler.getDiagnostics());
  compiler.getFrontendOpts().Inputs = {
      clang::FrontendInputFile(llvm::MemoryBufferRef(text, "module.cpp"), clang::Language::CXX)};
  clang::EmitObjAction action;
  if (compiler.ExecuteAction(action)) return std::nullopt;
  return messages.err_begin() == messages.err_end() ? "Clang failed" : messages.err_begin()->second;
}

}  // namespace brcc
