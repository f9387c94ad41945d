// One kernel that the host can call, lowered and ready to be compiled for each form.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "analysis/accumulation.h"
#include "analysis/footprints.h"
#include "codegen/opencl.h"
#include "kernels/kernel_unit.h"
#include "lower/entries.h"
#include "passes/passes.h"

namespace brcc {

class CompiledKernel {
public:
  /// The members of brook::abi::Kernel.
  enum class Use : uint8_t { Main, Helper, Join, InOrder };

  using Lowering = std::function<ir::Function(const lower::Kernel&)>;

  struct Entry {
    Use use;
    /// Its name in every form.
    std::string symbol;
    /// What one instance does. The two differ only where the size of a group does.
    ir::Function forGpu;
    ir::Function forCpu;
    uint64_t cost;
    /// What gave `forCpu`. Empty if a debugger has no reason to stop in it.
    Lowering lowerAgain = {};
    /// Known once the GPU form is compiled.
    std::array<uint32_t, 3> gpuGroup{};
    uint32_t sharedBytes = 0;
    uint32_t privateBytes = 0;
    /// Empty where it has none. See Note [Lean entries].
    std::string leanSymbol = {};
    std::string denseSymbol = {};
    uint32_t denseWidth = 0;
    /// See Note [Steps].
    std::string stepSymbol = {};
  };

  /// Lowers the kernel and reports the errors that only then show. `id` is unique in the file.
  CompiledKernel(const sema::Function& function, std::string id, const sema::TypeTable& types,
                 const lower::Reducers& reducers, KernelOptions options, Diagnostics& diagnostics);

  const sema::Function& function() const { return function_; }
  const std::string& id() const { return id_; }
  /// What the symbols of its entries start with.
  std::string stem() const { return "brook_" + id_; }
  ir::Context& context() { return context_; }
  const lower::Layout& layout() const { return layout_; }
  llvm::ArrayRef<Entry> entries() const { return entries_; }
  /// Null if it has none for that use.
  const Entry* entry(Use use) const;
  llvm::ArrayRef<const lower::Site*> sites() const { return sites_.inOrder(); }

  /// Why it cannot reduce, if it is a reduce function that cannot.
  llvm::StringRef refusal() const { return reducer_ ? reducer_->refusal : llvm::StringRef(); }

  /// The general form of each entry comes first, and then the lean ones and the steps.
  std::vector<codegen::EntryPoint> compileForGpu();
  std::vector<codegen::EntryPoint> compileForCpuDriver(passes::Target target);
  /// With the exclusive form, which drivers do not run.
  std::vector<codegen::EntryPoint> compileNative(const passes::Target& target);

  /// For an entry that has `lowerAgain`.
  codegen::EntryPoint compileForDebugger(const Entry& entry, bool fastMath,
                                         debug::Annotations& annotations);

  /// The scatters that its main entry has an exclusive form for. See Note [Accumulated scatters].
  const analysis::Accumulated& accumulated() const { return accumulated_; }
  std::string exclusiveSymbol() const { return entries_[0].symbol + "_exclusive"; }

  /// Null unless it is a gather, and its kernel has positions. See Note [Footprints].
  const analysis::Footprint* footprint(const lower::Slot& slot) const;

  bool reads(const lower::Slot& slot) const;
  bool usesPosition() const;
  bool prints() const;

private:
  bool hasFailed() const { return kernel_.diagnostics.errorCount() != errorsBefore_; }
  ir::Function prepared(ir::Function lowered) const;
  void add(Use use, const char* suffix, const ir::Function& forGpu, const ir::Function& forCpu,
           Lowering lowerAgain = {});
  void add(Use use, const char* suffix, const Lowering& lowering);
  void addOperatorGroup();
  void addTermEntries();
  std::vector<codegen::EntryPoint> compileForCpu(passes::Target target);
  ir::Function withBoundedPushes(ir::Function scheduled) const;
  std::optional<codegen::EntryPoint> stepFor(const Entry& entry, const ir::Function& general) const;
  void findFootprints(const ir::Function& instance);

  const sema::Function& function_;
  /// Null unless it is a reduce function.
  const lower::Reducer* reducer_;
  unsigned errorsBefore_;
  std::string id_;
  bool fastMath_;
  ir::Context context_;
  lower::Layout layout_;
  lower::Sites sites_;
  lower::Kernel kernel_;
  std::vector<Entry> entries_;
  analysis::Accumulated accumulated_;
  std::map<const lower::Slot*, analysis::Footprint> footprints_;
};

}  // namespace brcc
