// Makes the C++ compiler fail where its macros would give the host another program than the kernels
// got.
//
// Note [Macro checks]
// Kernels are preprocessed by brcc, and host code again by the C++ compiler, perhaps with other
// flags. Most differences concern the host alone, and old makefiles rely on that. So only what
// reaches a kernel is checked: the arm that each `#if` takes, if kernels depend on it, and the
// value of each macro that they get from the command line or from the compiler.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "host/host_text.h"
#include "source/clang_invocation.h"
#include "source/outline.h"

namespace brcc {

class MacroChecks {
public:
  MacroChecks(const PreprocessedSource& source, const Outline& outline);

  /// For the head of `x.cpp`, after it has repeated the definitions.
  std::string checkValues(const LanguageOptions& options) const;

  /// Puts an error into the arms that brcc did not take. A header with such an arm is inlined.
  void checkArms(HostText& text, const Diagnostics& files) const;

private:
  const PreprocessedSource& source_;
  const Outline& outline_;
  /// The kernels, and the declarations that they use.
  std::vector<bool> isUsed_;
  /// The words in those, and the macros that were expanded there.
  llvm::StringSet<> words_;
};

}  // namespace brcc
