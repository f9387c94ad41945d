// The text that precedes the user's in a generated file.
#pragma once

#include <string>

#include "source/clang_invocation.h"
#include "source/outline.h"

namespace brcc {

/// Includes the runtime and the implicit headers.
std::string printPrelude(const PreprocessedSource& source, const Outline& outline);

/// Declares those of `fixed` and `half` to `half4` that the file seems to use as types. They are
/// not always global, since those names often mean something else.
std::string printOptionalTypes(const PreprocessedSource& source, const Outline& outline);

/// Lets old C through for the rest of the file: string literals as `char*`, and narrowing in
/// braces.
inline constexpr llvm::StringLiteral kOldCPragmas =
    "#pragma GCC diagnostic ignored \"-Wwrite-strings\"\n"
    "#pragma GCC diagnostic ignored \"-Wnarrowing\"\n";

/// Repeats brcc's `-D` flags, so that the C++ compiler takes the same arms without being given
/// them.
std::string printDefinitions(const LanguageOptions& options);

}  // namespace brcc
