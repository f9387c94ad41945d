// Many programs have a variable, a kernel or a type of their own that is named `half`. So `half` to
// `half4` are Brook's types only in a file that uses them as types and does not declare them.
#pragma once

#include <string>
#include <vector>

#include "source/preprocessed_source.h"

namespace brcc {

bool isHalfName(llvm::StringRef word);

/// Those of the four names that stand for Brook's types in this file.
std::vector<std::string> halfTypesOf(const PreprocessedSource& source);

}  // namespace brcc
