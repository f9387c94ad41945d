// The words of host code, other than declarators, that a C++ compiler would refuse.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <vector>

#include "host/host_text.h"
#include "host/kernel_names.h"

namespace brcc {

/// Whether a type such as `unsigned int4` starts at `index`.
bool isUnsignedVector(const TokenView& tokens, size_t index);

/// Drops `register`, gives `main()` its type, and spells `unsigned int4` as `uint4`.
std::vector<Edit> rewriteOldC(const TokenView& tokens);

/// Replaces each of `kernels` that stands as a template argument by its tag. The stub will not do,
/// because a reduce function has two and a kernel that returns a value has none.
std::vector<Edit> rewriteKernelArguments(const TokenView& tokens, const KernelNames& kernels);

/// For each host function that has a `brook::KernelArgument` parameter, that parameter's position.
llvm::StringMap<size_t> findKernelTakers(const TokenView& tokens);

/// In each call of one of `takers`, replaces the kernel's name by a `brook::KernelArgument`.
std::vector<Edit> rewriteKernelOperands(const TokenView& tokens, const KernelNames& kernels,
                                        const llvm::StringMap<size_t>& takers);

/// The namespace of those tags, each a struct with its kernel's full name.
inline constexpr llvm::StringLiteral kKernelTagNamespace = "brook::kernel_tags";

}  // namespace brcc
