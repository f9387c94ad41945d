// Runs a fold of terms. See Note [Folds of terms].
//
// Note [Boxes]
// The first level runs the body, and each further one joins the partial results of the level before
// it, until every tile is one box. A box takes whole tiles on the inner axes, a run on one axis,
// and single elements on the outer ones, so boxes keep the row-major order. They depend on extents
// and on the form of the device alone, so neither threads nor fusion can change a result.
#include <algorithm>
#include <cstring>
#include <optional>
#include <ranges>
#include <vector>

#include "call/call.h"
#include "call/fed_inputs.h"
#include "call/reduction.h"
#include "device/tasks.h"

namespace brook::detail {
namespace {

using abi::Role;

/// With fewer tiles in a row than a CPU has lanes, it does better to put its lanes along one tile.
constexpr uint32_t kShortestRunInLanes = 8;
/// An element that costs more does not wait for memory, and may hide a long loop. Its boxes are so
/// many times smaller, so that a short stream still keeps every core busy.
constexpr uint32_t kHighestPlainCost = 128;
constexpr uint32_t kCostlyBoxDivisor = 16;

/// Cuts the axes from `first` on, so that a box has about `budget` elements on them.
void cutIntoRuns(abi::Boxes& boxes, unsigned first, uint32_t budget) {
  bool isCut = false;
  for (unsigned axis = first; axis < kMaxRank; ++axis) {
    const uint32_t tile = boxes.tile[axis];
    boxes.run[axis] = isCut ? 1 : tile <= 2 * budget ? tile : budget;
    isCut |= boxes.run[axis] < tile;
    budget = std::max(budget / tile, 1U);
  }
}

void countRuns(abi::Boxes& boxes) {
  for (unsigned axis = 0; axis < kMaxRank; ++axis)
    boxes.runs[axis] = divideRoundingUp(boxes.tile[axis], boxes.run[axis]);
  boxes.isLast = volume(std::to_array(boxes.runs)) == 1;
}

/// What the streams that a call writes in place held before it.
class SavedStreams {
public:
  explicit SavedStreams(Call& call) : device_(*call.device) {
    for (const Operand& operand : call.operands) {
      if (!operand.isWritten() || operand.replacement || operand.window->count == 0) continue;
      const Window& window = *operand.window;
      Buffer buffer = device_.pool().acquire(window.bytes());
      const Region copy = {buffer.memory(), denseView(window.extents()), window.type->size};
      const Region place = window.regionOn(device_, call.dispatch.buffers[operand.slot]);
      device_.copyRegion(copy, place);
      saved_.push_back({place, copy, std::move(buffer)});
    }
  }

  void restore() const {
    for (const Saved& each : saved_) device_.copyRegion(each.place, each.copy);
  }

private:
  struct Saved {
    Region place;
    Region copy;
    Buffer buffer;
  };

  Device& device_;
  std::vector<Saved> saved_;
};

class Fold {
public:
  explicit Fold(Call& call)
      : call_(call),
        kernel_(*call.kernel),
        device_(*call.device),
        source_(*call.find(Role::PartialsIn)),
        target_(*call.find(Role::PartialsOut)),
        vacancies_(call.find(Role::Vacancies)) {}

  void run() {
    if (!checkShapes()) return;
    mergeAxes();
    planFirstLevel();
    FedInputs inputs(call_, canFollowChain());
    allocate();
    std::optional<SavedStreams> saved;
    if (vacancies_) saved.emplace(call_);

    runFirstLevel(inputs);
    for (unsigned level = 1; !boxes_.isLast; ++level) runJoin(level);
    if (const Operand* vacant = findVacant()) {
      saved->restore();
      call_.refuse(describe(*vacant), " has no value: no term arrived for its operator",
                   volume(tiles_) > 1 ? " in some tile" : "");
    }
    commitStreams(call_);
    for (const Operand& operand : call_.operands) {
      if (!operand.variable) continue;
      device_.download(operand.buffer.memory(), 0, operand.parameter->type->size, operand.variable);
    }
  }

private:
  auto accumulators() const {
    return call_.operands |
           std::views::filter([](const Operand& each) { return each.role == Role::Accumulator; });
  }

  static std::string describeShapeOf(const Operand& accumulator) {
    return accumulator.window ? "has shape " + accumulator.window->describeShape()
                              : "is a variable";
  }

