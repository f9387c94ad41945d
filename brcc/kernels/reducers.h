// Decides what each reduce function is: a fold of terms, an operator, or neither.
#pragma once

#include "kernels/kernel_unit.h"
#include "lower/updates.h"

namespace brcc {

/// Whether it has one input and one accumulator of one type, beside them only constants and
/// gathers, and can run where there is no element: it needs no position and never discards.
bool hasOperatorParameters(const sema::Function& function);

class ReducerClassifier {
public:
  ReducerClassifier(const sema::TypeTable& types, KernelOptions options, Diagnostics& diagnostics)
      : types_(types), options_(std::move(options)), diagnostics_(diagnostics) {}

  const lower::Reducers& reducers() const { return reducers_; }

  /// Classifies all that lowering an entry point needs, and reports the reduce functions that it
  /// cannot scan with. Says whether it can be lowered.
  bool prepare(const sema::Function& entry);

  // These two do nothing if the function can reduce.
  void requireReduction(const sema::Function& function, Location where);
  void warnIfUnfit(const sema::Function& function);

private:
  const lower::Reducer& classify(const sema::Function& function);
  void checkScan(const sema::Function& function);
  void explain(const sema::Function& function);

  const sema::TypeTable& types_;
  KernelOptions options_;
  Diagnostics& diagnostics_;
  lower::Reducers reducers_;
};

}  // namespace brcc
