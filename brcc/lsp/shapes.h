// Says where the parts of a declaration end. Each function takes the index of a first token.
#pragma once

#include <optional>

#include "source/token.h"

namespace brcc::lsp {

bool isName(const Token& token);
/// `float`, `uint4`, `auto` and their like.
bool isBuiltinType(const Token& token);
bool startsLine(const TokenView& tokens, size_t index);

/// After one token, or after the bracket that it opens, if that is ever closed.
size_t afterToken(const TokenView& tokens, size_t index);
/// After `const`, `out`, `kernel`, `template <...>` and their like.
size_t afterSpecifiers(const TokenView& tokens, size_t index);
size_t afterStatement(const TokenView& tokens, size_t index);

struct TypeShape {
  /// The last word of its name.
  size_t name;
  size_t after;
};
std::optional<TypeShape> matchType(const TokenView& tokens, size_t index);

struct DeclaratorShape {
  size_t name;
  /// After its name, and its extents or dimensions.
  size_t after;
};
std::optional<DeclaratorShape> matchDeclarator(const TokenView& tokens, size_t index);

/// Whether a kernel or the definition of a function starts here. Whatever is still open ends there.
bool startsFunction(const TokenView& tokens, size_t index);

}  // namespace brcc::lsp
