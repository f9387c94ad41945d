// Signatures as JSON, with whole types, for callers that have no C++ compiler to lay those out.
#pragma once

#include <llvm/Support/JSON.h>

#include "support/signature.h"

namespace brcc {

// The KernelUnit that made the signature must still live.

llvm::json::Object describeKernel(const KernelSignature& kernel);
llvm::json::Object describeRecord(const RecordSignature& record);

}  // namespace brcc
