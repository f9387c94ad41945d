#include "source/compile_object.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

namespace brcc {

llvm::Expected<std::string> compileObject(llvm::StringRef text,
                                          const std::string& includeDirectory) {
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
       "-internal-isystem", includeDirectory.c_str()},
      compiler.getDiagnostics());
  compiler.getFrontendOpts().Inputs = {
      clang::FrontendInputFile(llvm::MemoryBufferRef(text, "module.cpp"), clang::Language::CXX)};
  llvm::SmallString<0> object;
  compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(object));
  clang::EmitObjAction action;
  if (compiler.ExecuteAction(action)) return std::string(object);
  return llvm::createStringError(
      messages.err_begin() == messages.err_end() ? "Clang failed" : messages.err_begin()->second);
}

}  // namespace brcc
