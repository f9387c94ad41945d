// `brcc module`: a shared library of one file's kernels, for brook_module_open in <brook/c.h>.
#pragma once

#include <string>

#include "driver/installation.h"
#include "driver/options.h"

namespace brcc {

/// `folder` is for temporary files. Returns false after an error.
bool buildModule(const Options& options, const Installation& installation,
                 const std::string& folder, Diagnostics& diagnostics);

}  // namespace brcc
