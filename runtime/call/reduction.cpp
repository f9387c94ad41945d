// Builds the reductions of operators from fold passes. See Note [Folds].
//
// Note [Reduction plan]
// Axes are folded one after another, x first, which keeps the row-major order within a tile. Each
// level cuts the tiles on one axis into runs and folds every run to one element, until one run is
// left. Small tiles take their first two levels in one launch. The runs depend on extents alone, so
// neither threads nor fusion can change a result. They are short enough that a sum of floats does
// not stall at 2^24.
#include "call/reduction.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "call/fed_inputs.h"
#include "device/tasks.h"

namespace brook::detail {
namespace {

/// A list that never allocates. It has room for the axes, a split of one, and a dummy x.
template <class T>
class ShortList {
public:
  void push(const T& item) { items_[size_++] = item; }
  T& back() { return items_[size_ - 1]; }
  T& operator[](size_t index) { return items_[index]; }
  size_t size() const { return size_; }
  T* begin() { return items_.data(); }
  T* end() { return begin() + size_; }

private:
  std::array<T, kMaxRank + 2> items_ = {};
  size_t size_ = 0;
};

/// An axis of what is left to reduce.
struct Axis {
  uint64_t tiles;
  uint64_t tileLength;
  uint64_t sourcePitch;
  uint64_t targetPitch;
  /// The tiles of a later axis, if they are folded along with this one's.
  uint64_t rows = 1;
  uint64_t rowStep = 0;
};

/// An axis of the positions of a fold.
struct Loop {
  uint64_t count;
  uint64_t sourcePitch;
  uint64_t targetPitch;
};

struct Fold {
  ShortList<Loop> loops;
  uint64_t sourceOffset = 0;
  uint64_t targetOffset = 0;
  uint64_t length = 0;
  uint64_t step = 0;
  uint64_t rows = 1;
  uint64_t rowStep = 0;
};

/// Drops axes of one element, and joins an axis to the next if its tiles run on into that one.
ShortList<Axis> mergedAxes(const abi::View& source, const abi::View& target) {
  ShortList<Axis> axes;
  for (unsigned index = 0; index < kMaxRank; ++index) {
    if (source.extent[index] == 1) continue;
    const Axis axis = {target.extent[index], source.extent[index] / target.extent[index],
                       pitchOf(source, index), pitchOf(target, index)};
    Axis* inner = axes.size() ? &axes.back() : nullptr;
    if (inner && inner->tiles == 1 && inner->tileLength * inner->sourcePitch == axis.sourcePitch) {
      *inner = {axis.tiles, inner->tileLength * axis.tileLength, inner->sourcePitch,
                axis.targetPitch};
    } else {
      axes.push(axis);
    }
  }
  if (axes.size() == 0) axes.push({1, 1, 1, 1});
  return axes;
}

bool isUnfolded(const Axis& axis) { return axis.tileLength > 1; }

/// Narrow tiles would leave nearly as many partial results as they have elements.
void foldRowsAlong(ShortList<Axis>& axes) {
  constexpr uint64_t kWidestTile = 8;
  constexpr uint64_t kMostRows = 8;
  Axis& first = axes[0];
  Axis* next = std::find_if(axes.begin() + 1, axes.end(), isUnfolded);
  if (!isUnfolded(first) || first.tileLength > kWidestTile || next == axes.end() ||
      next->tileLength > kMostRows) {
    return;
  }
  first.rows = std::exchange(next->tileLength, 1);
  first.rowStep = std::exchange(next->sourcePitch, next->sourcePitch * first.rows);
}

/// The same positions in the fewest loops, of which the first steps through the target by 1.
ShortList<Loop> mergedLoops(ShortList<Loop> loops) {
  ShortList<Loop> merged;
  merged.push({1, 1, 1});
  for (const Loop& loop : loops) {
    if (loop.count == 1) continue;
    Loop& inner = merged.back();
    const bool targetRunsOn = inner.count * inner.targetPitch == loop.targetPitch;
    if (targetRunsOn && inner.count == 1) {
      inner = loop;
    } else if (targetRunsOn && inner.count * inner.sourcePitch == loop.sourcePitch) {
      inner.count *= loop.count;
    } else {
      merged.push(loop);
    }
  }
  return merged;
}

bool suitsGroups(uint64_t length, uint64_t step) {
  return step == 1 && length >= kShortestGroupRun;
}

uint64_t runLength(const Axis& axis) {
  if (axis.sourcePitch == 1) return std::min<uint64_t>(axis.tileLength, kGroupRun);
  return axis.tileLength <= 2 * kStridedRun ? axis.tileLength : kStridedRun;
}

/// Whether the first level takes the elements in order, in runs that can be a chain's tiles.
bool canFollowChain(ShortList<Axis> axes) {
  const Axis& axis = axes[0];
  if (axes.size() != 1 || !suitsGroups(axis.tileLength, axis.sourcePitch)) return false;
  const uint64_t run = runLength(axis);
  return axis.tiles == 1 || (axis.tileLength % run == 0 && run % kTaskAlignment == 0);
}

class Reduction {
public:
  /// `alone` is the entry with an instance for each position.
  Reduction(Call& call, const abi::Entry& alone)
      : call_(call),
        alone_(alone),
        input_(*call.find(abi::Role::Input)),
        target_(*call.find(abi::Role::Accumulator)),
        elementSize_(input_.window->type->size) {}

