// What a module says of itself beyond its descriptors. docs/c.md has the format.
#pragma once

#include <string>

#include "driver/input.h"
#include "kernels/kernel_unit.h"
#include "source/outline.h"

namespace brcc {

/// JSON. Those of `exported` that have a descriptor are numbered in order.
std::string describeModule(const Input& input, const Outline& outline, const KernelUnit& kernels,
                           llvm::ArrayRef<KernelSignature> exported,
                           const LanguageOptions& language);

}  // namespace brcc
