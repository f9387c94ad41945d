// Old makefiles preprocess a `.bri` file twice, so such a file can make a directive with a macro:
//
//     #define POUND #
//     POUND include <stdio.h>
#pragma once

#include <string>

#include "source/preprocessed_source.h"
#include "support/diagnostics.h"

namespace brcc {

bool hasLateDirectives(const PreprocessedSource& source);

/// What `cpp` would print, except that the headers which are not the user's stay includes.
std::string printPreprocessed(const PreprocessedSource& source, const Diagnostics& diagnostics);

}  // namespace brcc
