// Says which kernel a name in host code stands for, without parsing that code.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <optional>
#include <string>

#include "source/outline.h"

namespace brcc {

class KernelNames {
public:
  /// `kernels` are full names.
  KernelNames(const PreprocessedSource& source, const Outline& outline,
              const llvm::StringSet<>& kernels);

  /// The full name of the kernel that the tokens [first, last) name, if they name one.
  std::optional<std::string> find(const TokenView& tokens, size_t first, size_t last) const;

private:
  Viewpoint viewpointAt(const Token& token) const;

  const PreprocessedSource& source_;
  const Outline& outline_;
  /// By their unqualified names.
  llvm::StringMap<std::vector<std::string>> kernels_;
};

}  // namespace brcc
