// The typed interface for C++ callers: `x.h`, and the exports of `x.cpp` that it calls.
//
// An object has its kernel's name, so `x.h` cannot declare the plain stubs and goes around them.
// Its symbols and namespaces are named by digests, so the same kernel in two headers is one object,
// and different kernels never meet in the linker.
#pragma once

#include <string>
#include <vector>

#include "host/host_text.h"
#include "source/outline.h"
#include "support/signature.h"

namespace brcc {

struct ExportedKernel : KernelSignature {
  brook::abi::Digest digest;
};

struct KernelObjects {
  /// `x_br` for `x.br`.
  std::string namespaceName;
  /// The definitions and explicit instances that other files can call.
  std::vector<ExportedKernel> kernels;
  std::vector<RecordSignature> records;
};

std::string objectNamespaceName(llvm::StringRef sourcePath);

/// For `x.cpp`, after the descriptors.
std::string exportDescriptors(const KernelObjects& objects);

/// `headerPath` is where the text will lie. It includes the user's headers by paths from there.
std::string printObjectHeader(const KernelObjects& objects, const PreprocessedSource& source,
                              const Outline& outline, const HostText& text,
                              llvm::StringRef headerPath);

}  // namespace brcc