  /// Returns false if there is nothing to do.
  bool checkShapes() {
    const Operand& first = *call_.find(Role::Accumulator);
    for (Operand& accumulator : accumulators()) {
      if (accumulator.variable) accumulator.view = denseView({1, 1, 1, 1});
      if (sameExtents(extentsOf(accumulator.view), extentsOf(first.view))) continue;
      call_.refuse(describe(accumulator), " ", describeShapeOf(accumulator), ", but ",
                   describe(first), " ", describeShapeOf(first));
    }
    tiles_ = extentsOf(first.view);
    const bool hasTiles = volume(tiles_) != 0;
    if (!hasTiles && !call_.find(Role::Output) && !call_.find(Role::Scatter)) return false;
    if (!chooseDomain(call_)) {
      if (!hasTiles) return false;
      requireElementsToRead(call_);
      call_.refuse("it has no elements to fold: it runs over the shape ",
                   describe(call_.domain, call_.rank));
    }
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      if (hasTiles && call_.domain[axis] % tiles_[axis] == 0) continue;
      call_.refuse("the shape ", first.window->describeShape(), " of ", describe(first),
                   " does not divide the shape ", describe(call_.domain, call_.rank),
                   " that it runs over");
    }
    for (unsigned axis = 0; axis < kMaxRank; ++axis)
      boxes_.tile[axis] = call_.domain[axis] / tiles_[axis];
    return true;
  }

  /// If no result can tell, joins an axis to the next where the tiles then stay boxes.
  void mergeAxes() {
    const auto isDense = [](const Operand& each) { return !each.window || each.window->isDense; };
    if (volume(call_.domain) == call_.domain[0] || !mayReshape(call_) ||
        !std::ranges::all_of(accumulators(), isDense)) {
      return;
    }
    Extents tile = {1, 1, 1, 1};
    Extents tiles = {1, 1, 1, 1};
    unsigned last = 0;
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      last += tiles[last] != 1 && boxes_.tile[axis] != 1;
      tile[last] *= boxes_.tile[axis];
      tiles[last] *= tiles_[axis];
    }
    Extents domain;
    std::ranges::transform(tile, tiles, domain.begin(), std::multiplies());
    reshape(call_, domain);
    std::ranges::copy(tile, boxes_.tile);
    tiles_ = tiles;
    for (Operand& accumulator : accumulators()) reshape(accumulator, tiles);
  }

  void planFirstLevel() {
    const uint32_t length = boxes_.tile[0];
    inGroups_ = length >= kShortestGroupRun ||
                (!device_.traits().usesGpuForm && length >= kShortestRunInLanes &&
                 tiles_[0] < std::min(length, abi::kMaxLanes));
    const uint32_t divisor = kernel_.main.cost > kHighestPlainCost ? kCostlyBoxDivisor : 1;
    const uint32_t longest = kGroupRun / divisor;
    boxes_.run[0] = std::min(length, longest);
    std::fill(boxes_.run + 1, std::end(boxes_.run), 1);
    if (length <= longest)
      cutIntoRuns(boxes_, 1, inGroups_ ? longest / length : kStridedRun / divisor);
    countRuns(boxes_);
  }

  static abi::Boxes nextLevel(const abi::Boxes& boxes) {
    abi::Boxes next = {};
    std::ranges::copy(boxes.runs, next.tile);
    cutIntoRuns(next, 0, kStridedRun);
    countRuns(next);
    return next;
  }

  Extents positionsOf(const abi::Boxes& boxes) const {
    Extents positions;
    std::ranges::transform(tiles_, boxes.runs, positions.begin(), std::multiplies());
    return positions;
  }

  uint64_t boxVolume() const { return volume(std::to_array(boxes_.run)); }

  /// Whether each box follows the one before it in memory, and all but the last have one length.
  bool canFollowChain() const {
    if (!inGroups_) return false;
    const uint32_t* extents = call_.dispatch.launch.extent;
    unsigned cut = 0;
    while (cut + 1 < kMaxRank && boxes_.run[cut] == extents[cut]) ++cut;
    const auto isOne = [](uint32_t each) { return each == 1; };
    if (!std::all_of(boxes_.run + cut + 1, std::end(boxes_.run), isOne)) return false;
    const bool isOneTile = boxes_.tile[cut] == extents[cut] &&
                           std::all_of(extents + cut + 1, extents + kMaxRank, isOne);
    return (isOneTile || boxes_.tile[cut] % boxes_.run[cut] == 0) &&
           (boxVolume() % kTaskAlignment == 0 || volume(positionsOf(boxes_)) == 1);
  }

