// What the preprocessor hands to the kernel compiler: the declarations that kernels can see.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

#include "support/location.h"
#include "support/namespaces.h"

namespace brcc {

/// Preprocessed text: tokens with a space between them, and no comments or directives.
struct Excerpt {
  struct Anchor {
    uint32_t offset;
    Location location;
  };

  std::string text;
  /// Where each token was written, by ascending offset into `text`.
  std::vector<Anchor> anchors;
};

/// One declaration at file scope or in a namespace, from its first token to its closing `;` or `}`.
struct SourceDeclaration {
  enum class Kind : uint8_t {
    /// A kernel or reduce function, its prototype or its explicit instantiation, with any leading
    /// `template <...>` and `Attribute[...]`.
    Kernel,
    /// A typedef, struct, enum or `const` variable outside the system headers. It stays in the host
    /// text and may be any C++, so a fault in it is reported only when a kernel uses it.
    Shared,
    /// From its name on. It is a part of a struct, and may likewise be any C++.
    Constructor,
  };

  Kind kind;
  /// A struct has only its data here.
  Excerpt excerpt;
  Viewpoint viewpoint;
  /// The constructors, types and constants inside a struct.
  std::vector<SourceDeclaration> parts = {};
  bool isInUnnamedNamespace = false;
  /// Of a constructor.
  bool isExplicit = false;
  /// Of a struct.
  bool hasMoreThanData = false;
  bool hasPrivateData = false;
};

/// A function or variable of the host, known only so that an error can say what the name is.
struct HostName {
  bool isFunction;
  Location location;
};

/// Why kernels cannot use a name that the file declares.
struct Obstacle {
  /// Follows "because it ".
  std::string reason;
  Location location;
};

struct KernelSource {
  /// In source order.
  std::vector<SourceDeclaration> declarations;
  Namespaces namespaces;
  /// This and the next are keyed by full names.
  llvm::StringMap<HostName> hostNames;
  /// The types and constants that are declared where kernels do not look.
  llvm::StringMap<Obstacle> obstacles;
  /// The reduce functions that host code gives to streamGatherOp or streamScatterOp, which apply
  /// them in order. So they need not be associative.
  llvm::StringSet<> indexedOperators;
  /// See source/half_types.h.
  std::vector<std::string> halfTypes;
  /// Whether NDEBUG is defined.
  bool dropsAssertions = false;
};

}  // namespace brcc
