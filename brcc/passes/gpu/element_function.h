#pragma once

#include "ir/ir.h"

namespace brcc::passes {

/// Where the element of each input and output lies in the argument block.
using ElementPlaces = llvm::DenseMap<const ir::Memory*, uint32_t>;

/// Makes an instance take and leave its own elements there, and find its position from its number.
/// Returns false, and changes nothing, if it has groups or writes anything else.
bool exchangeElements(ir::Function& function, const ElementPlaces& places);

}  // namespace brcc::passes
