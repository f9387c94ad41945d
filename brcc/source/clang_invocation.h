// Runs Clang in this process, seeing host code as the C++ compiler will.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>
#include <vector>

#include "source/language_options.h"

namespace clang {
class DiagnosticConsumer;
class FrontendAction;
}  // namespace clang

namespace brcc {

/// The flags that make a C++ compiler search a user's -I folder. A program in it that is called
/// `compare` or `random` would hide the standard header of that name, so such a folder is searched
/// after the system's for `<...>`.
std::vector<std::string> includeFlags(const std::string& directory);

/// The C headers that every Brook file can use without including them.
inline constexpr llvm::StringLiteral kImplicitIncludes =
    "#include <assert.h>\n"
    "#include <float.h>\n"
    "#include <limits.h>\n"
    "#include <math.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n";

/// Runs `action` on `text` as if it were the file at `path`. A header that cannot be found is
/// skipped. Clang prints nothing: its errors go to `consumer`.
void runClang(std::unique_ptr<clang::FrontendAction> action, llvm::StringRef path,
              llvm::StringRef text, const LanguageOptions& options,
              clang::DiagnosticConsumer& consumer);

}  // namespace brcc
