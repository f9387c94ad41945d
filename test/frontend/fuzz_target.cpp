// The libFuzzer target: any bytes, through all that brcc does to a file by itself before it
// generates code, and through the answers to an editor. Errors are fine. A crash, a hang or a
// sanitizer's report is a fault.
#include "fuzz_target.h"

#include "host/host_rewriter.h"
#include "host/stubs.h"
#include "kernels/kernel_unit.h"
#include "lsp/queries.h"
#include "raw_source.h"
#include "source/outline.h"

namespace brcc {
namespace {

void answer(llvm::StringRef text, const PreprocessedSource& source, Diagnostics& diagnostics) {
  lsp::Workspace workspace({});
  const lsp::Document& document = workspace.open("file:///fuzzed.br", text.str());
  const lsp::Meanings meanings = lsp::findMeanings(source, diagnostics);
  const lsp::Index index(source, meanings);
  const lsp::json::Object parameters;
  const lsp::Query query{workspace, document, index, parameters, {true, true}, text.size()};
  for (const auto request : {lsp::completion, lsp::definition, lsp::hover, lsp::outline,
                             lsp::references, lsp::signatureHelp}) {
    request(query);
  }
}

void compile(llvm::StringRef text) {
  Diagnostics diagnostics(llvm::nulls(), {});
  const PreprocessedSource source = readWithoutPreprocessing(text, diagnostics);
  const Outline outline = outlineSource(source, diagnostics);
  KernelUnit kernels(outline.kernelSource, {}, diagnostics);

  HostRewrite rewrite{std::vector<std::string>(outline.ranges.size()), kernels.records(), {}};
  for (const KernelSignature& kernel : kernels.signatures()) {
    rewrite.taggedKernels.insert(kernel.name);
    rewrite.stubs[kernel.declaration] = defineStubs(kernel, StubLinkage::External);
  }
  rewriteHost(source, outline, rewrite, diagnostics).render("");
  kernels.check();
  answer(text, source, diagnostics);
}

}  // namespace
}  // namespace brcc

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  brcc::compile({reinterpret_cast<const char*>(data), size});
  return 0;
}
