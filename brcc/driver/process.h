// Runs other programs. No shell is involved, so every argument stays text.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "support/diagnostics.h"

namespace brcc {

using CommandLine = std::vector<std::string>;

/// Runs as many at once as there are cores, and starts no more after one has failed. Returns the
/// first exit status that is not 0; as in a shell, that is 128 plus the number of a fatal signal.
int runCommands(llvm::ArrayRef<CommandLine> commands, bool isVerbose, Diagnostics& diagnostics);

}  // namespace brcc
