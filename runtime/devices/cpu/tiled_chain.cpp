#include "devices/cpu/tiled_chain.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "devices/cpu/isa.h"
#include "devices/cpu/rows.h"
#include "devices/cpu/slots.h"

namespace brook::detail {
namespace {

/// About as much as a core can have on its way from memory.
constexpr int64_t kPrefetchedBytes = 4096;
constexpr int64_t kCacheLine = 64;
/// A load seems to depend on a store whose address ends alike, so belts start at different ends.
constexpr int64_t kBeltStagger = 17 * kCacheLine;

/// The coordinates of its grid that a sweep writes on one axis.
Interval writtenBy(const Sweep& sweep, unsigned axis) {
  const abi::Launch& launch = sweep.shaped.launch;
  const int64_t first = int64_t{sweep.corner[axis]} + launch.origin[axis];
  return {first, first + launch.size[axis]};
}

/// What all the tasks of a pass share.
struct Pass {
  struct Belt {
    int64_t offset;
    int64_t columnBytes;
    int64_t rowBytes;
    /// The rows that it moves in a turn, and the turns after which it starts again.
    int64_t advance;
    int64_t lap;
  };

  /// A read from memory that moves along with its step.
  struct Source {
    unsigned step;
    Chain::Read read;
  };

  Pass(const Chain& whole, const ChainPlan& plan, unsigned isa)
      : chain(whole),
        layout(plan.layout),
        cut(plan.cut),
        prefetches(plan.waitsForMemory),
        level(isa) {
    for (unsigned index = 0; index < chain.steps.size(); ++index) {
      const Dispatch& dispatch = dispatchOf(index);
      blockOffset = std::max<int64_t>(blockOffset, dispatch.buffers.size() * sizeof(Memory));
      workspaceBytes = std::max<int64_t>(workspaceBytes, dispatch.block.size());
      for (const Chain::Read& read : chain.steps[index].reads) addSource(index, read);
    }
    workspaceBytes += blockOffset;
    for (const ChainLayout::Belt& belt : layout.belts) addBelt(belt);
    workspaceBytes = roundUp(workspaceBytes, kCacheLine) + kBeltStagger;
    for (unsigned index = 0; index < chain.steps.size(); ++index) addBlock(index);
  }

  Dispatch& dispatchOf(unsigned index) const {
    const Chain::Step& step = chain.steps[index];
    return layout.axis ? step.sweep->shaped : chain.dispatchOf(step);
  }

  void addSource(unsigned index, const Chain::Read& read) {
    const Sweep* sweep = chain.steps[index].sweep;
    const auto isNew = [&](const Source& source) { return source.read.value != read.value; };
    if (sweep && !chain.values[read.value].producer && read.access->grid == sweep->grid &&
        std::ranges::all_of(sources, isNew)) {
      sources.push_back({index, read});
    }
  }

  void addBelt(const ChainLayout::Belt& belt) {
    Belt& placed = belts.emplace_back();
    placed.offset = roundUp(workspaceBytes, kCacheLine) + kBeltStagger;
    placed.columnBytes = belt.shape.inner * belt.elementSize;
    placed.rowBytes = cut.columnsOf(layout, belt) * placed.columnBytes;
    placed.advance = cut.turn * belt.shape.along.rate;
    placed.lap = belt.kept == 0 ? 1 : cut.lap;
    workspaceBytes = placed.offset + (belt.kept + placed.lap * placed.advance) * placed.rowBytes;
    // Only elementwise readers stay within a vector of what they need.
    const bool hasGathers = !std::ranges::all_of(chain.steps, &Chain::Step::isLocal);
    const int64_t rows = hasGathers ? belt.shape.along.extent + 2 : abi::kMaxLanes;
    margin =
        std::max(margin, rows * placed.rowBytes + belt.shape.across.extent * placed.columnBytes);
  }

  /// A view of a value on a belt gets the belt's pitch.
  void addBlock(unsigned index) {
    const Chain::Step& step = chain.steps[index];
    Dispatch& dispatch = dispatchOf(index);
    dispatch.seal();
    std::vector<std::byte>& block = blocks.emplace_back(dispatch.block);
    const auto repitch = [&](const abi::Parameter& parameter, unsigned value) {
      const std::optional<ChainLayout::Place> place = layout.places[value];
      if (!place || layout.axis.value_or(0) == 0) return;
      abi::View view = {};
      std::memcpy(&view, &block[parameter.offset], sizeof view);
      uint64_t& pitch = view.pitch[layout.axis.value_or(1) - 1];
      const uint64_t own = belts[place->belt].rowBytes / parameter.type->size;
      view.offset = view.offset / pitch * own + view.offset % pitch;
      pitch = own;
      std::memcpy(&block[parameter.offset], &view, sizeof view);
    };
    for (const auto [access, value] : step.reads)
      if (!access->isSeed) repitch(*access->parameter, value);
    for (const Chain::Write& write : step.writes) repitch(*write.parameter, write.value);
  }

