// Checks a call in host code against the kernel's signature.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "host/host_parser.h"
#include "support/diagnostics.h"
#include "support/signature.h"

namespace brcc {

/// `locate` maps an offset in the parsed text to the user's file. Reports only what is certainly
/// wrong; the C++ compiler and the runtime judge the rest.
void checkCall(const HostCall& call, const KernelSignature& kernel,
               llvm::function_ref<Location(size_t)> locate, Diagnostics& diagnostics);

}  // namespace brcc
