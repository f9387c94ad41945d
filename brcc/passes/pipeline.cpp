#include "passes/pipeline.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/MathExtras.h>

#include "analysis/accumulation.h"
#include "analysis/gather_load.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "passes/cpu/follow_folding.h"
#include "passes/cpu/own_accumulators.h"
#include "passes/pass_names.h"
#include "support/pass_log.h"

namespace brcc::passes {
namespace {

struct Pass {
  const char* name;
  void (*run)(ir::Function&, const Target&);
};

constexpr Pass kSimplify{"simplify", simplify};
constexpr Pass kDropShortcuts{"drop-shortcuts", dropShortcuts};

constexpr Pass kCommonPasses[] = {
    kSimplify,  // Leaves a counter's step in plain sight.
    {"exact-indices", makeIndicesExact},
    kSimplify,
    {"count-in-integers", countInIntegers},
    kSimplify,
};

// The first pass of each list builds a new body, so the function that was given stays whole.
constexpr Pass kGpuInstancePasses[] = {
    {"constants-in-place", readConstantsInPlace},
    kDropShortcuts,
    {"use-rsqrt", useRsqrt},
};

constexpr Pass kPromoteArrays{"promote-arrays", promoteArrays};
constexpr Pass kScheduleGpu{"schedule-gpu", scheduleForGpu};
constexpr Pass kScheduleLean{"schedule-lean", scheduleLeanForGpu};

constexpr Pass kUnrollPasses[] = {
    {"unroll-stencils", unrollStencils},
    kPromoteArrays,
    kSimplify,
};

constexpr Pass kGpuFinishPasses[] = {
    {"define-arithmetic", defineArithmetic},
    kSimplify,
};

constexpr Pass kCpuInstancePasses[] = {
    {"unroll-stencils", unrollStencils},
    {"promote-arrays", promoteArrays},
    {"inline-math", inlineMath},
};

constexpr Pass kCpuSchedulePasses[] = {
    {"schedule-cpu", scheduleForCpu},
    kSimplify,  // Drops the spills that no later sweep loads, before they are widened.
};

constexpr Pass kWidenPasses[] = {
    {"widen", widen},
    kSimplify,
};

constexpr Pass kUnclampWrites{"unclamp-writes", unclampWrites};

constexpr Pass kCpuFinishPasses[] = {
    {"hoist-invariants", hoistInvariants},
    {"split-interior", splitInterior},      // Needs the tests' bounds to be outside the loop.
    {"merge-columns", mergeColumns},        // Needs the interior, where the gathers share a block.
    {"keep-interleaved", keepInterleaved},  // Needs the interior, where loads and stores are plain.
    {"narrow-arithmetic", narrowArithmetic},
    {"define-arithmetic", defineArithmetic},  // After widen, which sees through whole conversions.
    kSimplify,
};

constexpr Pass kDebuggerPasses[] = {
    {"inline-math", inlineMath},
    {"schedule-cpu", scheduleForCpu},
    kSimplify,
    {"widen", widen},
    {"define-arithmetic", defineArithmetic},
    kSimplify,
};

// The pipeline gives these what it knows of the kernel. Alone, they take the kernel to have no
// gathers and to use its position.
constexpr Pass kPassesWithSettings[] = {
    {"assume-lean",
     [](ir::Function& function, const Target&) { assumeLeanCall(function, {{}, true}); }},
    {"ask-to-unroll", [](ir::Function& function, const Target&) { askToUnroll(function); }},
    {"schedule-dense",
     [](ir::Function& function, const Target&) {
       if (auto dense = scheduleDense(function, {{}, true})) function = dense->function;
     }},
    {"own-accumulators",
     [](ir::Function& function, const Target&) {
       function = ownAccumulators(function, analysis::findAccumulated(function));
     }},
};

constexpr llvm::ArrayRef<Pass> kAllLists[] = {
    kCommonPasses, kGpuInstancePasses, {&kScheduleGpu, 1},  {&kScheduleLean, 1},
    kUnrollPasses, kGpuFinishPasses,   kCpuInstancePasses,  kCpuSchedulePasses,
    kWidenPasses,  kCpuFinishPasses,   kPassesWithSettings, {&kUnclampWrites, 1},
};

/// These can be shown and timed, but cannot run without a kernel.
constexpr const char* kOtherSteps[] = {"lower", "follow-folding", "exchange-elements",
                                       "bound-pushes"};

/// Past this, the arrays of all lanes no longer fit in the cache that one instance's would.
constexpr uint64_t kMostArrayBytesInLanes = 256 * 1024;

/// With fewer bytes of registers, many gathers leave lanes too little to gain.
constexpr unsigned kAvx2RegisterBytes = 512;

/// A second copy of a longer kernel would cost a driver more than its indices cost a GPU.
constexpr uint64_t kLargestLean = 5000;

void finishStep(llvm::StringRef step, const ir::Function& function) {
  PassLog* log = function.context->passLog();
  if (log) log->printAfter(step, [&](llvm::raw_ostream& out) { ir::print(function, step, out); });
  const PassTimer timer(log, "verify");
  if (const auto fault = ir::verify(function)) {
    internalError("'" + step + "' left invalid IR in '" + function.name + "': " + *fault);
  }
}

ir::Function run(llvm::ArrayRef<Pass> passes, ir::Function function, const Target& target) {
  for (const Pass& pass : passes) runAs(pass.name, function, [&] { pass.run(function, target); });
  return function;
}

uint64_t arrayBytes(const ir::Function& function) {
  llvm::DenseSet<const ir::Memory*> seen;
  uint64_t bytes = 0;
  ir::walk(function.body, [&](const ir::Instruction& instruction) {
    const ir::Memory* memory = instruction.memory;
    if (memory && !memory->isReadOnly && seen.insert(memory).second) {
      bytes += memory->count * memory->elementSize;
    }
  });
  return bytes;
}

}  // namespace

std::vector<llvm::StringRef> passNames() {
  llvm::SetVector<llvm::StringRef> names(std::begin(kOtherSteps), std::end(kOtherSteps));
  for (const llvm::ArrayRef<Pass> list : kAllLists) {
    for (const Pass& pass : list) names.insert(pass.name);
  }
  return {names.begin(), names.end()};
}

void runAs(llvm::StringRef name, ir::Function& function, llvm::function_ref<void()> work) {
  {
    const PassTimer timer(function.context->passLog(), name);
    work();
  }
  finishStep(name, function);
}

bool runNamed(llvm::StringRef name, ir::Function& function, const Target& target) {
  for (const llvm::ArrayRef<Pass> list : kAllLists) {
    const Pass* pass = llvm::find_if(list, [&](const Pass& each) { return each.name == name; });
    if (pass == list.end()) continue;
    function = run(*pass, std::move(function), target);
    return true;
  }
  return false;
}

uint64_t stackBytes(const ir::Function& function) {
  return arrayBytes(function.isGrouped() ? run(kCpuSchedulePasses, function, {}) : function);
}

void prepare(ir::Function& function) {
  finishStep("lower", function);
  function = run(kCommonPasses, function, {});
}

GpuForms compileForGpu(ir::Function function, const Target& target, const LeanCall* call) {
  const ir::Function instance = run(kGpuInstancePasses, std::move(function), target);
  const auto finished = [&](ir::Function scheduled) {
    return run(kGpuFinishPasses, std::move(scheduled), target);
  };
  GpuForms forms{finished(run(kScheduleGpu, instance, target)), {}, {}};
  if (!call || ir::sizeOf(instance.body) > kLargestLean) return forms;

  ir::Function lean = run(kPromoteArrays, instance, target);
  runAs("assume-lean", lean, [&] { assumeLeanCall(lean, *call); });
  forms.lean = finished(run(kScheduleLean, lean, target));
  runAs("ask-to-unroll", *forms.lean, [&] { askToUnroll(*forms.lean); });
  if (forms.general.isGrouped()) return forms;

  const bool hasLoops = llvm::any_of(instance.body.body, [](const ir::Instruction* each) {
    return contains(*each, ir::Op::Loop);
  });
  const ir::Function unrolled = hasLoops ? run(kUnrollPasses, instance, target) : instance;
  {
    const PassTimer timer(instance.context->passLog(), "schedule-dense");
    forms.dense = scheduleDense(unrolled, *call);
  }
  if (!forms.dense) return forms;
  finishStep("schedule-dense", forms.dense->function);
  forms.dense->function = finished(forms.dense->function);
  return forms;
}

std::optional<ir::Function> compileElement(ir::Function function, const Target& target,
                                           const ElementPlaces& places) {
  function = run(kGpuInstancePasses, std::move(function), target);
  bool isStep = false;
  runAs("exchange-elements", function, [&] { isStep = exchangeElements(function, places); });
  if (!isStep) return std::nullopt;
  return run(kGpuFinishPasses, std::move(function), target);
}

ir::Function compileForDebugger(ir::Function observed, const ir::Function& plain, bool fastMath) {
  const Target oneLane{.fastMath = fastMath};
  const ir::Function unrolled = run(kUnrollPasses, plain, oneLane);
  runAs("follow-folding", observed, [&] { followFolding(observed, unrolled); });
  return run(kDebuggerPasses, std::move(observed), oneLane);
}

ir::Function compileForCpu(ir::Function function, Target target) {
  constexpr unsigned kFewestLanes = 4;
  // Widths are tried in silence, and remarks are made only about the one that is taken.
  Diagnostics* const remarks = std::exchange(target.remarks, nullptr);
  if (target.registerBytes < kAvx2RegisterBytes) function = run(kDropShortcuts, function, target);
  const ir::Function instance = run(kCpuInstancePasses, std::move(function), target);
  function = run(kCpuSchedulePasses, instance, target);
  if (function.isGrouped() && function.group[0] == 1) {
    // Lanes run along x inside a group, so all but one would be idle.
    target.lanes = 1;
  } else if (function.isGrouped()) {
    target.lanes =
        std::clamp<unsigned>(llvm::PowerOf2Ceil(function.group[0]), kFewestLanes, target.lanes);
  }
  ir::Function wide = run(kWidenPasses, function, target);
  const bool isMostlyGathers = analysis::isMostlyGathers(wide);
  // A few spills cost less than the second register of each value gains, but many cost more. Each
  // call of a shared gather spills them all.
  if (target.lanes > kFewestLanes &&
      (registerPressure(wide) > target.registerBytes * 2 ||
       (isMostlyGathers && target.registerBytes <= kAvx2RegisterBytes))) {
    target.lanes /= 2;
    wide = run(kWidenPasses, function, target);
  }
  const Target oneLane{.fastMath = target.fastMath};
  const ir::Function scalar = run(kWidenPasses, function, oneLane);
  // Costs count an operation on all lanes as one, but a core does about three scalar ones
  // meanwhile.
  const bool gains = !(isMostlyGathers && target.registerBytes < kAvx2RegisterBytes) &&
                     !analysis::onlyCounts(instance) && !analysis::isMostlyLargeElements(wide) &&
                     3 * ir::costOf(wide.body) < ir::costOf(scalar.body) * target.lanes &&
                     arrayBytes(wide) <= std::max(kMostArrayBytesInLanes, 2 * arrayBytes(scalar));
  if (remarks && gains) {
    target.remarks = remarks;
    wide = run(kWidenPasses, function, target);
  } else if (remarks) {
    remarks->report(function.location, Diag::ScalarRemark, function.name);
  }
  if (gains) return run(kCpuFinishPasses, wide, target);
  // Without lanes, there is nothing to fill by wrapping or to share by jamming.
  function = run(kWidenPasses, run(kCpuSchedulePasses, instance, oneLane), oneLane);
  return run(kCpuFinishPasses, run(kUnclampWrites, function, oneLane), oneLane);
}

}  // namespace brcc::passes
