// Compiles C++ that brcc has printed, with the Clang in this process.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace brcc {

/// Writes a position-independent object, or says why it could not. `text` may include the
/// runtime's headers, but no library's.
std::optional<std::string> compileObject(llvm::StringRef text, const std::string& includeDirectory,
                                         const std::string& object);

}  // namespace brcc
