// Guesses what a name that is unknown was meant to be.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace brcc::sema {

/// "; did you mean 'x'?" if a candidate is close to the name, and otherwise nothing.
///
/// One of the program's `own` names need only be near. The `standard` ones lie close to those of
/// other functions and types, as log10 does to log1p, so there it must be a plain slip.
std::string suggest(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> own,
                    llvm::ArrayRef<llvm::StringRef> standard = {});

}  // namespace brcc::sema
