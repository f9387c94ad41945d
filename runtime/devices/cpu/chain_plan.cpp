#include "devices/cpu/chain_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "device/tasks.h"

namespace brook::detail {
namespace {

// Cycles of one core. Only their rough proportions matter.
constexpr double kCyclesPerOperation = 1.0 / 16;
/// A row that is cut ends with a masked step, and its halo puts the others across cache lines.
constexpr double kCyclesPerRow = 250;
/// At each jump in memory, the prefetchers start again.
constexpr double kCyclesPerJump = 400;
constexpr double kCyclesPerCall = 600;
constexpr double kCyclesPerPrivateByte = 1.0 / 40;
constexpr double kCyclesPerSharedByte = 1.0 / 28;
constexpr double kCyclesPerMemoryByte = 1.0 / 5;
/// What is lost by threads that end at different times, if each has a single task.
constexpr double kImbalance = 0.04;

/// The elements of a turn: enough to hide the cost of a call, while a few turns fit in the cache.
/// Maps take short ones where memory would stand idle during the later steps.
constexpr int64_t kMapTurn = 4096;
constexpr int64_t kCachedMapTurn = 16384;
constexpr int64_t kStencilTurns[] = {32768, 16384, 8192};
/// A lap has this many times the rows that a value keeps, if there is room.
constexpr int64_t kLapOverKept = 32;
constexpr int64_t kMostTasksPerThread = 64;
constexpr int64_t kMostBoxesAcross = 256;
/// Narrower rows leave the prefetchers no time to start.
constexpr int64_t kNarrowestRow = 256;

/// Coordinates are signed, since halos reach below 0.
int64_t divideUp(int64_t value, int64_t divisor) {
  return static_cast<int64_t>(divideRoundingUp(value, divisor));
}

class Planner {
public:
  Planner(const Chain& chain, const ChainLayout& layout, unsigned threads, const CacheSizes& caches)
      : chain_(chain),
        layout_(layout),
        threads_(threads),
        privateBytes_(0.75 * static_cast<double>(caches.privateBytes)),
        sharedBytes_(0.5 * static_cast<double>(caches.sharedBytes)) {
    for (const Chain::Value& value : chain.values) {
      if (value.isInMemory) memoryBytes_ += static_cast<double>(value.bytes);
      if (value.isInMemory && value.producer) writtenBytes_ += static_cast<double>(value.bytes);
    }
    for (const std::optional<ChainLayout::Place>& place : layout.places)
      riders_ += place.has_value();
  }

  /// Updates `best` with each cut that beats it.
  void search(std::optional<ChainPlan>& best) const {
    std::optional<std::pair<double, Cut>> found;
    for (int64_t across = 1; across <= kMostBoxesAcross; across += divideUp(across, 2)) {
      const int64_t boxWidth = widthOf(across);
      if (across > 1 && (boxWidth >= layout_.width ||
                         boxWidth * layout_.steps.back().across.rate * layout_.steps.back().inner <
                             kNarrowestRow)) {
        break;
      }
      const int64_t boxesAcross = divideUp(layout_.width, boxWidth);
      for (int64_t tasks = threads_; tasks <= threads_ * kMostTasksPerThread; tasks *= 4) {
        for (const int64_t elements : turnSizes()) {
          const Cut cut = cutInto(tasks / std::gcd(tasks, boxesAcross), boxWidth, elements);
          const double time = timeOf(cut);
          if (!found || time < found->first) found = {time, cut};
        }
      }
    }
    if (found && (!best || found->first < best->time))
      best = {layout_, found->second, found->first, waitsForMemory()};
  }

private:
  bool waitsForMemory() const { return memoryBytes_ > sharedBytes_; }

  int64_t widthOf(int64_t boxes) const {
    const int64_t width = divideUp(layout_.width, boxes);
    return layout_.axis == 1 ? divideUp(width, kColumnAlignment) * kColumnAlignment : width;
  }

  std::span<const int64_t> turnSizes() const {
    if (!std::ranges::all_of(chain_.steps, &Chain::Step::isLocal)) return kStencilTurns;
    return {waitsForMemory() ? &kMapTurn : &kCachedMapTurn, 1};
  }

  /// The units of a turn that has about so many elements.
  int64_t turnOf(int64_t boxWidth, int64_t elements) const {
    if (!layout_.axis) return divideUp(elements, chain_.fold.unitLength) * chain_.fold.unitLength;
    int64_t unit = 1;
    for (const auto& [along, across, inner] : layout_.steps)
      unit = std::max(unit, along.rate * across.share({0, boxWidth}).length() * inner);
    return divideUp(elements, unit);
  }

  double rowBytes(const Cut& cut, const ChainLayout::Belt& belt) const {
    return static_cast<double>(cut.columnsOf(layout_, belt) * belt.shape.inner * belt.elementSize);
  }

  struct BeltBytes {
    double kept = 0;
    double perTurn = 0;
    /// Of the belts that keep rows.
    double movedPerTurn = 0;
  };

  BeltBytes beltBytes(const Cut& cut) const {
    BeltBytes bytes;
    for (const ChainLayout::Belt& belt : layout_.belts) {
      const double turn =
          rowBytes(cut, belt) * static_cast<double>(cut.turn * belt.shape.along.rate);
      bytes.kept += rowBytes(cut, belt) * static_cast<double>(belt.kept);
      bytes.perTurn += turn;
      if (belt.kept != 0) bytes.movedPerTurn += turn;
    }
    return bytes;
  }

