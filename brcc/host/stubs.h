// The C++ functions that stand for kernels. Each text is one line, to fit where its kernel stood.
//
// Note [Stubs and names]
// Old programs declare stubs by hand, so a stub's symbol is its kernel's name. But two files of a
// program may have different kernels of one name. A file's own calls therefore go to a private twin
// of the stub, and `x.h` goes by digests. The public stub is weak, and refuses to run if the
// program has two meanings for it.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "support/signature.h"

namespace brcc {

enum class StubLinkage : uint8_t { External, Internal };

/// Before the name of a stub, it gives that of its twin.
inline constexpr llvm::StringLiteral kTwinPrefix = "brook_own_";

/// An instance of a template that host code or an explicit instantiation asked for.
struct KernelInstance {
  KernelSignature signature;
  /// As C++ spells them, which tells `long long` from `long` where kernels do not.
  std::vector<std::string> hostArguments;
  bool isExplicit = false;
};

inline bool isTemplate(const KernelSignature& kernel) {
  return !kernel.templateParameters.empty() && kernel.templateArguments.empty();
}

/// The stub of one of the standard library's kernels takes the call's options as a last argument,
/// and knows nothing of what the program has set up for its own calls.
inline bool isLibraryKernel(const KernelSignature& kernel) {
  return kernel.name.starts_with("brook_");
}

/// The kernel's name for it may be a keyword or a macro in C++.
std::string hostParameterName(const KernelSignature& kernel, size_t index);

/// Which accumulators an overload takes as host variables. See CallRequest::variables.
using Variables = uint32_t;

std::vector<Variables> overloadsOf(const KernelSignature& kernel);
bool isVariable(const KernelSignature& kernel, size_t index, Variables variables);

/// One function for each overload.
std::string declareStubs(const KernelSignature& kernel, StubLinkage linkage);
std::string defineStubs(const KernelSignature& kernel, StubLinkage linkage);

/// For an external kernel that is no template. A prototype gets declarations.
std::string printTwins(const KernelSignature& kernel);

/// Tells scans the type of a reduce function's result, unless that is the type of its elements.
/// It is for file scope.
std::string declareAccumulatorType(const KernelSignature& kernel);

/// Gives the stubs of a template the instance's descriptor. It is for the template's namespace, and
/// must follow the template and its arguments at once, since C++ may instantiate the stubs at their
/// first call.
std::string defineInstance(const KernelInstance& instance);
/// For the callers in other files. It goes at the end of the file.
std::string instantiateStubs(const KernelSignature& pattern, const KernelInstance& instance);

/// The statements that pass a function's parameters to the runtime, with the expression `options`.
std::string callRuntime(const KernelSignature& kernel, llvm::StringRef descriptor,
                        Variables variables, llvm::StringRef options);

}  // namespace brcc
