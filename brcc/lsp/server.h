// `brcc lsp`: the Language Server Protocol, on the standard input and output.
#pragma once

#include "kernels/kernel_unit.h"
#include "source/language_options.h"

namespace brcc::lsp {

/// Runs until the editor says `exit` or goes away, and gives the exit status.
int serve(LanguageOptions language, const KernelOptions& kernels, DiagnosticOptions diagnostics);

}  // namespace brcc::lsp
