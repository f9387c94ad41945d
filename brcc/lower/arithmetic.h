// What the operators and the pure built-ins mean, in terms of the IR's few operations.
#pragma once

#include "ir/builder.h"
#include "sema/tree.h"

namespace brcc::lower {

/// What the flags of brcc choose.
struct FloatRules {
  /// Whether a product and a sum in one expression become one operation.
  bool fuses;
  /// Whether zero times anything is zero.
  bool zeroAbsorbs;
};

class Arithmetic {
public:
  Arithmetic(ir::Builder& builder, FloatRules rules) : b(builder), rules_(rules) {}

  /// Set while a constant at file scope is worked out as a C++ compiler would, whatever the rules.
  bool followsHost = false;

  bool fuses() const { return rules_.fuses && !followsHost; }
  const ir::Value* binary(sema::Operator op, const ir::Value* x, const ir::Value* y);
  /// x * y + z, as one operation where that is allowed.
  const ir::Value* mulAdd(const ir::Value* x, const ir::Value* y, const ir::Value* z);
  /// Keeps the leading components, or repeats the last.
  ir::Values convert(llvm::ArrayRef<const ir::Value*> values, const sema::Type& to);
  ir::Values bitcast(llvm::ArrayRef<const ir::Value*> values, const sema::Type& to);

  ir::Values builtin(sema::Builtin builtin, llvm::ArrayRef<ir::Values> arguments);
  /// modf or frexp: the result, and what goes to the second argument.
  std::pair<const ir::Value*, const ir::Value*> split(sema::Builtin builtin, const ir::Value* x);

private:
  const ir::Value* component(sema::Builtin builtin, llvm::ArrayRef<const ir::Value*> arguments);
  std::pair<const ir::Value*, const ir::Value*> factors(const ir::Value* x, const ir::Value* y);
  const ir::Value* multiply(const ir::Value* x, const ir::Value* y);
  const ir::Value* bitOperation(sema::Builtin builtin, const ir::Value* x, const ir::Value* y);
  const ir::Value* dot(const ir::Values& x, const ir::Values& y);
  /// length or normalize.
  ir::Values measure(sema::Builtin builtin, const ir::Values& x);
  const ir::Value* copySign(const ir::Value* magnitude, const ir::Value* sign);
  const ir::Value* ldexp(const ir::Value* x, const ir::Value* exponent);
  const ir::Value* saturate(const ir::Value* x) { return b.min(b.max(x, 0), 1); }

  ir::Builder& b;
  FloatRules rules_;
};

}  // namespace brcc::lower