  const Chain& chain;
  const ChainLayout& layout;
  Cut cut;
  bool prefetches;
  unsigned level;
  std::vector<Belt> belts;
  std::vector<Source> sources;
  std::vector<std::vector<std::byte>> blocks;
  /// A workspace holds the buffers of a call, its block, and then the belts.
  int64_t blockOffset = 0;
  int64_t workspaceBytes = 0;
  int64_t margin = 0;
};

/// One box, on one thread.
class Task {
public:
  Task(const Pass& pass, std::byte* workspace, Interval along, Interval across)
      : pass_(pass),
        chain_(pass.chain),
        layout_(pass.layout),
        workspace_(workspace),
        along_(along),
        across_(across) {}

  void run() {
    int64_t early = 0;
    for (const auto& [along, across, inner] : layout_.steps) {
      const int64_t lead =
          along_.begin * along.rate + along.halo.end - along.withHalo(along_).begin;
      early = std::max<int64_t>(early, divideRoundingUp(lead, pass_.cut.turn * along.rate));
    }
    for (unit_ = along_.begin - early * pass_.cut.turn; unit_ < along_.end;
         unit_ += pass_.cut.turn, ++turn_) {
      rewindBelts();
      for (unsigned index = 0; index < chain_.steps.size(); ++index) {
        runStep(index);
        for (const Heir& heir : layout_.heirs)
          if (heir.after == index && chain_.values[heir.write.value].hasInherited) moveIn(heir);
      }
    }
    publishCopies();
  }

  /// Once every box has run. See Note [Heirs].
  void moveRims() const {
    for (const Heir& heir : layout_.heirs) {
      const auto& [parameter, slot, value] = heir.write;
      if (!chain_.values[value].hasInherited) continue;
      copyRim(heir, estateOf(heir), inMemory(value, heir.producer, *parameter),
              layout_.steps[heir.producer].along.share(along_));
    }
  }

private:
  using Heir = ChainLayout::Heir;

  Rows estateOf(const Heir& heir) const {
    const unsigned testator = chain_.values[heir.write.value].testator.value_or(0);
    return inMemory(testator, heir.producer, *heir.write.parameter);
  }

  /// The rows and the columns of the box that no other reads.
  std::pair<Interval, Interval> coreOf(const Heir& heir) const {
    const auto within = [](Interval own, Interval halo) {
      const int64_t begin = std::min(own.begin + halo.end, own.end);
      return Interval{begin, std::max(own.end + halo.begin, begin)};
    };
    const auto& [along, across, inner] = layout_.steps[heir.producer];
    const Interval columns = across.share(across_);
    return {within(along.share(along_), heir.along),
            columns.length() == across.extent ? columns : within(columns, heir.across)};
  }

  void copyRim(const Heir& heir, const Rows& to, const Rows& from, Interval rows) const {
    const auto [coreRows, coreColumns] = coreOf(heir);
    copyAround(to, from, rows, layout_.steps[heir.producer].across.share(across_), coreRows,
               coreColumns);
  }

  void moveIn(const Heir& heir) const {
    const auto& [parameter, slot, value] = heir.write;
    const auto [rows, columns] = coreOf(heir);
    const Rows belt = rowsOf(value, heir.producer, *parameter);
    const Interval front = frontOf(heir.producer);
    copyBox(estateOf(heir), belt, Interval{front.begin - heir.lag, front.end - heir.lag} & rows,
            columns);
    copyRim(heir, inMemory(value, heir.producer, *parameter), belt,
            front & layout_.steps[heir.producer].along.share(along_));
  }

  /// The rows that a step has reached in this turn, or with `ahead` in the next.
  Interval frontOf(unsigned index, int64_t ahead = 0) const {
    const ChainLayout::Axis& along = layout_.steps[index].along;
    const int64_t first = (unit_ + ahead * pass_.cut.turn) * along.rate + along.halo.end;
    return {first, first + pass_.cut.turn * along.rate};
  }

  void rewindBelts() const {
    for (size_t index = 0; index < pass_.belts.size() && turn_ != 0; ++index) {
      const Pass::Belt& belt = pass_.belts[index];
      if (turn_ % belt.lap != 0) continue;
      std::byte* start = workspace_ + belt.offset;
      std::memmove(start, start + belt.lap * belt.advance * belt.rowBytes,
                   layout_.belts[index].kept * belt.rowBytes);
    }
  }

