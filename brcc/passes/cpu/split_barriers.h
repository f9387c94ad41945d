#pragma once

#include "ir/builder.h"

namespace brcc::passes {

/// Builds the code that runs one whole work-group of a function on one thread.
void runGroup(ir::Builder& builder, const ir::Function& function,
              llvm::ArrayRef<const ir::Value*> groupId);

}  // namespace brcc::passes
