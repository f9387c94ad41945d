// Works out the constant expressions that sizes, labels, enumerators and templates need.
#pragma once

#include <optional>

#include "sema/tree.h"

namespace brcc::sema {

/// The numbers of a value that is known without running anything, in the order of their offsets.
/// It covers operators, casts, the parts of constants, and the built-ins that C++ has too.
std::optional<std::vector<Number>> evaluate(const Expr& expr);

/// The same for a scalar integer.
std::optional<int64_t> evaluateInteger(const Expr& expr);

/// What an integer becomes in that type, sign-extended if the type is signed.
int64_t wrap(uint64_t value, Scalar scalar);

/// Whether an expression is made of literals, constants and arithmetic alone.
bool isConstant(const Expr& expr);

}  // namespace brcc::sema
