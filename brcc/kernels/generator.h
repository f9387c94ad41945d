// Takes lowered kernels to OpenCL C and machine code, on the workers.
//
// Note [Batches]
// Neighbouring kernels form a batch, up to a size. A batch goes through LLVM as one program for
// each level, so that small kernels share the cost of starting Clang and of the library's
// functions. Batches run side by side, and bound the memory that is in use at one time. They do not
// depend on the number of cores, so nor does the output.
//
// A memo knows a kernel's machine code by its OpenCL C, which is all that LLVM sees of it. The
// answer names the object of the batch that held the kernel then. That object may have other
// functions too, which nothing calls.
#pragma once

#include <atomic>
#include <deque>

#include "codegen/native.h"
#include "codegen/program.h"
#include "kernels/descriptors.h"
#include "support/tasks.h"

namespace brcc {

/// A driver's machine is not known, so the code is shaped for the commonest: AVX2.
inline constexpr codegen::Level kDriverLevel{"driver", "", brook::abi::kMaxLanes, 16, 32, true};

/// What the options mean for the kernels of one file.
struct CodeSettings {
  bool fastMath;
  bool isChecked;
  /// Those of codegen::hostLevels that get machine code.
  std::vector<const codegen::Level*> levels;
  /// Null if nobody wants remarks.
  Diagnostics* remarks;
  PassLog* passLog;

  /// Only the form for drivers makes remarks.
  passes::Target targetFor(const codegen::Level& level) const;
  /// All that a kernel's digest must cover, beside its code.
  std::string describe() const;
};

codegen::Dialect nativeDialect(const codegen::Level& level);

class Generator {
public:
  /// Starts the work. Until it ends, nothing else may use the kernels' IR. `memo` may be null.
  Generator(std::deque<CompiledKernel>& kernels, CodeSettings settings, Workers* workers,
            const Memo* memo);
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  /// Drops the work that has not begun.
  ~Generator();

  CompiledModule finish();

private:
  /// A kernel's functions in an object.
  struct Placed {
    /// Empty if the kernel has no code at this level.
    std::string objectDigest;
    /// What the kernel's symbols started with when the object was made.
    std::string stem;
    /// Whether a level that only has wider registers would gain too little to be compiled.
    bool servesWider = false;
  };

  /// A batch at one level.
  struct Native {
    const codegen::Level* level;
    /// One for each kernel.
    std::vector<Placed> places = {};
    /// By their digests.
    std::map<std::string, std::string> objects = {};
  };

  /// A kernel that LLVM is to compile.
  struct Missing {
    size_t index;
    std::string question;
  };

  struct Batch {
    std::vector<CompiledKernel*> kernels;
    std::vector<brook::abi::Digest> digests;
    codegen::Program forGpu{{codegen::Dialect::Form::Gpu}};
    codegen::Program inLanes{{codegen::Dialect::Form::Lanes}};
    std::vector<Native> natives;
  };

  void printForDrivers(Batch& batch);
  void printNative(const Batch& batch, Native& native, const Native* below);
  bool recall(const std::string& question, Placed& place, Native& native) const;
  void compile(const std::string& source, llvm::ArrayRef<Missing> missing, Native& native) const;
  void addMachineCode(const Batch& batch, const Native& native, CompiledModule& module) const;

  CodeSettings settings_;
  const Memo* memo_;
  std::deque<Batch> batches_;
  std::atomic<bool> isDropped_ = false;
  // Last, so that they are waited for first, and printing before the tasks that it gives.
  Tasks compiling_;
  Tasks printing_;
};

}  // namespace brcc
