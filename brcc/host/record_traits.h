// Describes a struct to the runtime, which checks element types and prints streams by it.
#pragma once

#include <string>

#include "source/outline.h"
#include "support/signature.h"

namespace brcc {

/// Lines that specialise brook::ElementTraits, for file scope after the struct. They are
/// guarded, since several generated files can meet in one translation unit.
std::string defineElementTraits(const RecordSignature& record, const Outline& outline);

/// A macro name that is the same wherever this text is the same.
std::string guardName(llvm::StringRef purpose, llvm::StringRef text);

}  // namespace brcc
