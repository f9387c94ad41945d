// Finds the expressions whose value is dropped and which do nothing else.
#pragma once

#include "sema/tree.h"
#include "support/diagnostics.h"

namespace brcc::sema {

/// Whether an expression's outermost operation only gives a value, as that of `a == f(b)` does.
/// A call of a kernel whose body is not checked yet counts as doing more.
bool onlyGivesValue(const Expr& expr);

/// Warns of each statement without effect. The kernels that the function calls must be checked.
void checkEffects(const Function& function, Diagnostics& diagnostics);

}  // namespace brcc::sema
