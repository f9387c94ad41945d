// Reads a Brook file with Clang's preprocessor.
#pragma once

#include "source/clang_invocation.h"
#include "source/preprocessed_source.h"
#include "support/diagnostics.h"

namespace brcc {

/// Errors that a missing `-I` or `-D` could explain, such as an `#error`, are not reported: the
/// directive stays in the host text, where the C++ compiler judges it with its own flags.
PreprocessedSource preprocess(llvm::StringRef path, llvm::StringRef text,
                              const LanguageOptions& options, Diagnostics& diagnostics);

}  // namespace brcc
