// Turns the Observe instructions of compiled entry points into DWARF. See Note [Observing].
#pragma once

#include <llvm/ADT/StringMap.h>

#include "debug/annotations.h"
#include "support/diagnostics.h"

namespace llvm {
class Module;
}

namespace brcc::debug {

/// `entries` has the annotations of each function by its name, and `files` the names of the
/// sources. No pass may move code afterwards.
void describe(llvm::Module& module, const llvm::StringMap<const Annotations*>& entries,
              const Diagnostics& files);

}  // namespace brcc::debug
