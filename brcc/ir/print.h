#pragma once

#include <llvm/Support/raw_ostream.h>

#include "ir/ir.h"

namespace brcc::ir {

/// "f32", or "f32x16" with lanes.
std::string spell(Type type);

/// The text that `brcc --emit=ir` shows. `form` says which version of the function it is.
void print(const Function& function, llvm::StringRef form, llvm::raw_ostream& out);

}  // namespace brcc::ir
