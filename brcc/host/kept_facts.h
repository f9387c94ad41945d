// HostFacts as text, for a memo.
#pragma once

#include "host/host_parser.h"

namespace brcc {

std::string writeFacts(HostFacts facts);
/// `text` must come from writeFacts, of this same brcc.
HostFacts readFacts(llvm::StringRef text);

}  // namespace brcc
