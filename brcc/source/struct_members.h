// Finds the data of a C++ struct among its methods, by brackets alone.
#pragma once

#include <optional>
#include <vector>

#include "source/token.h"
#include "support/kernel_source.h"

namespace brcc {

/// Indices of tokens in the definition of a struct or a class.
struct StructHead {
  size_t keyword;
  /// The tag, or else the first name of a typedef.
  std::optional<size_t> name;
  size_t brace;
};

/// The tokens [first, last).
struct StructMember {
  enum class Kind : uint8_t {
    /// Also whatever changes the layout in a way that kernels lack, so that the parser refuses it.
    Data,
    /// A type, an alias or a static member.
    Nested,
    Constructor,
    Function,
    /// `public:` and the like.
    Access,
    Other,
  };

  Kind kind;
  size_t first;
  size_t last;
  /// Of a function or a constructor.
  size_t name = 0;
};

std::optional<StructHead> matchStructHead(const TokenView& tokens, size_t first, size_t last);
std::vector<StructMember> splitMembers(const TokenView& tokens, const StructHead& head);

/// The index after a function's body or its `;`. `parameters` is that of its `(`.
size_t afterFunction(const TokenView& tokens, size_t parameters);

Excerpt excerptOf(const TokenView& tokens, size_t first, size_t last);

/// What kernels see of a typedef, struct, enum or constant. Methods become obstacles.
SourceDeclaration describeShared(const TokenView& tokens, size_t first, size_t last,
                                 const Viewpoint& viewpoint, llvm::StringMap<Obstacle>& obstacles);

}  // namespace brcc
