// What `brcc check` would say about a buffer, in the protocol's terms.
#pragma once

#include "kernels/kernel_unit.h"
#include "lsp/job.h"
#include "lsp/workspace.h"

namespace brcc::lsp {

struct CheckOptions {
  KernelOptions kernels;
  DiagnosticOptions diagnostics;
};

/// The result has the `diagnostics`, and the identities of the files that it `reads`.
void check(const Workspace& workspace, const Document& document, const CheckOptions& options,
           Job::Finish finish);

/// The diagnostics of a check that gave no result.
json::Value failedCheck(llvm::StringRef reason);

}  // namespace brcc::lsp