  Cut cutInto(int64_t boxesAlong, int64_t boxWidth, int64_t elements) const {
    Cut cut{0, boxWidth, turnOf(boxWidth, elements), 1};
    const int64_t turns = divideUp(divideUp(layout_.length, boxesAlong), cut.turn);
    cut.boxLength = turns * cut.turn;
    const BeltBytes bytes = beltBytes(cut);
    if (bytes.kept == 0) return cut;
    const double wanted =
        kLapOverKept * bytes.kept / riders_ * layout_.belts.size() / bytes.perTurn;
    const double room = (sharedBytes_ / threads_ - bytes.kept) / bytes.movedPerTurn;
    cut.lap = std::max<int64_t>(std::lround(std::min(wanted, std::max(room, wanted / 8))), 1);
    return cut;
  }

  double cyclesPerByte(double bytesPerThread) const {
    return bytesPerThread <= privateBytes_             ? kCyclesPerPrivateByte
           : bytesPerThread * threads_ <= sharedBytes_ ? kCyclesPerSharedByte
                                                       : kCyclesPerMemoryByte;
  }

  /// The coordinates that all the boxes on an axis cover between them.
  static double covered(const ChainLayout::Axis& axis, int64_t boxes) {
    return static_cast<double>(
        std::min(axis.extent + axis.halo.length() * (boxes - 1), axis.extent * boxes));
  }

  int64_t valuesInMemory(const Chain::Step& step) const {
    const auto isInMemory = [&](const auto& use) {
      const Chain::Value& value = chain_.values[use.value];
      return value.isInMemory && value.bytes > privateBytes_;
    };
    return std::ranges::count_if(step.reads, isInMemory) +
           std::ranges::count_if(step.writes, isInMemory);
  }

  double timeOf(const Cut& cut) const {
    const int64_t boxesAlong = divideUp(layout_.length, cut.boxLength);
    const int64_t boxesAcross = divideUp(layout_.width, cut.boxWidth);
    const BeltBytes belts = beltBytes(cut);
    // Memory passes through the cache too, at about the pace of the belts.
    const double perByte = cyclesPerByte(belts.kept + 2 * belts.perTurn);
    const auto turns = static_cast<double>(divideUp(layout_.length, cut.turn) * boxesAcross);

    double cycles = turns * (kCyclesPerCall * static_cast<double>(chain_.steps.size()) +
                             2 * belts.kept / static_cast<double>(cut.lap) * perByte);
    double mostRepeated = 1;
    for (size_t index = 0; index < chain_.steps.size(); ++index) {
      const Chain::Step& step = chain_.steps[index];
      if (!step.sweep) continue;
      const auto& [along, across, inner] = layout_.steps[index];
      const double repeated = covered(along, boxesAlong) * covered(across, boxesAcross) /
                              static_cast<double>(along.extent * across.extent);
      const abi::Launch& launch = step.sweep->shaped.launch;
      const auto instances = static_cast<double>(volume(std::to_array(launch.size)));
      double bytes = 0;
      for (const Chain::Read& read : step.reads) bytes += read.access->parameter->type->size;
      for (const Chain::Write& write : step.writes) bytes += write.parameter->type->size;
      const double rows = layout_.axis == 1 ? instances / launch.size[0] * (boxesAcross - 1) : 0;
      cycles += static_cast<double>(along.extent * (boxesAcross - 1) * valuesInMemory(step)) *
                kCyclesPerJump;
      cycles += repeated * (rows * kCyclesPerRow +
                            instances * (workOf(*step.sweep->shaped.kernel) * kCyclesPerOperation +
                                         bytes * perByte));
      mostRepeated = std::max(mostRepeated, repeated);
    }
    cycles += ((memoryBytes_ - writtenBytes_) * mostRepeated + writtenBytes_) *
              cyclesPerByte(memoryBytes_ / threads_);

    const int64_t tasks = boxesAlong * boxesAcross;
    const auto rounds = static_cast<double>(divideUp(tasks, threads_));
    const double longest = static_cast<double>(cut.boxLength) /
                           static_cast<double>(layout_.length) / static_cast<double>(boxesAcross);
    return cycles * std::min(rounds * longest, 1.0) * threads_ *
           (1 + (threads_ > 1 ? kImbalance / rounds : 0));
  }

  const Chain& chain_;
  const ChainLayout& layout_;
  unsigned threads_;
  /// What a pass can count on, of each thread's own cache and of the one that all share.
  double privateBytes_;
  double sharedBytes_;
  double memoryBytes_ = 0;
  double writtenBytes_ = 0;
  /// The values on belts.
  unsigned riders_ = 0;
};

}  // namespace

int64_t Cut::columnsOf(const ChainLayout& layout, const ChainLayout::Belt& belt) const {
  const ChainLayout::Axis& across = belt.shape.across;
  if (boxWidth >= layout.width) return across.extent;
  const int64_t alignment = layout.axis == 1 ? kColumnAlignment : 1;
  return boxWidth * across.rate +
         (divideUp(-across.halo.begin, alignment) + divideUp(across.halo.end, alignment)) *
             alignment;
}

std::optional<ChainPlan> planChain(const Chain& chain, unsigned threads, const CacheSizes& caches) {
  std::optional<ChainPlan> best;
  if (const auto line = ChainLayout::asLine(chain))
    Planner(chain, *line, threads, caches).search(best);
  if (best && std::ranges::all_of(chain.steps, &Chain::Step::isLocal)) return best;
  if (const auto boxes = ChainLayout::asBoxes(chain))
    Planner(chain, *boxes, threads, caches).search(best);
  return best;
}

}  // namespace brook::detail
