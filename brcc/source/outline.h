// Splits a preprocessed file into the declarations that kernels can see and the host's own.
//
// There is no grammar for host code here: a declaration is found by its brackets alone.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

#include "source/nesting.h"
#include "source/preprocessed_source.h"
#include "support/diagnostics.h"
#include "support/kernel_source.h"

namespace brcc {

/// The tokens [first, last) of PreprocessedSource::tokens.
struct DeclarationRange {
  size_t first = 0;
  size_t last = 0;
  /// What a Shared declaration introduces, unqualified: tags, typedefs, enumerators and constants.
  std::vector<std::string> names;
};

struct Outline {
  KernelSource kernelSource;
  /// One for each of kernelSource.declarations.
  std::vector<DeclarationRange> ranges;
  Nestings nestings;
  /// The typedefs and tags at file scope, and unqualified those in namespaces that kernels use.
  llvm::StringSet<> typeNames;
  /// Every word outside the kernels.
  llvm::StringSet<> hostWords;

  const Nesting& nestingOf(size_t declaration) const {
    return nestings.at(ranges[declaration].first);
  }
  /// Whether it is a kernel that gives way to stubs.
  bool isReplaced(size_t declaration) const {
    const SourceDeclaration& source = kernelSource.declarations[declaration];
    return source.kind == SourceDeclaration::Kind::Kernel && !source.viewpoint.isLibrarys;
  }
};

Outline outlineSource(const PreprocessedSource& source, Diagnostics& diagnostics);

/// Adds to `chosen`, which has a flag for each declaration, those that introduce one of the full
/// names in `words`, and those that they all need in turn. The words of all of them are added to
/// `words`.
std::vector<bool> withDependencies(const PreprocessedSource& source, const Outline& outline,
                                   std::vector<bool> chosen, llvm::StringSet<>& words);

/// If a kernel's declaration starts at `first`, the index of the `(` before its parameters.
std::optional<size_t> matchKernelHead(const TokenView& tokens, size_t first);

}  // namespace brcc
