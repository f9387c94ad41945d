#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace brcc::passes {

/// What `--print-after` may name. Defined in pipeline.cpp.
std::vector<llvm::StringRef> passNames();

}  // namespace brcc::passes