  /// For a value that has the grid of that step.
  Rows inMemory(unsigned value, unsigned step, const abi::Parameter& parameter) const {
    const int64_t columnBytes = layout_.steps[step].inner * parameter.type->size;
    return {reinterpret_cast<uintptr_t>(chain_.values[value].memory),
            layout_.steps[step].across.extent * columnBytes, columnBytes};
  }

  Rows rowsOf(unsigned value, unsigned step, const abi::Parameter& parameter) const {
    const std::optional<ChainLayout::Place> place = layout_.places[value];
    if (!place) return inMemory(value, step, parameter);
    const Pass::Belt& belt = pass_.belts[place->belt];
    const ChainLayout::Belt& shaped = layout_.belts[place->belt];
    const int64_t head = shaped.kept + (turn_ % belt.lap + 1) * belt.advance;
    const int64_t front = frontOf(chain_.values[value].producer.value_or(step)).end;
    int64_t firstColumn = shaped.shape.across.withHalo(across_).begin;
    if (layout_.axis == 1) firstColumn -= firstColumn % kColumnAlignment;
    return {reinterpret_cast<uintptr_t>(workspace_) + belt.offset +
                (head - place->behind - front) * belt.rowBytes - firstColumn * belt.columnBytes,
            belt.rowBytes, belt.columnBytes};
  }

  void runStep(unsigned index) const {
    const Chain::Step& step = chain_.steps[index];
    const auto& [along, across, inner] = layout_.steps[index];
    const Interval rows = frontOf(index) & along.withHalo(along_);
    const Interval columns = across.withHalo(across_);
    if (rows.isEmpty() || columns.isEmpty()) return;
    if (index != 0 && pass_.prefetches) prefetch(index - 1);

    auto* buffers = reinterpret_cast<Memory*>(workspace_);
    std::ranges::copy(pass_.dispatchOf(index).buffers, buffers);
    bool isStreamed = true;
    for (const auto [access, value] : step.reads)
      buffers[access->slot] = rowsOf(value, index, *access->parameter).at(0, 0);
    for (const auto [parameter, slot, value] : step.writes) {
      const Rows target = rowsOf(value, index, *parameter);
      if (const Chain::Read* seed = step.seedOf(slot)) {
        const Rows old = rowsOf(seed->value, index, *parameter);
        if (parameter->isRead || layout_.axis.value_or(0) > 2) {
          copyBox(target, old, rows, columns);
        } else {
          copyUnwritten(*step.sweep, target, old, rows, columns);
        }
      }
      buffers[slot] = target.at(0, 0);
      isStreamed &= chain_.values[value].isStreamed && !layout_.places[value];
    }
    launch(index, buffers, rows, columns, isStreamed);

    for (const auto [parameter, slot, value] : step.writes) {
      const Chain::Value& described = chain_.values[value];
      if (!layout_.places[value] || !described.isInMemory || described.hasInherited) continue;
      copyBox(inMemory(value, index, *parameter), rowsOf(value, index, *parameter),
              rows & along.share(along_), across.share(across_), described.isStreamed);
    }
  }

  /// Copies the part of a box of up to three axes that lies around a partial sweep.
  void copyUnwritten(const Sweep& sweep, const Rows& to, const Rows& from, Interval rows,
                     Interval columns) const {
    const unsigned axis = layout_.axis.value_or(0);
    const Interval writtenRows = writtenBy(sweep, axis);
    const Interval writtenColumns = axis > 0 ? writtenBy(sweep, axis - 1) : columns;
    copyAround(to, from, rows, columns, writtenRows, writtenColumns);
    if (axis < 2 || writtenBy(sweep, 0).length() == sweep.grid[0]) return;

    const int64_t elementSize = to.columnBytes / sweep.grid[0];
    rows = rows & writtenRows;
    columns = columns & writtenColumns;
    for (int64_t plane = rows.begin; plane < rows.end; ++plane) {
      copyAround(to.plane(plane, elementSize), from.plane(plane, elementSize), columns,
                 {0, sweep.grid[0]}, columns, writtenBy(sweep, 0));
    }
  }

