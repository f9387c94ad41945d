// Reads numbers, characters and strings as C writes them.
#pragma once

#include <optional>

#include "sema/tree.h"

namespace brcc::sema {

/// Reads a number or a character. The result lacks its location.
std::optional<Expr> parseLiteral(llvm::StringRef text, const TypeTable& types);

/// Reads adjacent string literals. The NUL that ends them is left out.
std::optional<std::string> parseString(llvm::StringRef text);

}  // namespace brcc::sema
