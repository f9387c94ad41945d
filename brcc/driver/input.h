// A Brook file, read and preprocessed.
#pragma once

#include <optional>
#include <string>

#include "driver/depfile.h"
#include "driver/options.h"
#include "source/preprocessed_source.h"

namespace brcc {

struct Input {
  std::string path;
  PreprocessedSource source;
  Dependencies dependencies;
};

/// Returns nothing after an error.
std::optional<Input> readInput(const std::string& path, const Options& options,
                               Diagnostics& diagnostics);

/// `extensions` are in small letters, and match either case.
bool hasExtension(llvm::StringRef path, std::initializer_list<llvm::StringRef> extensions);

}  // namespace brcc