  void run() {
    if (!target_.window) target_.view = denseView({1, 1, 1, 1});
    if (!checkShapes()) return;
    axes_ = mergedAxes(input_.view, target_.view);
    foldRowsAlong(axes_);
    call_.domain = input_.window->extents();
    inputs_.emplace(call_, canFollowChain(axes_));
    if (!target_.window) {
      target_.buffer = call_.device->pool().acquire(elementSize_);
      call_.dispatch.buffers[target_.slot] = target_.buffer.memory();
    }
    storeViews(call_);
    Memory result = call_.dispatch.buffers[target_.slot];
    foldInBands(result);
    commitStreams(call_);
    if (target_.variable) call_.device->download(result, 0, elementSize_, target_.variable);
  }

private:
  /// Returns false if the target is empty.
  bool checkShapes() const {
    if (volume(extentsOf(target_.view)) == 0) return false;
    requireElementsToRead(call_);
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      if (input_.view.extent[axis] % target_.view.extent[axis] == 0) continue;
      call_.refuse("the shape ", target_.window->describeShape(), " of ", describe(target_),
                   " does not divide the shape ", input_.window->describeShape(), " of ",
                   describe(input_));
    }
    return true;
  }

  /// Narrow tiles leave many partial results, which a CPU should fold on while they are in cache.
  uint64_t tilesPerBand() {
    constexpr uint64_t kBandBytes = 2 << 20;
    constexpr uint64_t kFewestBands = 4;
    const uint64_t tiles = axes_.back().tiles;
    const uint64_t partialBytes = input_.window->bytes() / runLength(axes_[0]) / axes_[0].rows;
    const bool hasLevels =
        axes_[0].tileLength > 1 && axes_.back().tileLength > 1 && axes_.size() > 1;
    // Ranks would take the bands by turns, and not side by side.
    const Device::Traits& device = call_.device->traits();
    if (!hasLevels || device.usesGpuForm || device.isSpread ||
        partialBytes < kFewestBands * kBandBytes)
      return tiles;
    return divideRoundingUp(tiles, partialBytes / kBandBytes);
  }

  /// The last band overlaps the one before it, so that it needs no other buffers from the pool.
  void foldInBands(Memory result) {
    const ShortList<Axis> whole = axes_;
    const Axis outer = axes_.back();
    const uint64_t band = tilesPerBand();
    Memory source = call_.dispatch.buffers[input_.slot];
    for (uint64_t next = 0; next < outer.tiles; next += band) {
      const uint64_t first = std::min(next, outer.tiles - band);
      axes_ = whole;
      axes_.back().tiles = band;
      sourceOffset_ = input_.view.offset + first * outer.tileLength * outer.sourcePitch;
      targetOffset_ = target_.view.offset + first * outer.targetPitch;
      call_.dispatch.buffers[input_.slot] = source;
      while (foldLevel(result)) {
      }
    }
  }

  /// Folds runs along the first axis that has any. Returns whether more levels must follow.
  bool foldLevel(Memory result) {
    Axis* folded = std::ranges::find_if(axes_, isUnfolded);
    if (folded == axes_.end()) folded = axes_.begin();
    const uint64_t run = runLength(*folded);
    const uint64_t runs = divideRoundingUp(folded->tileLength, run);
    const bool isLast = runs == 1 && std::none_of(folded + 1, axes_.end(), isUnfolded);

    Fold fold = {{}, sourceOffset_, isLast ? targetOffset_ : 0, run, folded->sourcePitch};
    fold.rows = std::exchange(folded->rows, 1);
    fold.rowStep = folded->rowStep;
    const uint64_t wholeRuns = folded->tileLength / run;
    const uint64_t rest = folded->tileLength % run;
    size_t runLoop = 0;
    uint64_t partialCount = 1;
    for (Axis& axis : axes_) {
      const uint64_t pitch = isLast ? axis.targetPitch : partialCount;
      if (&axis == folded) {
        runLoop = fold.loops.size();
        fold.loops.push({wholeRuns, run * axis.sourcePitch, pitch});
        fold.loops.push({axis.tiles, axis.tileLength * axis.sourcePitch, runs * pitch});
        axis.tileLength = runs;
      } else {
        fold.loops.push({axis.tiles * axis.tileLength, axis.sourcePitch, pitch});
      }
      axis.sourcePitch = pitch;
      partialCount *= axis.tiles * axis.tileLength;
    }

    Buffer partials;
    if (!isLast) partials = call_.device->pool().acquire(partialCount * elementSize_);
    std::vector<Memory>& buffers = call_.dispatch.buffers;
    buffers[target_.slot] = isLast ? result : partials.memory();
    launchMerged(fold);
    if (rest != 0) {
      Loop& loop = fold.loops[runLoop];
      fold.sourceOffset += loop.count * loop.sourcePitch;
      fold.targetOffset += loop.count * loop.targetPitch;
      fold.length = rest;
      loop.count = 1;
      launchMerged(fold);
    }
    inputs_->commit();

    buffers[input_.slot] = partials.memory();
    sourceOffset_ = 0;
    partials_ = std::move(partials);
    return !isLast;
  }

