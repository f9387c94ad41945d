// The passes. Each is one function in the file of its name, and pipeline.cpp orders them.
#pragma once

#include "ir/ir.h"
#include "support/diagnostics.h"

namespace brcc::passes {

/// What a function is being prepared for.
struct Target {
  /// How many instances run side by side on a CPU: 1, 4, 8 or 16.
  unsigned lanes = 1;
  /// The size of all the vector registers together.
  unsigned registerBytes = 0;
  bool fastMath = false;
  /// Where remarks go, or null.
  Diagnostics* remarks = nullptr;
  /// Whether passes may compute in doubles where the kernel does not.
  bool hasDoubles = true;
};

/// Folds constants, shares equal operations and removes dead code.
void simplify(ir::Function& function, const Target& target);
void removeDeadCode(ir::Function& function);

/// Reports each barrier that only part of a work-group may reach.
void checkBarriers(const ir::Function& function, Diagnostics& diagnostics);

/// Computes in integers the indices that are made of `indexof` and whole numbers.
void makeIndicesExact(ir::Function& function, const Target& target);
/// Counts in integers where a loop counts in floats.
void countInIntegers(ir::Function& function, const Target& target);

/// Reads a constant's arrays in the argument block, where the kernel would have copied them.
void readConstantsInPlace(ir::Function& function, const Target& target);
/// Keeps only the second arm of each If that is a shortcut.
void dropShortcuts(ir::Function& function, const Target& target);
/// Under --fast-math, takes the device's own reciprocal square root.
void useRsqrt(ir::Function& function, const Target& target);
/// Drops the stores of a scheduled function that lie beyond a vout, whose View is at `view`.
void boundPushes(ir::Function& function, const ir::Memory* vout, uint32_t view);

/// Makes one work-item run one instance.
void scheduleForGpu(ir::Function& function, const Target& target);
/// The same for a launch that has no fourth axis.
void scheduleLeanForGpu(ir::Function& function, const Target& target);
/// Makes one call run a range of instances or work-groups, as sweeps along x.
void scheduleForCpu(ir::Function& function, const Target& target);

/// How many whole rows a task should have a multiple of, for its schedule to work well, or 0.
unsigned preferredRows(const ir::Function& function);

/// Unrolls short loops of a known length that read a stream, or update one by atomics.
void unrollStencils(ir::Function& function, const Target& target);
/// Turns the cells of small private arrays into values, where unrolling makes every index a
/// constant.
void promoteArrays(ir::Function& function, const Target& target);
/// Replaces the commonest library functions by arithmetic, which runs in lanes without a call.
void inlineMath(ir::Function& function, const Target& target);
/// Turns each sweep into a loop that runs `target.lanes` instances in each turn.
void widen(ir::Function& function, const Target& target);
/// In a function without lanes, drops the clamps of indices that have just been tested.
void unclampWrites(ir::Function& function, const Target& target);
/// The most bytes of vectors that an innermost loop of a widened function keeps alive at once.
uint64_t registerPressure(const ir::Function& function);
/// Moves what does not change in a loop out of it.
void hoistInvariants(ir::Function& function, const Target& target);
/// Gives the part of a row in which every access is contiguous a loop without tests.
void splitInterior(ir::Function& function, const Target& target);
/// Loads four neighbouring columns at once.
void mergeColumns(ir::Function& function, const Target& target);
/// Computes on the fields of elements as they lie in memory, where that saves shuffling them.
void keepInterleaved(ir::Function& function, const Target& target);
/// Computes in lanes of 16 bits where the numbers fit.
void narrowArithmetic(ir::Function& function, const Target& target);
/// Spells out the cases that C leaves undefined, so that the printer can use C's operators.
void defineArithmetic(ir::Function& function, const Target& target);

}  // namespace brcc::passes
