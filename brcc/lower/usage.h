// What a body does with one of its variables. That decides whether a large one needs a copy.
#pragma once

#include "sema/tree.h"

namespace brcc::lower {

struct Usage {
  bool mayChange = false;
  /// Whether it is named in a loop, or passed to a kernel.
  bool mayBeReread = false;
};

Usage usageOf(const sema::Variable& variable, const sema::Stmt& stmt);
Usage usageOf(const sema::Variable& variable, const sema::Expr& expr);

}  // namespace brcc::lower
