// Finds what a launch does with each buffer, and where to cut it. See Note [Division].
#include "ranks/division.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "device/tasks.h"

namespace brook::detail {
namespace {

using abi::KernelKind;
using abi::Role;
using Pattern = Usage::Pattern;

/// So many operations repay collecting the results, although every stream is small.
constexpr uint64_t kLeastSharedCost = uint64_t{1} << 26;

bool isReduction(KernelKind kind) { return kind == KernelKind::Reduce || kind == KernelKind::Fold; }

bool isLarge(const Usage& usage) { return usage.hasRanges() && usage.buffer->isLarge(); }

bool hasWorkGroups(const Dispatch& dispatch) {
  return dispatch.kernel->kind == KernelKind::Map && dispatch.entry->cpuGroup[0] != 0;
}

/// Applied in order, a Fold is launched as an operator is.
KernelKind kindOf(const Dispatch& dispatch) {
  return dispatch.entry == &dispatch.kernel->inOrder ? KernelKind::Reduce : dispatch.kernel->kind;
}

abi::Boxes boxesOf(const Dispatch& dispatch) {
  abi::Boxes boxes = {{1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}, 1, 0};
  if (kindOf(dispatch) == KernelKind::Fold)
    std::memcpy(&boxes, dispatch.block.data() + sizeof(abi::Launch), sizeof boxes);
  return boxes;
}

/// The footprint in a fold is that of a term. It leaves out what an operator reads as it joins
/// terms, which cannot follow the position, and it is the position itself if no term reads any.
bool isStencilOfTerms(const Footprint& footprint) {
  return std::ranges::any_of(footprint, [](const abi::Offsets& axis) {
    return axis.isKnown && axis.scale != 0 &&
           (axis.scale != abi::kScaleOne || axis.low != 0 || axis.high != 0);
  });
}

}  // namespace

Division::Division(Dispatch& dispatch, const Device& own, const Job& job)
    : dispatch_(dispatch),
      kind_(kindOf(dispatch)),
      boxes_(boxesOf(dispatch)),
      size_(std::to_array(dispatch.launch.size)) {
  if (isReduction(kind_)) width_ = own.groupWidth(*dispatch.entry);
  size_[0] /= width_;
  Extents unit = {1, 1, 1, 1};
  if (hasWorkGroups(dispatch)) {
    std::ranges::transform(dispatch.entry->cpuGroup, unit.begin(),
                           [](uint32_t length) { return std::max(length, 1U); });
  }
  axis_ = dispatch.chunking ? dispatch.chunking->axis : outermostAxis(size_);
  unitLength_ = unit[axis_];
  unitCount_ = size_[axis_] / unitLength_;
  findUsages(dispatch);
  chooseCuts(own, job);
}

void Division::findUsages(Dispatch& dispatch) {
  for (const abi::Parameter& parameter : parametersOf(*dispatch.kernel)) {
    if (!hasBuffer(parameter)) continue;
    const auto slot = static_cast<unsigned>(usages_.size());
    usages_.push_back(
        {&parameter, slot, &SpreadBuffer::of(dispatch.buffers[slot]), dispatch.viewOf(parameter)});
    classify(dispatch, usages_.back());
  }
}

void Division::classify(Dispatch& dispatch, Usage& usage) const {
  const abi::Kernel& kernel = *dispatch.kernel;
  const bool isJoining = dispatch.entry == &kernel.join;
  const bool hasElements = volume(extentsOf(usage.view)) != 0;
  const auto set = [&](bool isTouched, Pattern pattern, bool isRead, bool isWritten) {
    if (!isTouched) return;
    usage.pattern = pattern;
    usage.isRead = isRead;
    usage.isWritten = isWritten;
  };
  switch (usage.parameter->role) {
  case Role::Input:
    return set(!isJoining, kind_ == KernelKind::Reduce ? Pattern::Runs : Pattern::Resized, true,
               false);
  case Role::Output:
  case Role::Survivors:
    return set(!isJoining && hasElements, Pattern::Domain, usage.parameter->isRead, true);
  case Role::Gather: return classifyGather(dispatch, usage);
  case Role::Scatter: {
    usage.chunk = chunkOf(usage);
    const bool isAccumulated = usage.parameter->accumulation != abi::Accumulation::None;
    const Pattern unknown = isAccumulated ? Pattern::Accumulated : Pattern::Anywhere;
    return set(!isJoining && hasElements, usage.chunk ? Pattern::Chunked : unknown, true, true);
  }
  case Role::Accumulator: return set(boxes_.isLast, Pattern::Results, false, true);
  case Role::PartialsOut: return set(!boxes_.isLast, Pattern::Results, false, true);
  case Role::PartialsIn: return set(isJoining, Pattern::Domain, true, false);
  case Role::Vacancies:
    usage.view = rowView(0, usage.buffer->bytes() / usage.elementSize());
    return set(kind_ == KernelKind::Fold && boxes_.isLast, Pattern::Accumulated, true, true);
  case Role::Report: return set(kernel.siteCount != 0, Pattern::Report, true, true);
  case Role::Cursors: return set(true, Pattern::Cursors, true, true);
  case Role::Vout: return set(hasElements, Pattern::Pushes, false, true);
  default: return;
  }
}

void Division::classifyGather(Dispatch& dispatch, Usage& usage) const {
  if (!usage.parameter->isRead) return;
  usage.isRead = true;
  usage.pattern = Pattern::Anywhere;
  if (kind_ == KernelKind::Reduce) return;
  usage.chunk = chunkOf(usage);
  usage.footprint = footprintOfGather(dispatch, *usage.parameter);
  if (usage.chunk) {
    usage.pattern = Pattern::Chunked;
  } else if (kind_ != KernelKind::Fold || isStencilOfTerms(usage.footprint)) {
    usage.pattern =
        dispatch.entry == &dispatch.kernel->join ? Pattern::Untouched : Pattern::Stencil;
  }
}

const Chunking::Chunk* Division::chunkOf(const Usage& usage) const {
  if (!dispatch_.chunking || !isDense(usage.view)) return nullptr;
  for (const Chunking::Chunk& chunk : dispatch_.chunking->chunks) {
    if (chunk.parameter && std::strcmp(chunk.parameter, usage.parameter->name) == 0) return &chunk;
  }
  return nullptr;
}

void Division::chooseCuts(const Device& own, const Job& job) {
  const bool isCut = isWorthCutting() && canBeCut();
  if (!isCut) {
    for (Usage& usage : usages_) {
      if (usage.pattern == Pattern::Accumulated) usage.pattern = Pattern::Anywhere;
    }
    if (std::ranges::none_of(usages_, isLarge) && !mayDifferBetweenRuns(own)) return;
  }
  cuts_.assign(job.count() + 1, unitCount_);
  cuts_[0] = 0;
  if (!isCut) return;
  if (const Usage* anchor = findAnchor()) return cutAlong(*anchor);
  for (unsigned rank = 0; rank < job.count(); ++rank)
    cuts_[rank] = evenCut(unitCount_, rank, job.count());
}

bool Division::isWorthCutting() const {
  // Both passes of a kernel with vouts must be cut alike, so nothing here asks which one this is.
  const uint64_t guessed = dispatch_.kernel->main.cost;
  const uint64_t cost = std::max({dispatch_.instanceCost, guessed, uint64_t{1}});
  return std::ranges::any_of(usages_, isLarge) || volume(size_) > kLeastSharedCost / cost;
}

/// A byte that one rank writes must be no other's to write, or to see change.
bool Division::canBeCut() const {
  // See abi::Launch::isPart.
  if (hasWorkGroups(dispatch_) && std::ranges::max(dispatch_.launch.origin) != 0) return false;
  return std::ranges::none_of(usages_, [&](const Usage& writer) {
    if (!writer.isWritten) return false;
    if (writer.pattern == Pattern::Anywhere) return true;
    return std::ranges::any_of(usages_, [&](const Usage& other) {
      const bool isTouched = other.pattern != Pattern::Untouched;
      return &other != &writer && other.buffer == writer.buffer && isTouched &&
             (other.isWritten || writer.pattern == Pattern::Accumulated);
    });
  });
}

/// Whether the order in which instances happen to run could show in the results.
bool Division::mayDifferBetweenRuns(const Device& own) const {
  const bool isOneTask =
      !own.traits().usesGpuForm && isSmall(unitCount(dispatch_), unitCost(dispatch_));
  const auto scatters = [](const Usage& each) { return each.parameter->role == Role::Scatter; };
  return !isOneTask && (hasWorkGroups(dispatch_) || std::ranges::any_of(usages_, scatters));
}

/// Of the large buffers through which the units move in order: one that a map writes, and otherwise
/// the one of which most is touched.
const Usage* Division::findAnchor() const {
  const Usage* anchor = nullptr;
  std::pair<bool, uint64_t> best;
  Ranges first;
  Ranges last;
  for (const Usage& usage : usages_) {
    if (!isLarge(usage)) continue;
    rangesOf(usage, {0, 1}, first);
    rangesOf(usage, {unitCount_ - 1, unitCount_}, last);
    if (first.list.size() != 1 || last.list.size() != 1) continue;
    const ByteRange all = hull(first.list[0], last.list[0]);
    const bool moves =
        unitCount_ == 1 || 2 * (last.list[0].begin - all.begin) >= first.list[0].size();
    const std::pair merit(usage.isWritten && !isReduction(kind_), all.size());
    if (!moves || merit <= best) continue;
    anchor = &usage;
    best = merit;
  }
  return anchor;
}

/// Gives each unit to the rank in whose slab it starts.
void Division::cutAlong(const Usage& anchor) {
  Ranges ranges;
  const auto startOf = [&](uint64_t unit) {
    rangesOf(anchor, {unit, unit + 1}, ranges);
    return ranges.list.empty() ? UINT64_MAX : ranges.list[0].begin;
  };
  for (unsigned rank = 1; rank + 1 < cuts_.size(); ++rank) {
    const uint64_t slab = anchor.buffer->slabs().startOf(rank);
    const auto isBefore = [&](uint64_t unit) { return unit < unitCount_ && startOf(unit) < slab; };
    // Most parts are as long as the one before, give or take a unit.
    uint64_t low = cuts_[rank - 1];
    uint64_t high = unitCount_;
    const uint64_t guess = rank > 1 ? std::min(2 * low - cuts_[rank - 2], high) : 0;
    if (guess > low + 1 && isBefore(guess - 2)) low = guess - 1;
    if (guess + 1 < high && !isBefore(guess + 1)) high = std::max(guess + 1, low);
    const auto units = std::views::iota(low, high);
    cuts_[rank] = low + (std::ranges::partition_point(units, isBefore) - units.begin());
  }
}

Part Division::withMargin(Part part) const {
  // A CPU runs up to this many rows in step.
  constexpr uint64_t kJammedRows = 8;
  const uint64_t margin = 1 + divideRoundingUp(uint64_t{4} * abi::kMaxLanes, instancesInUnit()) +
                          (axis_ == 1 ? kJammedRows : 0);
  return {part.begin - std::min(part.begin, margin), std::min(part.end + margin, unitCount_)};
}

void Division::narrow(Dispatch& local, Part part) const {
  abi::Launch& launch = local.launch;
  const auto skipped = static_cast<uint32_t>(part.begin * unitLength_);
  launch.size[axis_] = (part.end - part.begin) * unitLength_ * (axis_ == 0 ? width_ : 1);
  if (kind_ != KernelKind::Reduce) {
    launch.origin[axis_] += skipped;
    launch.isPart = skipped != 0;
    return;
  }
  // The origin of an operator is always 0.
  launch.extent[axis_] = launch.size[axis_];
  for (const Usage& usage : usages_) {
    if (usage.pattern != Pattern::Runs && usage.pattern != Pattern::Results) continue;
    abi::View view = local.viewOf(*usage.parameter);
    const bool stepsByRuns = usage.pattern == Pattern::Runs && axis_ == 0;
    view.offset += skipped * (stepsByRuns ? launch.foldPitch : pitchOf(view, axis_));
    local.store(*usage.parameter, view);
  }
}

}  // namespace brook::detail
