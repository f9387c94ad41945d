// Takes a lowered function to the form that the printer needs for one kind of device. The IR is
// verified after every pass.
#pragma once

#include "passes/gpu/element_function.h"
#include "passes/gpu/lean.h"
#include "passes/passes.h"

namespace brcc::passes {

/// Runs `work`, which changes `function`, as the pass of that name: it is timed, verified and
/// shown.
void runAs(llvm::StringRef name, ir::Function& function, llvm::function_ref<void()> work);
/// Runs one pass alone. Returns false if none of that name can run so.
bool runNamed(llvm::StringRef name, ir::Function& function, const Target& target);

/// The first step for every form. Each of the others leaves the function that it is given alone.
void prepare(ir::Function& function);

/// See Note [Lean entries] in brook/abi.h.
struct GpuForms {
  ir::Function general;
  std::optional<ir::Function> lean;
  std::optional<DenseEntry> dense;
};

/// Without `call`, it makes only the general form.
GpuForms compileForGpu(ir::Function function, const Target& target, const LeanCall* call);

/// Nothing if it cannot be a step. See Note [Steps] in brook/abi.h.
std::optional<ir::Function> compileElement(ir::Function function, const Target& target,
                                           const ElementPlaces& places);

/// Uses at most `target.lanes` lanes, and none if that is no faster.
ir::Function compileForCpu(ir::Function function, Target target);

/// One instance after another, each in the order of its statements. `observed` is `plain`, lowered
/// again with annotations.
ir::Function compileForDebugger(ir::Function observed, const ir::Function& plain, bool fastMath);

/// The bytes of the arrays that a prepared function needs on a CPU, without lanes.
uint64_t stackBytes(const ir::Function& function);

}  // namespace brcc::passes
