#include "kernels/compiled_kernel.h"

#include <llvm/Support/MathExtras.h>

#include "kernels/reducers.h"
#include "passes/cpu/own_accumulators.h"
#include "passes/pipeline.h"
#include "support/limits.h"

namespace brcc {
namespace {

using sema::Role;

/// As many items as fill a vector, so that the whole group runs in one turn of a sweep.
constexpr uint32_t kCpuFoldGroup = 16;

/// Every GPU has 16 KiB of local memory for the parts, which are padded by half.
uint32_t gpuFoldGroup(const lower::Slot& accumulator) {
  constexpr uint64_t kPartsBytes = 8 * 1024;
  constexpr uint64_t kLargestGroup = 256;
  const uint64_t bytes = std::max<uint64_t>(accumulator.type->size, 4 * accumulator.leaves.size());
  return llvm::bit_floor(std::clamp<uint64_t>(kPartsBytes / bytes, 2, kLargestGroup));
}

/// Null unless the kernel is of kind Fold.
const lower::Updates* termsOf(const lower::Reducer* reducer) {
  return reducer && reducer->updates && !reducer->joinsElements ? &*reducer->updates : nullptr;
}

}  // namespace

CompiledKernel::CompiledKernel(const sema::Function& function, std::string id,
                               const sema::TypeTable& types, const lower::Reducers& reducers,
                               KernelOptions options, Diagnostics& diagnostics)
    : function_(function),
      reducer_(function.isReduce ? &reducers.at(&function) : nullptr),
      errorsBefore_(diagnostics.errorCount()),
      id_(std::move(id)),
      fastMath_(options.fastMath),
      layout_(lower::layOut(function, options.checksBounds || lower::reportsByItself(function),
                            termsOf(reducer_), types, context_)),
      kernel_{function,
              layout_,
              reducers,
              context_,
              sites_,
              {options.fuseMultiplyAdd, options.shaderMath},
              options.checksBounds,
              diagnostics} {
  context_.setPassLog(options.passLog);
  if (!reducer_) {
    add(Use::Main, "", lower::lowerMap);
    if (layout_.find(Role::Cursors)) {
      const ir::Function count = prepared(lower::lowerPushCount(kernel_));
      add(Use::Helper, "_count", count, count);
    }
  } else if (termsOf(reducer_)) {
    addTermEntries();
  } else if (hasOperatorParameters(function)) {
    add(Use::Main, "", lower::lowerFold);
    if (reducer_->joinsElements) addOperatorGroup();
  }
  if (hasFailed() || entries_.empty()) return;

  const ir::Function& main = entries_[0].forCpu;
  if (!function.isReduce) {
    accumulated_ = analysis::findAccumulated(main);
    findFootprints(main);
  }
  passes::checkBarriers(main, diagnostics);
  if (!hasFailed() && passes::stackBytes(main) > limits::kStackBytes) {
    diagnostics.report(function.location, Diag::ArraysTooLarge, function.name, limits::kStackBytes);
  }
}

ir::Function CompiledKernel::prepared(ir::Function lowered) const {
  if (!hasFailed()) passes::prepare(lowered);
  return lowered;
}

void CompiledKernel::add(Use use, const char* suffix, const ir::Function& forGpu,
                         const ir::Function& forCpu, Lowering lowerAgain) {
  if (hasFailed()) return;
  entries_.push_back(
      {use, stem() + suffix, forGpu, forCpu, ir::costOf(forCpu.body), std::move(lowerAgain)});
}

void CompiledKernel::add(Use use, const char* suffix, const Lowering& lowering) {
  const ir::Function lowered = prepared(lowering(kernel_));
  add(use, suffix, lowered, lowered, lowering);
}

void CompiledKernel::addOperatorGroup() {
  if (hasFailed()) return;
  const ir::Function forGpu =
      prepared(lower::lowerGroupFold(kernel_, gpuFoldGroup(*layout_.find(Role::Accumulator))));
  const Lowering onCpu = [](auto& kernel) { return lower::lowerGroupFold(kernel, kCpuFoldGroup); };
  const ir::Function forCpu = prepared(onCpu(kernel_));
  // A group holds the arrays of every join for every item. Without this entry, `main` does all.
  if (!hasFailed() && passes::stackBytes(forCpu) <= limits::kStackBytes)
    add(Use::Helper, "_group", forGpu, forCpu, onCpu);
}

void CompiledKernel::addTermEntries() {
  const uint64_t cost = ir::costOf(prepared(lower::lowerElement(kernel_, 1)).body);
  if (hasFailed()) return;
  if (layout_.find(Role::Gather))
    findFootprints(prepared(lower::lowerElement(kernel_, brook::abi::kMaxRank)));
  add(Use::Main, "", [cost](auto& kernel) { return lower::lowerTerms(kernel, cost); });
  const auto inGroupsOf = [cost](uint32_t size) -> Lowering {
    return [=](auto& kernel) { return lower::lowerGroupTerms(kernel, size, cost); };
  };
  const ir::Function forCpu = prepared(inGroupsOf(kCpuFoldGroup)(kernel_));
  if (hasFailed()) return;
  // A group holds the arrays of every item.
  if (passes::stackBytes(forCpu) <= limits::kStackBytes) {
    const uint32_t size = gpuFoldGroup(*layout_.find(Role::PartialsOut));
    add(Use::Helper, "_group", prepared(inGroupsOf(size)(kernel_)), forCpu,
        inGroupsOf(kCpuFoldGroup));
  } else {
    add(Use::Helper, "_group", inGroupsOf(1));
  }
  // Partial results are few, and mostly lie along x, where lanes would only gather them. A group of
  // one keeps the CPU's code short.
  const ir::Function join = prepared(lower::lowerJoin(kernel_));
  ir::Function withoutLanes = join;
  withoutLanes.group = {1, 1, 1};
  add(Use::Join, "_join", join, withoutLanes);
  for (Entry& entry : entries_) entry.cost = cost;
  if (hasOperatorParameters(function_)) add(Use::InOrder, "_in_order", lower::lowerFold);
}

void CompiledKernel::findFootprints(const ir::Function& instance) {
  for (const lower::Slot& slot : layout_.slots) {
    if (slot.role != Role::Gather) continue;
    footprints_[&slot] = analysis::findFootprint(instance, *slot.buffer);
    kernel_.diagnostics.report(slot.variable->location, Diag::FootprintRemark, slot.name,
                               analysis::describe(footprints_[&slot], slot.variable->sizes.size()));
  }
}

const analysis::Footprint* CompiledKernel::footprint(const lower::Slot& slot) const {
  const auto found = footprints_.find(&slot);
  return found == footprints_.end() ? nullptr : &found->second;
}

const CompiledKernel::Entry* CompiledKernel::entry(Use use) const {
  const auto found = llvm::find_if(entries_, [&](const Entry& each) { return each.use == use; });
  return found == entries_.end() ? nullptr : &*found;
}

ir::Function CompiledKernel::withBoundedPushes(ir::Function scheduled) const {
  for (const lower::Slot& slot : layout_.slots) {
    if (slot.role != Role::Vout) continue;
    passes::runAs("bound-pushes", scheduled,
                  [&] { passes::boundPushes(scheduled, slot.buffer, slot.offset); });
  }
  return scheduled;
}

std::optional<codegen::EntryPoint> CompiledKernel::stepFor(const Entry& entry,
                                                           const ir::Function& general) const {
  // A chain hands on elements as values.
  const auto staysInMemory = [](const lower::Slot& slot) {
    return (slot.role == Role::Input || slot.role == Role::Output) && lower::isLarge(*slot.type);
  };
  if (llvm::any_of(layout_.slots, staysInMemory)) return std::nullopt;
  codegen::EntryPoint step{entry.symbol + "_step", general};
  if (function_.isReduce) {
    step.shape = codegen::EntryPoint::Shape::Fed;
    for (const lower::Slot& slot : layout_.slots)
      if (slot.role == Role::Input) step.fed.push_back(slot.buffer);
    const bool isFirstLevel =
        entry.use == Use::Helper || (entry.use == Use::Main && !termsOf(reducer_));
    return isFirstLevel ? std::optional(step) : std::nullopt;
  }
  if (layout_.find(Role::Cursors) || analysis::workOf(entry.forGpu) > brook::abi::kMostFusedWork)
    return std::nullopt;
  passes::ElementPlaces places;
  uint32_t end = layout_.blockSize;
  for (const lower::Slot& slot : layout_.slots) {
    if (slot.role != Role::Input && slot.role != Role::Output) continue;
    places[slot.buffer] =
        std::exchange(end, end + llvm::alignTo(slot.type->size, alignof(uint64_t)));
  }
  const std::optional<ir::Function> element =
      passes::compileElement(entry.forGpu, {.fastMath = fastMath_}, places);
  if (!element) return std::nullopt;
  step.shape = codegen::EntryPoint::Shape::Element;
  step.function = *element;
  step.function.blockSize = end;
  return step;
}

std::vector<codegen::EntryPoint> CompiledKernel::compileForGpu() {
  passes::LeanCall call{{}, usesPosition()};
  for (const lower::Slot& slot : layout_.slots) {
    if (slot.role != Role::Gather && slot.role != Role::Scatter) continue;
    call.zeros.push_back(context_.argument(
        ir::Scalar::U64, slot.offset + offsetof(brook::abi::View, offset), slot.name + "_offset"));
  }
  std::vector<codegen::EntryPoint> compiled;
  std::vector<codegen::EntryPoint> lean;
  for (Entry& entry : entries_) {
    // Nearly all the work of a reduction is done in groups.
    const bool isBusy = !function_.isReduce || entry.use == Use::Helper;
    const passes::GpuForms forms =
        passes::compileForGpu(entry.forGpu, {.fastMath = fastMath_}, isBusy ? &call : nullptr);
    compiled.push_back({entry.symbol, withBoundedPushes(forms.general)});
    entry.gpuGroup = forms.general.group;
    entry.sharedBytes = codegen::arrayBytes(forms.general, ir::Memory::Kind::Shared);
    entry.privateBytes = codegen::arrayBytes(forms.general, ir::Memory::Kind::Private);
    if (forms.lean) {
      entry.leanSymbol = entry.symbol + "_lean";
      lean.push_back({entry.leanSymbol, withBoundedPushes(*forms.lean)});
    }
    if (forms.dense) {
      entry.denseSymbol = entry.symbol + "_dense";
      entry.denseWidth = forms.dense->width;
      lean.push_back({entry.denseSymbol, forms.dense->function});
    }
    if (const std::optional<codegen::EntryPoint> step = stepFor(entry, forms.general)) {
      entry.stepSymbol = step->symbol;
      lean.push_back(*step);
    }
  }
  llvm::append_range(compiled, lean);
  return compiled;
}

std::vector<codegen::EntryPoint> CompiledKernel::compileForCpuDriver(passes::Target target) {
  std::vector<codegen::EntryPoint> compiled = compileForCpu(target);
  target.remarks = nullptr;
  target.hasDoubles = false;
  for (auto [point, entry] : llvm::zip_equal(compiled, entries_)) {
    point.function = withBoundedPushes(point.function);
    if (codegen::needsOf(point.function).doubles && !codegen::needsOf(entry.forCpu).doubles)
      point.withoutDoubles = withBoundedPushes(passes::compileForCpu(entry.forCpu, target));
  }
  return compiled;
}

std::vector<codegen::EntryPoint> CompiledKernel::compileForCpu(passes::Target target) {
  // The loops and branches of a fold, or of a report, are not the user's.
  if (function_.isReduce || !sites().empty()) target.remarks = nullptr;
  std::vector<codegen::EntryPoint> compiled;
  for (const Entry& entry : entries_) {
    compiled.push_back({entry.symbol, passes::compileForCpu(entry.forCpu, target)});
  }
  return compiled;
}

std::vector<codegen::EntryPoint> CompiledKernel::compileNative(const passes::Target& target) {
  std::vector<codegen::EntryPoint> compiled = compileForCpu(target);
  if (accumulated_.empty()) return compiled;
  ir::Function exclusive = compiled[0].function;
  passes::runAs("own-accumulators", exclusive,
                [&] { exclusive = passes::ownAccumulators(exclusive, accumulated_); });
  compiled.push_back({exclusiveSymbol(), std::move(exclusive)});
  return compiled;
}

codegen::EntryPoint CompiledKernel::compileForDebugger(const Entry& entry, bool fastMath,
                                                       debug::Annotations& annotations) {
  lower::Kernel observed = kernel_;
  observed.annotations = &annotations;
  const ir::Function function = prepared(entry.lowerAgain(observed));
  return {entry.symbol,
          hasFailed() ? function : passes::compileForDebugger(function, entry.forCpu, fastMath)};
}

bool CompiledKernel::reads(const lower::Slot& slot) const {
  bool isRead = !slot.buffer;
  for (const Entry& entry : entries_) {
    ir::walk(entry.forCpu.body, [&](const ir::Instruction& instruction) {
      isRead |= instruction.memory && instruction.memory->uncut() == slot.buffer &&
                instruction.op != ir::Op::Store;
    });
  }
  return isRead;
}

bool CompiledKernel::usesPosition() const {
  return function_.groupSize || layout_.find(Role::Iterator) || !sites().empty() ||
         sema::reaches(function_, std::mem_fn(&sema::Function::usesPosition));
}

bool CompiledKernel::prints() const {
  return sema::reaches(function_, std::mem_fn(&sema::Function::prints));
}

}  // namespace brcc
