#include "kernels/compiled_kernel.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/MathExtras.h>

#include "passes/checks/check_associativity.h"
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

}  // namespace

CompiledKernel::CompiledKernel(const sema::Function& function, std::string id,
                               const sema::TypeTable& types, KernelOptions options,
                               Diagnostics& diagnostics)
    : function_(function),
      id_(std::move(id)),
      fastMath_(options.fastMath),
      layout_(lower::layOut(function, options.checksBounds || prints(), types, context_)),
      kernel_{function,
              layout_,
              context_,
              sites_,
              {options.fuseMultiplyAdd, options.shaderMath},
              options.checksBounds,
              diagnostics} {
  const unsigned errorsBefore = diagnostics.errorCount();
  const auto hasFailed = [&] { return diagnostics.errorCount() != errorsBefore; };
  const auto prepared = [&](ir::Function lowered) {
    if (!hasFailed()) passes::prepare(lowered);
    return lowered;
  };
  const auto add = [&](const char* suffix, const ir::Function& forGpu, const ir::Function& forCpu) {
    entries_.push_back({"brook_" + id_ + suffix, forGpu, forCpu});
  };

  const ir::Function main =
      prepared(function.isReduce ? lower::lowerFold(kernel_) : lower::lowerMap(kernel_));
  if (hasFailed()) return;
  add("", main, main);
  if (function.isReduce) {
    const ir::Function forGpu =
        prepared(lower::lowerGroupFold(kernel_, gpuFoldGroup(*layout_.find(Role::Accumulator))));
    const ir::Function forCpu = prepared(lower::lowerGroupFold(kernel_, kCpuFoldGroup));
    // A group holds the arrays of every join for every item. Without this entry, `main` does all.
    if (!hasFailed() && passes::stackBytes(forCpu) <= limits::kStackBytes) {
      add("_group", forGpu, forCpu);
    }
  } else if (layout_.find(Role::Cursors)) {
    const ir::Function count = prepared(lower::lowerPushCount(kernel_));
    add("_count", count, count);
  }

  passes::checkBarriers(main, diagnostics);
  if (!hasFailed() && passes::stackBytes(main) > limits::kStackBytes) {
    diagnostics.report(function.location, Diag::ArraysTooLarge, function.name, limits::kStackBytes);
  }
}

void CompiledKernel::checkAssociativity() {
  if (kernel_.diagnostics.hasErrors()) return;
  const auto found = passes::refuteAssociativity(context_, lower::lowerStep(kernel_));
  if (!found) return;
  kernel_.diagnostics.report(function_.location, Diag::NotAssociative, function_.name,
                             llvm::format("%g", found->fromLeft),
                             layout_.find(Role::Accumulator)->name,
                             llvm::format("%g", found->fromRight), layout_.find(Role::Input)->name);
}

std::vector<codegen::EntryPoint> CompiledKernel::compileForGpu() {
  std::vector<codegen::EntryPoint> compiled;
  for (Entry& entry : entries_) {
    compiled.push_back(
        {entry.symbol, passes::compileForGpu(entry.forGpu, {.fastMath = fastMath_})});
    entry.gpuGroup = compiled.back().function.group;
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

bool CompiledKernel::reads(const lower::Slot& slot) const {
  bool isRead = !slot.buffer;
  for (const Entry& entry : entries_) {
    ir::walk(entry.forCpu.body, [&](const ir::Instruction& instruction) {
      isRead |= instruction.memory == slot.buffer && instruction.op != ir::Op::Store;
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