  void launchMerged(Fold fold) {
    fold.loops = mergedLoops(fold.loops);
    const abi::Kernel& kernel = *call_.kernel;
    const bool inGroups = kernel.helper.name && suitsGroups(fold.length, fold.step);
    call_.dispatch.entry = inGroups ? &kernel.helper : &alone_;
    launchInParts(fold, inGroups ? call_.device->groupWidth(kernel.helper) : 1);
  }

  /// Halves any loop that one launch cannot cover.
  void launchInParts(Fold fold, uint32_t groupWidth) {
    for (size_t index = 0; index < fold.loops.size(); ++index) {
      Loop& loop = fold.loops[index];
      const uint64_t limit = index < kMaxRank ? kLongestRange / (index == 0 ? groupWidth : 1) : 1;
      if (loop.count <= limit) continue;
      const uint64_t count = loop.count;
      loop.count = count / 2;
      launchInParts(fold, groupWidth);
      fold.sourceOffset += loop.count * loop.sourcePitch;
      fold.targetOffset += loop.count * loop.targetPitch;
      loop.count = count - loop.count;
      launchInParts(fold, groupWidth);
      return;
    }
    launchFold(fold, groupWidth);
  }

  void launchFold(Fold& fold, uint32_t groupWidth) {
    Dispatch& dispatch = call_.dispatch;
    abi::View source = {fold.sourceOffset, {}, {1, 1, 1, 1}};
    abi::View target = {fold.targetOffset, {}, {1, 1, 1, 1}};
    Extents size = {1, 1, 1, 1};
    for (size_t index = 0; index < std::min<size_t>(fold.loops.size(), kMaxRank); ++index) {
      size[index] = static_cast<uint32_t>(fold.loops[index].count);
      if (index == 0) continue;
      source.pitch[index - 1] = fold.loops[index].sourcePitch;
      target.pitch[index - 1] = fold.loops[index].targetPitch;
    }
    const uint64_t elements = volume(size) * fold.length * fold.rows;
    size[0] *= groupWidth;
    std::ranges::copy(size, dispatch.launch.size);
    std::ranges::copy(size, dispatch.launch.extent);
    dispatch.launch.foldPitch = fold.loops[0].sourcePitch;
    dispatch.launch.foldStep = fold.step;
    dispatch.launch.foldCount = static_cast<uint32_t>(fold.length);
    dispatch.launch.foldRowStep = fold.rowStep;
    dispatch.launch.foldRows = static_cast<uint32_t>(fold.rows);
    dispatch.store(*input_.parameter, source);
    dispatch.store(*target_.parameter, target);
    call_.device->plan(dispatch);
    inputs_->launch(fold.length, fold.sourceOffset, fold.sourceOffset + elements,
                    elements * elementSize_);
  }

  Call& call_;
  const abi::Entry& alone_;
  Operand& input_;
  Operand& target_;
  uint32_t elementSize_;
  ShortList<Axis> axes_;
  uint64_t sourceOffset_ = 0;
  uint64_t targetOffset_ = 0;
  /// The results of the previous level.
  Buffer partials_;
  std::optional<FedInputs> inputs_;
};

}  // namespace

void runReduction(Call& call) {
  if (call.range.isGiven())
    call.refuse("launchDomain does not apply to a reduction; pass a domain of the stream");
  const abi::Kernel& kernel = *call.kernel;
  const bool isFold = kernel.kind == abi::KernelKind::Fold;
  const Operand* input = call.find(abi::Role::Input);
  if (input && input->storage().holdsPairs) {
    const abi::Entry& inOrder = isFold ? kernel.inOrder : kernel.main;
    if (!inOrder.name) {
      call.refuse(
          "to be applied in order it needs one input and one accumulator of the same type, ",
          "and neither a position nor 'discard'");
    }
    return Reduction(call, inOrder).run();
  }
  if (kernel.refusal) call.refuse("cannot reduce: ", kernel.refusal);
  isFold ? runFold(call) : Reduction(call, kernel.main).run();
}

}  // namespace brook::detail