  void give(Operand& operand, uint64_t bytes) {
    operand.buffer = device_.pool().acquire(bytes);
    call_.dispatch.buffers[operand.slot] = operand.buffer.memory();
  }

  /// Takes all the memory before an output is written. The levels write the two buffers by turns.
  void allocate() {
    for (Operand& accumulator : accumulators()) {
      if (accumulator.variable) give(accumulator, accumulator.parameter->type->size);
    }
    abi::Boxes level = boxes_;
    for (Buffer& buffer : partials_) {
      if (level.isLast) break;
      buffer = device_.pool().acquire(volume(positionsOf(level)) * target_.parameter->type->size);
      level = nextLevel(level);
    }
    if (!vacancies_) return;
    const uint64_t bytes = std::ranges::distance(accumulators()) * sizeof(uint32_t);
    give(*vacancies_, bytes);
    device_.zero(vacancies_->buffer.memory(), 0, bytes);
  }

  /// Sets all of the dispatch that differs between levels, but for its range along x.
  void prepare(unsigned level, const abi::Entry& entry) {
    Dispatch& dispatch = call_.dispatch;
    const Extents positions = positionsOf(boxes_);
    source_.view = std::exchange(target_.view, denseView(positions));
    dispatch.buffers[source_.slot] =
        std::exchange(dispatch.buffers[target_.slot],
                      boxes_.isLast ? device_.pool().placeholder() : partials_[level % 2].memory());
    storeViews(call_);
    std::memcpy(dispatch.block.data() + sizeof(abi::Launch), &boxes_, sizeof boxes_);
    dispatch.entry = &entry;
    dispatch.instanceCost =
        divideRoundingUp(boxVolume() * std::max(entry.cost, 1U), std::max(entry.cpuGroup[0], 1U));
    dispatch.launch.origin[0] = 0;
    std::ranges::copy(positions, dispatch.launch.size);
  }

  void runFirstLevel(FedInputs& inputs) {
    Dispatch& dispatch = call_.dispatch;
    prepare(0, inGroups_ ? kernel_.helper : kernel_.main);
    dispatch.launch.streamingStores = shouldBypassCache(call_);
    const uint64_t positions = dispatch.launch.size[0];
    const uint32_t width = device_.groupWidth(*dispatch.entry);
    // A chain's boxes are long, so one launch covers them.
    for (uint64_t first = 0; first < positions; first += kLongestRange / width) {
      dispatch.launch.origin[0] = first;
      dispatch.launch.size[0] = std::min(positions - first, kLongestRange / width) * width;
      device_.plan(dispatch);
      inputs.launch(boxVolume(), 0, volume(call_.domain), first == 0 ? streamBytes(call_) : 0);
    }
    inputs.commit();
  }

  void runJoin(unsigned level) {
    const uint64_t bytes = volume(positionsOf(boxes_)) * source_.parameter->type->size;
    boxes_ = nextLevel(boxes_);
    prepare(level, kernel_.join);
    device_.plan(call_.dispatch);
    launch(call_, bytes);
  }

  /// The first accumulator that has no value, or null.
  const Operand* findVacant() const {
    if (!vacancies_) return nullptr;
    std::vector<uint32_t> words(std::ranges::distance(accumulators()));
    device_.download(vacancies_->buffer.memory(), 0, words.size() * sizeof(uint32_t), words.data());
    auto word = words.begin();
    for (const Operand& accumulator : accumulators()) {
      if (*word++ != 0) return &accumulator;
    }
    return nullptr;
  }

  Call& call_;
  const abi::Kernel& kernel_;
  Device& device_;
  Operand& source_;
  Operand& target_;
  Operand* vacancies_;
  /// How many there are on each axis.
  Extents tiles_ = {};
  /// Of the level that runs now.
  abi::Boxes boxes_ = {};
  bool inGroups_ = false;
  std::array<Buffer, 2> partials_;
};

}  // namespace

void runFold(Call& call) { Fold(call).run(); }

}  // namespace brook::detail
