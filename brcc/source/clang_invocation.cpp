#include "source/clang_invocation.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Inclusions/StandardLibrary.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace brcc {
namespace {

class SkipMissingHeaders : public clang::PPCallbacks {
  bool FileNotFound(llvm::StringRef /*name*/) override { return true; }
};

/// Gives an action its text, and keeps it going past a missing header.
class TolerantAction : public clang::WrapperFrontendAction {
public:
  TolerantAction(std::unique_ptr<clang::FrontendAction> action, llvm::StringRef text,
                 const LanguageOptions& options)
      : WrapperFrontendAction(std::move(action)), text_(text), options_(options) {}

private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    const auto replace = [&](llvm::StringRef path, llvm::StringRef text) {
      compiler.getPreprocessorOpts().addRemappedFile(
          path, llvm::MemoryBuffer::getMemBufferCopy(text).release());
    };
    for (const auto& [path, text] : options_.unsavedFiles) replace(path, text);
    replace(getCurrentFile(), text_);
    return WrapperFrontendAction::BeginInvocation(compiler);
  }

  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<SkipMissingHeaders>());
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  llvm::StringRef text_;
  const LanguageOptions& options_;
};

/// Clang's driver insists that its input exists, though the text may come from elsewhere.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> diskWith(llvm::StringRef path) {
  if (llvm::sys::fs::exists(path)) return llvm::vfs::getRealFileSystem();
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto both =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(memory);
  memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(""));
  return both;
}

}  // namespace

std::vector<std::string> includeFlags(const std::string& directory) {
  namespace fs = llvm::sys::fs;
  std::error_code error;
  for (fs::directory_iterator file(directory, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    const llvm::StringRef name = llvm::sys::path::filename(file->path());
    if (!name.contains('.') && fs::can_execute(file->path()) &&
        clang::tooling::stdlib::Header::named(("<" + name + ">").str())) {
      return {"-iquote", directory, "-idirafter", directory};
    }
  }
  return {"-I", directory};
}

void runClang(std::unique_ptr<clang::FrontendAction> action, llvm::StringRef path,
              llvm::StringRef text, const LanguageOptions& options,
              clang::DiagnosticConsumer& consumer) {
  // The driver looks for GCC's C++ library beside the program that is named first.
  std::vector<std::string> command = {"/usr/bin/clang++",
                                      "-fsyntax-only",
                                      "-std=" + options.standard,
                                      ("-resource-dir=" BROOK_CLANG_RESOURCE_DIR),
                                      "-w",
                                      "-ferror-limit=0",
                                      "-fno-caret-diagnostics",
                                      "-fno-spell-checking",
                                      "-Wno-register",
                                      "-Wno-reserved-user-defined-literal"};
  // Brook files have a <brook/stdlib.h> of their own. It holds kernels, so it is no system header.
  command.insert(command.end(), {"-I", options.runtimeIncludeDirectory + "/brook/source"});
  // Named again, /usr/include would move ahead of the C++ library's headers and break them.
  if (options.runtimeIncludeDirectory != "/usr/include") {
    command.insert(command.end(), {"-isystem", options.runtimeIncludeDirectory});
  }
  for (const std::string& directory : options.includeDirectories) {
    llvm::append_range(command, includeFlags(directory));
  }
  llvm::append_range(command, options.macroFlags);
  for (const std::string& definition : options.definitions) {
    command.insert(command.end(), {"-D", definition});
  }
  command.insert(command.end(), {"-x", "c++", (path.starts_with("-") ? "./" : "") + path.str()});

  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), diskWith(path));
  clang::tooling::ToolInvocation invocation(
      std::move(command), std::make_unique<TolerantAction>(std::move(action), text, options),
      files.get());
  invocation.setDiagnosticConsumer(&consumer);
  invocation.run();
}

}  // namespace brcc
