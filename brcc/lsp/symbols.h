// Finds what a program declares, from its tokens alone.
//
// The grammar of kernels gives up on a body with a syntax error, and knows no host code. An editor
// asks about both, and mostly about the very line that is not finished. So this reads declarations
// by their shape, and passes over whatever has none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/token.h"

namespace brcc::lsp {

/// Its numbers are indices of tokens.
struct Symbol {
  enum class Kind : uint8_t {
    Namespace,
    Struct,
    Enum,
    /// Of a type or a namespace. A template's type parameter is an alias of nothing known.
    Alias,
    Kernel,
    Function,
    Constructor,
    Variable,
    Constant,
    Enumerator,
    Field,
    /// `using namespace sim;` or `using sim::Body;`. It has no name, and `type` is its target.
    Import,
  };

  Kind kind = Kind::Variable;
  std::string name;
  /// What its full name starts with: "sim::".
  std::string space;
  size_t token = 0;
  /// The whole declaration is [first, last).
  size_t first = 0;
  size_t last = 0;
  /// Where a local name goes out of sight. 0 for any other.
  size_t scopeEnd = 0;
  /// The symbol that it is declared in.
  std::optional<size_t> parent;
  /// The last word of the name of its type, or of its result's.
  std::optional<size_t> type;
  /// The symbol of a type that the same declaration defines.
  std::optional<size_t> ownType;
  /// The declaration on one line, without a body.
  std::string signature;
  std::vector<std::string> parameters;
  bool isPrototype = false;

  bool isLocal() const { return scopeEnd != 0; }
  bool isCallable() const { return kind >= Kind::Kernel && kind <= Kind::Constructor; }
  bool hasMembers() const { return kind <= Kind::Enum; }
};

/// In the order of their declarations.
std::vector<Symbol> findSymbols(const TokenView& tokens);

}  // namespace brcc::lsp
