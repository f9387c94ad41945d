#include "driver/input.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "source/late_directives.h"
#include "source/preprocessor.h"

namespace brcc {

bool hasExtension(llvm::StringRef path, std::initializer_list<llvm::StringRef> extensions) {
  return llvm::is_contained(extensions, llvm::sys::path::extension(path).lower());
}

std::optional<Input> readInput(const std::string& path, const Options& options,
                               Diagnostics& diagnostics) {
  if (hasExtension(path, {".cpp", ".cc", ".cxx", ".c", ".h", ".hpp", ".o", ".a", ".so"})) {
    diagnostics.report({}, Diag::NotBrookFile, path);
    return std::nullopt;
  }
  const auto buffer = options.module.readsStandardInput ? llvm::MemoryBuffer::getSTDIN()
                                                        : llvm::MemoryBuffer::getFile(path);
  if (!buffer) {
    diagnostics.report({}, Diag::CannotRead, path, buffer.getError().message());
    return std::nullopt;
  }
  const LanguageOptions& language = options.language;
  PreprocessedSource source = preprocess(path, (*buffer)->getBuffer(), language, diagnostics);
  if (diagnostics.hasErrors()) return std::nullopt;
  Dependencies dependencies;
  dependencies.add(source);
  if (hasLateDirectives(source)) {
    source = preprocess(path, printPreprocessed(source, diagnostics), language, diagnostics);
    if (diagnostics.hasErrors()) return std::nullopt;
    dependencies.add(source);
  }
  return Input{path, std::move(source), std::move(dependencies)};
}

}  // namespace brcc