  void launch(unsigned index, const Memory* buffers, Interval rows, Interval columns,
              bool isStreamed) const {
    const Sweep* sweep = chain_.steps[index].sweep;
    const Dispatch& dispatch = pass_.dispatchOf(index);
    abi::Launch launch = dispatch.launch;
    if (sweep) launch.streamingStores = isStreamed;
    Interval units = rows;
    if (!sweep) {
      const Chain::Fold& fold = chain_.fold;
      units.begin = static_cast<int64_t>((rows.begin - fold.begin) / fold.unitLength);
      units.end = static_cast<int64_t>(divideRoundingUp(rows.end - fold.begin, fold.unitLength));
    } else if (const std::optional<unsigned> axis = layout_.axis) {
      const auto restrict = [&](unsigned each, Interval wanted) {
        wanted = wanted & writtenBy(*sweep, each);
        launch.origin[each] = wanted.begin - sweep->corner[each];
        launch.size[each] = std::max<int64_t>(wanted.length(), 0);
      };
      restrict(*axis, rows);
      if (*axis > 0) restrict(*axis - 1, columns);
      units = {0, static_cast<int64_t>(volume(std::to_array(launch.size)))};
      if (units.isEmpty()) return;
    }
    std::byte* block = workspace_ + pass_.blockOffset;
    std::memcpy(block, pass_.blocks[index].data(), pass_.blocks[index].size());
    std::memcpy(block, &launch, sizeof launch);
    const FloatMode::Scope mode(dispatch.floatMode);
    nativeCode(dispatch.entry->native, pass_.level)(block, buffers, units.begin, units.end);
  }

  /// Keeps memory busy with a part of what the next turn reads, while a step works in cache.
  void prefetch(int64_t part) const {
    for (const auto [index, read] : pass_.sources) {
      const auto& [along, across, inner] = layout_.steps[index];
      const Rows source = inMemory(read.value, index, *read.access->parameter);
      Interval rows = frontOf(index, 1);
      const int64_t reach = layout_.axis ? read.access->reach[*layout_.axis].high : 0;
      rows = Interval{rows.begin + reach, rows.end + reach} & along.withHalo(along_);
      const Interval columns = across.withHalo(across_);
      int64_t width = columns.length() * source.columnBytes;
      int64_t height = rows.length();
      if (width == source.rowBytes) width *= std::exchange(height, 1);
      if (width <= 0) continue;

      const int64_t share = kPrefetchedBytes / std::ssize(pass_.sources);
      int64_t row = part * share / width;
      int64_t offset = part * share % width;
      for (int64_t left = share; left > 0 && row < height; left -= kCacheLine) {
        __builtin_prefetch(source.at(rows.begin + row, columns.begin) + offset, 0, 2);
        offset += kCacheLine;
        if (offset >= width) offset = 0, ++row;
      }
    }
  }

  const Pass& pass_;
  const Chain& chain_;
  const ChainLayout& layout_;
  std::byte* workspace_;
  /// The box, in units.
  Interval along_;
  Interval across_;
  /// Where this turn starts, and how many came before it.
  int64_t unit_ = 0;
  int64_t turn_ = 0;
};

}  // namespace

void runTiled(Chain& chain, const ChainPlan& plan, unsigned level, Threads& threads,
              Scratch& scratch, Monitor& monitor) {
  const Pass pass(chain, plan, level);
  Slots slots(threads.count());
  std::byte* workspaces = scratch.reserve(pass.workspaceBytes * slots.count(), pass.margin);
  const Interval whole = chain.fold.dispatch ? Interval(chain.fold.begin, chain.fold.end)
                                             : Interval{0, plan.layout.length};
  const Cut& cut = plan.cut;
  const uint64_t boxesAlong = divideRoundingUp(whole.length(), cut.boxLength);
  const uint64_t boxesAcross = divideRoundingUp(plan.layout.width, cut.boxWidth);
  const auto forEachBox = [&](const auto& action) {
    threads.parallelFor(boxesAlong * boxesAcross, 1, [&](uint64_t box, uint64_t) {
      const auto first = static_cast<int64_t>(whole.begin + box / boxesAcross * cut.boxLength);
      const auto left = static_cast<int64_t>(box % boxesAcross * cut.boxWidth);
      slots.lend([&](size_t slot) {
        Task task(pass, workspaces + slot * pass.workspaceBytes,
                  Interval{first, first + cut.boxLength} & whole, {left, left + cut.boxWidth});
        std::invoke(action, task);
      });
    });
  };

  // A reduction that comes in parts reads the inputs again, and rims are copied twice.
  constexpr int64_t kBoxOverRim = 8;
  bool hasHeirs = false;
  for (const ChainLayout::Heir& heir : plan.layout.heirs) {
    const bool inherits = whole.length() == plan.layout.length &&
                          heir.along.length() * kBoxOverRim <= cut.boxLength &&
                          (boxesAcross == 1 || heir.across.length() * kBoxOverRim <= cut.boxWidth);
    hasHeirs |= chain.values[heir.write.value].hasInherited = inherits;
  }
  monitor.unlocked([&] {
    forEachBox(&Task::run);
    if (hasHeirs) forEachBox(&Task::moveRims);
  });
}

}  // namespace brook::detail
