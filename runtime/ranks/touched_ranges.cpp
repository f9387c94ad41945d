// The bytes that a part of a launch touches. They may be more than it reads, but those that
// different parts write never overlap.
#include <algorithm>

#include "ranks/division.h"

namespace brook::detail {
namespace {

using Pattern = Usage::Pattern;

/// In place of more ranges, a reader takes their hull.
constexpr uint64_t kMostRangesRead = 1024;

void append(Ranges& ranges, ByteRange range) {
  if (range.isEmpty()) return;
  if (!ranges.list.empty() && ranges.list.back().end >= range.begin) {
    ranges.list.back() = hull(ranges.list.back(), range);
  } else {
    ranges.list.push_back(range);
  }
}

uint64_t clampTo(int64_t coordinate, uint64_t last) {
  return std::min<uint64_t>(std::max<int64_t>(coordinate, 0), last);
}

}  // namespace

Division::Box Division::positionsOf(Part part) const {
  Box box = {std::to_array(dispatch_.launch.origin), size_};
  box.origin[axis_] += part.begin * unitLength_;
  box.size[axis_] = (part.end - part.begin) * unitLength_;
  return box;
}

Division::Box Division::domainOf(Part part) const {
  Box box = positionsOf(part);
  if (kind_ != abi::KernelKind::Fold) return box;
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    const auto startOf = [&](uint32_t position) {
      const uint32_t runs = boxes_.runs[axis];
      return position / runs * boxes_.tile[axis] + position % runs * boxes_.run[axis];
    };
    box.size[axis] = startOf(box.origin[axis] + box.size[axis]) - startOf(box.origin[axis]);
    box.origin[axis] = startOf(box.origin[axis]);
  }
  return box;
}

Division::Box Division::resized(const abi::View& view, Part part) const {
  Box box = domainOf(part);
  for (unsigned axis = 0; axis < kMaxRank; ++axis) {
    const uint32_t extent = dispatch_.launch.extent[axis];
    if (view.extent[axis] == extent) continue;
    const auto at = [&](uint64_t position) { return position * view.extent[axis] / extent; };
    box.size[axis] = at(box.origin[axis] + box.size[axis] - 1) - at(box.origin[axis]) + 1;
    box.origin[axis] = at(box.origin[axis]);
  }
  return box;
}

Division::Box Division::reached(const Usage& gather, Part part) const {
  const Box domain = domainOf(part);
  Box box = {{}, extentsOf(gather.view)};
  // A halo is made of whole rows, which keeps the directory short.
  for (unsigned axis = axis_; axis < kMaxRank; ++axis) {
    const abi::Offsets& reach = gather.footprint[axis];
    if (!reach.isKnown) continue;
    const auto at = [&](uint64_t position, int64_t offset) {
      return clampTo(static_cast<int64_t>(position * reach.scale / abi::kScaleOne) + offset,
                     gather.view.extent[axis] - 1);
    };
    const uint64_t first = at(domain.origin[axis], reach.low);
    const uint64_t last = at(domain.origin[axis] + domain.size[axis] - 1, reach.high);
    box.origin[axis] = first;
    box.size[axis] = std::max(first, last) - first + 1;
  }
  return box;
}

ByteRange Division::chunksOf(const Usage& usage, Part part) const {
  const uint64_t count = volume(extentsOf(usage.view));
  const Chunking::Chunk& chunk = *usage.chunk;
  const int64_t low = static_cast<int64_t>(part.begin) * chunk.length + chunk.low;
  const int64_t high = static_cast<int64_t>(part.end) * chunk.length + chunk.high;
  uint64_t begin = clampTo(low, count - 1);
  uint64_t end = std::max(clampTo(high, count), begin + 1);
  if (usage.isWritten) {
    begin = part.begin == 0 ? 0 : clampTo(low, count);
    end = part.end == unitCount_ ? count : clampTo(high, count);
  }
  return {(usage.view.offset + begin) * usage.elementSize(),
          (usage.view.offset + end) * usage.elementSize()};
}

void Division::addRuns(const Usage& input, Part part, Ranges& ranges) const {
  const abi::Launch& launch = dispatch_.launch;
  const auto spanned = [&](const Box& box) {
    ByteRange elements = {input.view.offset, input.view.offset + 1};
    for (unsigned axis = 0; axis < kMaxRank; ++axis) {
      const uint64_t pitch = axis == 0 ? launch.foldPitch : pitchOf(input.view, axis);
      elements.begin += box.origin[axis] * pitch;
      elements.end += (box.origin[axis] + box.size[axis] - 1) * pitch;
    }
    return elements;
  };
  ByteRange first = spanned(positionsOf(part));
  uint64_t all = spanned(positionsOf(whole())).size();
  // The loops of the fold, of which only the last can step beyond all the positions.
  uint64_t count = 1;
  uint64_t step = 0;
  for (const auto& [turns, pitch] :
       {std::pair<uint64_t, uint64_t>{launch.foldCount, launch.foldStep},
        {launch.foldRows, launch.foldRowStep}}) {
    if (turns <= 1) continue;
    first.end += (count - 1) * step;
    all += (count - 1) * step;
    count = turns;
    step = pitch;
  }
  const uint64_t size = input.elementSize();
  if (step < all || count > kMostRangesRead)
    return append(ranges, {first.begin * size, (first.end + (count - 1) * step) * size});
  for (uint64_t turn = 0; turn < count; ++turn)
    append(ranges, {(first.begin + turn * step) * size, (first.end + turn * step) * size});
}

/// One range for each position on the axes that are slower than the one that is cut.
void Division::addBox(const Usage& usage, const Box& box, Ranges& ranges) const {
  Extents inner = box.size;
  std::fill(inner.begin() + axis_ + 1, inner.end(), 1);
  uint64_t count = volume(box.size) / volume(inner);
  if (count > kMostRangesRead && !usage.isWritten) {
    inner = box.size;
    count = 1;
  }
  for (uint64_t number = 0; number < count; ++number) {
    Extents origin = box.origin;
    uint64_t rest = number;
    for (unsigned axis = axis_ + 1; rest != 0; rest /= box.size[axis++])
      origin[axis] += rest % box.size[axis];
    const abi::View view = detail::partOf(usage.view, origin, inner);
    const uint64_t span = spanOf(view);
    ranges.hasGaps = span != volume(inner);
    append(ranges, {view.offset * usage.elementSize(), (view.offset + span) * usage.elementSize()});
  }
}

void Division::rangesOf(const Usage& usage, Part part, Ranges& ranges) const {
  ranges.list.clear();
  ranges.hasGaps = false;
  switch (usage.pattern) {
  case Pattern::Anywhere: return append(ranges, usage.span());
  case Pattern::Domain: return addBox(usage, domainOf(part), ranges);
  case Pattern::Resized: return addBox(usage, resized(usage.view, part), ranges);
  case Pattern::Stencil: return addBox(usage, reached(usage, part), ranges);
  case Pattern::Chunked: return append(ranges, chunksOf(usage, part));
  case Pattern::Results: return addBox(usage, positionsOf(part), ranges);
  case Pattern::Runs: return addRuns(usage, part, ranges);
  default: return;
  }
}

}  // namespace brook::detail
