// Compiles C++ that brcc has printed, with the Clang in this process.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace brcc {

/// A position-independent object. `text` may include the runtime's headers, but no library's.
llvm::Expected<std::string> compileObject(llvm::StringRef text,
                                          const std::string& includeDirectory);

}  // namespace brcc
