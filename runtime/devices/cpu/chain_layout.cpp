#include "devices/cpu/chain_layout.h"

#include <algorithm>
#include <cmath>

#include "device/tasks.h"

namespace brook::detail {
namespace {

using Axis = ChainLayout::Axis;
using Reach = Access::Reach;

int64_t scaledDown(int64_t coordinate, uint32_t scale) {
  const int64_t product = coordinate * scale;
  return (product < 0 ? product - (abi::kScaleOne - 1) : product) / abi::kScaleOne;
}

/// What is read at the coordinates of `readers`.
Interval readBy(Interval readers, const Reach& reach) {
  return {scaledDown(readers.begin, reach.scale) + reach.low,
          scaledDown(readers.end - 1, reach.scale) + reach.high + 1};
}

void widen(Interval& hull, Interval other) {
  hull = {std::min(hull.begin, other.begin), std::max(hull.end, other.end)};
}

/// Returns false if a step would read another at a pace that is not that one's own.
bool findHalos(const Chain& chain, ChainLayout& layout, Axis ChainLayout::Step::* member,
               const auto& reachOf) {
  for (size_t index = chain.steps.size(); index-- > 0;) {
    const Axis& reader = layout.steps[index].*member;
    for (const auto [access, value] : chain.steps[index].reads) {
      const std::optional<unsigned> producer = chain.values[value].producer;
      if (!producer) continue;
      Axis& writer = layout.steps[*producer].*member;
      const Reach reach = reachOf(*access);
      if (reader.rate * reach.scale != writer.rate * abi::kScaleOne) return false;
      widen(writer.halo, readBy(reader.halo, reach));
    }
  }
  return true;
}

/// Gives each step a power of two as its rate, and returns the number of units.
int64_t findRates(const Chain& chain, ChainLayout& layout, Axis ChainLayout::Step::* member,
                  unsigned axis) {
  uint32_t least = UINT32_MAX;
  for (const Chain::Step& step : chain.steps) least = std::min(least, step.sweep->grid[axis]);
  int64_t units = 0;
  for (size_t index = 0; index < chain.steps.size(); ++index) {
    const uint32_t extent = chain.steps[index].sweep->grid[axis];
    const int64_t rate = int64_t{1} << std::lround(std::log2(static_cast<double>(extent) / least));
    layout.steps[index].*member = {extent, rate};
    units = std::max<int64_t>(units, divideRoundingUp(extent, rate));
  }
  return units;
}

/// Puts values on belts. See Note [Belts].
class Loader {
public:
  Loader(const Chain& chain, ChainLayout& layout, const auto& reachOf)
      : chain_(chain), layout_(layout), lives_(chain.values.size()) {
    layout.places.resize(chain.values.size());
    for (unsigned index = 0; index < chain.steps.size(); ++index) {
      for (const Chain::Write& write : chain.steps[index].writes) lives_[write.value].last = index;
      for (const auto [access, value] : chain.steps[index].reads) {
        const std::optional<unsigned> producer = chain.values[value].producer;
        if (!producer) continue;
        const int64_t oldest = readBy({lead(index), lead(index)}, reachOf(*access)).begin;
        lives_[value] = {index, std::max(lives_[value].kept, lead(*producer) - oldest)};
      }
    }
    for (unsigned index = 0; index < chain.steps.size(); ++index) {
      for (const Chain::Write& write : chain.steps[index].writes)
        if (chain.values[write.value].testator) addHeir(index, write, reachOf);
    }
  }

  void load() {
    for (unsigned index = 0; index < chain_.steps.size(); ++index) {
      const Chain::Step& step = chain_.steps[index];
      for (const Chain::Write& write : step.writes) {
        const Chain::Value& value = chain_.values[write.value];
        // What is to bypass the cache is copied there, if the pass has to read it too.
        const bool isRead = lives_[write.value].last != index || step.seedOf(write.slot);
        if (!value.isInMemory || !step.isLocal || value.testator || (value.isStreamed && isRead))
          place(index, write);
      }
    }
  }

private:
  struct Life {
    /// The last step that uses the value, and the rows of it that outlive a turn.
    unsigned last = 0;
    int64_t kept = 0;
    bool isHeir = false;
  };

  int64_t lead(unsigned step) const { return layout_.steps[step].along.halo.end; }

  void addHeir(unsigned producer, const Chain::Write& write, const auto& reachOf) {
    ChainLayout::Heir heir{write, producer, producer, 0, {0, 0}, {0, 0}};
    for (unsigned index = 0; index < chain_.steps.size(); ++index) {
      for (const auto [access, value] : chain_.steps[index].reads) {
        if (value != chain_.values[write.value].testator) continue;
        const ChainLayout::Step& reader = layout_.steps[index];
        const int64_t oldest = readBy({lead(index), lead(index)}, reachOf(*access)).begin;
        heir.after = std::max(heir.after, index);
        heir.lag = std::max(heir.lag, lead(producer) - oldest);
        widen(heir.along, readBy(reader.along.halo, reachOf(*access)));
        if (const unsigned axis = layout_.axis.value_or(0); axis > 0)
          widen(heir.across, readBy(reader.across.halo, access->reach[axis - 1]));
      }
    }
    Life& life = lives_[write.value];
    life = {std::max(life.last, heir.after), std::max(life.kept, heir.lag), true};
    layout_.heirs.push_back(heir);
  }

