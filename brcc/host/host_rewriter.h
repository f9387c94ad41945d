// Lays all of brcc's edits over the user's text: stubs for kernels, and C++ for declarators.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

#include "host/host_text.h"
#include "source/outline.h"
#include "support/signature.h"

namespace brcc {

struct HostRewrite {
  /// For each declaration of the outline, one line: what replaces a kernel, or what follows a
  /// struct at file scope.
  std::vector<std::string> stubs;
  std::vector<RecordSignature> records;
  /// The kernels that host code may name as template arguments.
  llvm::StringSet<> taggedKernels;
};

HostText rewriteHost(const PreprocessedSource& source, const Outline& outline,
                     const HostRewrite& rewrite, Diagnostics& diagnostics);

}  // namespace brcc
