// `brcc build`, `run` and `module`: translate, compile and link in a temporary folder.
#pragma once

#include "driver/installation.h"
#include "driver/options.h"

namespace brcc {

/// Returns brcc's exit status.
int buildProgram(const Options& options, const Installation& installation);

}  // namespace brcc
