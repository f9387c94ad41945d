#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace brcc::codegen {

/// Rewrites an ELF object as assembler directives, for a top-level `asm` in a C++ file. Bytes and
/// relocations mean the same to every assembler, which instructions do not.
///
/// Each function `f` of the object becomes the weak, hidden symbol `prefix_f`. The prefix must
/// derive from the code, so that two copies of a symbol are the same.
std::string embedObject(llvm::StringRef object, llvm::StringRef prefix);

}  // namespace brcc::codegen