  /// Whether an output would lie exactly on the rows of `old` that its step is the last to read.
  bool canOverwrite(unsigned index, const Chain::Write& write, unsigned old) const {
    const Chain::Step& step = chain_.steps[index];
    const unsigned producer = chain_.values[old].producer.value_or(index);
    const Chain::Read* seed = step.seedOf(write.slot);
    return lives_[old].last == index && !lives_[old].isHeir && producer != index &&
           (!seed || seed->value == old) && lead(producer) - lives_[old].kept == lead(index) &&
           std::ranges::all_of(step.reads, [&](const Chain::Read& read) {
             return read.value != old || read.access->isElementwise;
           });
  }

  void place(unsigned index, const Chain::Write& write) {
    const ChainLayout::Step& shape = layout_.steps[index];
    const int64_t elementSize = write.parameter->type->size;
    std::vector<ChainLayout::Belt>& belts = layout_.belts;
    std::optional<unsigned> chosen;
    for (unsigned each = 0; each < belts.size(); ++each) {
      const ChainLayout::Step& other = belts[each].shape;
      if (belts[each].elementSize != elementSize || other.inner != shape.inner ||
          other.along.rate != shape.along.rate || other.across.extent != shape.across.extent) {
        continue;
      }
      if (canOverwrite(index, write, lastOn_[each])) {
        chosen = each;
        break;
      }
      if (!chosen && lives_[lastOn_[each]].last < index) chosen = each;
    }
    if (!chosen) {
      chosen = belts.size();
      belts.push_back({shape, elementSize});
      lastOn_.push_back(0);
    }
    ChainLayout::Belt& belt = belts[*chosen];
    layout_.places[write.value] = {*chosen, belt.kept};
    belt.kept += lives_[write.value].kept;
    belt.shape.along.extent = std::max(belt.shape.along.extent, shape.along.extent);
    widen(belt.shape.across.halo, shape.across.halo);
    lastOn_[*chosen] = write.value;
  }

  const Chain& chain_;
  ChainLayout& layout_;
  std::vector<Life> lives_;
  /// The value at the tail of each belt.
  std::vector<unsigned> lastOn_;
};

/// In elements, on a grid that the reader has too. It keeps the alignment of tasks.
Reach reachOnLine(const Access& access) {
  Reach line;
  int64_t pitch = 1;
  for (unsigned axis = 0; axis < kMaxRank && !access.isElementwise; ++axis) {
    const int64_t farthest = access.grid[axis] - 1;
    line.low += std::max(access.reach[axis].low, -farthest) * pitch;
    line.high += std::min(access.reach[axis].high, farthest) * pitch;
    pitch *= access.grid[axis];
  }
  line.low = -static_cast<int64_t>(roundUp(std::max<int64_t>(-line.low, 0), kTaskAlignment));
  line.high = static_cast<int64_t>(roundUp(std::max<int64_t>(line.high, 0), kTaskAlignment));
  return line;
}

}  // namespace

std::optional<ChainLayout> ChainLayout::asLine(const Chain& chain) {
  const uint64_t count = volume(chain.steps[0].sweep->grid);
  for (const Chain::Step& step : chain.steps) {
    if (!step.sweep) continue;
    if (step.sweep->isPartial || volume(step.sweep->grid) != count) return std::nullopt;
    for (const auto [access, value] : step.reads) {
      if (chain.values[value].producer && !access->isElementwise &&
          !(access->grid == step.sweep->grid && access->isUnscaled())) {
        return std::nullopt;
      }
    }
  }
  ChainLayout layout;
  layout.length = static_cast<int64_t>(count);
  layout.steps.assign(chain.steps.size(), {{layout.length}, {}});
  findHalos(chain, layout, &Step::along, reachOnLine);
  Loader(chain, layout, reachOnLine).load();
  return layout;
}

std::optional<ChainLayout> ChainLayout::asBoxes(const Chain& chain) {
  unsigned axis = 0;
  for (const Chain::Step& step : chain.steps) {
    if (!step.sweep) return std::nullopt;
    for (unsigned each = axis; each < kMaxRank; ++each)
      if (step.sweep->grid[each] > 1) axis = each;
    for (const auto [access, value] : step.reads) {
      const std::optional<unsigned> producer = chain.values[value].producer;
      if (producer && (access->grid != chain.steps[*producer].sweep->grid ||
                       (access->isElementwise && access->grid != step.sweep->grid))) {
        return std::nullopt;
      }
    }
  }
  ChainLayout layout;
  layout.axis = axis;
  layout.steps.resize(chain.steps.size());
  const auto reachAlong = [&](const Access& access) { return access.reach[axis]; };
  layout.length = findRates(chain, layout, &Step::along, axis);
  if (!findHalos(chain, layout, &Step::along, reachAlong)) return std::nullopt;

  if (axis > 0) {
    layout.width = findRates(chain, layout, &Step::across, axis - 1);
    if (!findHalos(chain, layout, &Step::across,
                   [&](const Access& access) { return access.reach[axis - 1]; })) {
      layout.width = 1;
      for (Step& step : layout.steps) step.across = {step.across.extent, step.across.extent};
    }
    for (size_t index = 0; index < chain.steps.size(); ++index) {
      for (unsigned each = 0; each + 1 < axis; ++each)
        layout.steps[index].inner *= chain.steps[index].sweep->grid[each];
    }
  }
  Loader(chain, layout, reachAlong).load();
  return layout;
}

}  // namespace brook::detail
