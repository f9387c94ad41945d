#pragma once

#include <optional>
#include <string>

#include "ir/ir.h"

namespace brcc::ir {

/// Says which rule of the IR the function breaks, if any: scoping, structure or types.
std::optional<std::string> verify(const Function& function);

}  // namespace brcc::ir
