#pragma once

#include <llvm/Support/raw_ostream.h>

#include "ir/ir.h"

namespace brcc::ir {

/// "f32", or "f32x16" with lanes.
std::string spell(Type type);
llvm::StringRef spell(Memory::Kind kind);

/// The text that `parse` reads back. `form` is a word that says which version of the function it
/// is. See Note [The IR as text] in parse.h.
void print(const Function& function, llvm::StringRef form, llvm::raw_ostream& out);

}  // namespace brcc::ir
