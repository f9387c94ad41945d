#include "ranks/spread_device.h"

#include <algorithm>
#include <cstring>

namespace brook::detail {
namespace {

Device::Traits traitsOf(const Device& own, unsigned ranks) {
  const auto ofAll = [&](uint64_t bytes) { return std::min(bytes, UINT64_MAX / ranks) * ranks; };
  Device::Traits traits = own.traits();
  traits.takesSeeds = false;
  traits.computesInHostMemory = false;
  traits.largestBuffer = ofAll(traits.largestBuffer);
  traits.memoryBytes = ofAll(traits.memoryBytes);
  traits.isSpread = true;
  return traits;
}

unsigned axisOf(const Region& region) { return outermostAxis(extentsOf(region.view)); }

Steps stepsOf(const Region& region) {
  return Steps::along(axisOf(region), region.view, region.elementSize);
}

/// Some steps of a region, on this rank's own device. They have been covered.
Region localPart(const Region& region, Part part) {
  Extents origin = {};
  Extents size = extentsOf(region.view);
  origin[axisOf(region)] = part.begin;
  size[axisOf(region)] = part.end - part.begin;
  SpreadBuffer& buffer = SpreadBuffer::of(region.memory);
  buffer.cover({}, region.elementSize);
  return buffer.local(partOf(region.view, origin, size), region.elementSize);
}

HostRegion partOf(HostRegion region, Part part) {
  const unsigned axis = outermostAxis(region.extents);
  region.first += part.begin * (axis == 0 ? region.elementSize : region.pitch[axis - 1]);
  region.extents[axis] = part.end - part.begin;
  return region;
}

/// A transfer's steps: each rank takes those in its slab of a buffer, or every rank takes all.
class Shares {
public:
  Shares(const JointOperation& operation, const SpreadBuffer* model, const Steps& steps)
      : rank_(operation.rank()),
        count_(steps.count),
        cuts_(model ? model->slabs().cutsOf(steps) : Cuts()) {}

  Part own() const { return cuts_.empty() ? Part{0, count_} : partOf(rank_); }

  /// Calls `visit(rank, part)`.
  void forEach(const auto& visit) const {
    if (cuts_.empty()) return visit(kEveryRank, own());
    for (unsigned rank = 0; rank + 1 < cuts_.size(); ++rank) {
      if (!partOf(rank).isEmpty()) visit(rank, partOf(rank));
    }
  }

  void need(JointOperation& operation, SpreadBuffer& buffer, const Steps& steps) const {
    forEach([&](unsigned rank, Part part) {
      operation.need(buffer, rank, steps.span(part.begin, part.end));
    });
  }

  /// Fetches what is needed, and has `fill(part)` overwrite the elements of this rank's steps.
  void write(JointOperation& operation, SpreadBuffer& buffer, const Steps& steps, bool hasGaps,
             const auto& fill) const {
    if (hasGaps) need(operation, buffer, steps);
    operation.fetch();
    buffer.cover(steps.span(own().begin, own().end));
    if (!own().isEmpty()) fill(own());
    forEach([&](unsigned rank, Part part) {
      operation.wrote(buffer, rank, steps.span(part.begin, part.end));
    });
  }

private:
  Part partOf(unsigned rank) const { return {cuts_[rank], cuts_[rank + 1]}; }

  unsigned rank_;
  uint64_t count_;
  Cuts cuts_;
};

void fillFromHost(Job& job, Memory memory, const Steps& steps, bool hasGaps, const auto& fill) {
  JointOperation::perform(job, "streamRead", [&](JointOperation& operation) {
    SpreadBuffer& buffer = operation.use(memory);
    operation.fingerprint().add(steps);
    if (buffer.hasSlabs()) operation.numberUpload();
    Shares(operation, buffer.hasSlabs() ? &buffer : nullptr, steps)
        .write(operation, buffer, steps, hasGaps, fill);
  });
}

void copySteps(Job& job, Memory destination, const Steps& to, Memory source, const Steps& from,
               bool hasGaps, const auto& copy) {
  JointOperation::perform(job, "assign", [&](JointOperation& operation) {
    SpreadBuffer& target = operation.use(destination);
    SpreadBuffer& origin = operation.use(source);
    operation.fingerprint().add(to, from);
    // A snapshot stays where its stream is.
    const bool followsSource = !target.isStream() && target.isLarge() && origin.isLarge();
    const Shares shares = followsSource
                              ? Shares(operation, &origin, from)
                              : Shares(operation, target.hasSlabs() ? &target : nullptr, to);
    shares.need(operation, origin, from);
    shares.write(operation, target, to, hasGaps, copy);
  });
}

}  // namespace

SpreadDevice::SpreadDevice(Job& job, Device& own)
    : Device(own.host(), traitsOf(own, job.count())), job_(job), own_(own) {}

Memory SpreadDevice::allocate(uint64_t bytes) {
  return SpreadBuffer::allocate(job_, own_, bytes).release();
}

void SpreadDevice::deallocate(Memory memory, uint64_t /*bytes*/) noexcept {
  const SpreadBuffer* buffer = &SpreadBuffer::of(memory);
  pushes_.erase(buffer);
  delete buffer;
}

void SpreadDevice::noteAcquired(Memory memory, uint64_t bytes, uint64_t stepBytes) {
  SpreadBuffer::of(memory).reset(bytes, stepBytes);
}

void SpreadDevice::shrink() {
  pool().shrink();
  own_.shrink();
}

/// It is no JointOperation, since a stream is cleared whenever each rank first happens to need it.
void SpreadDevice::zero(Memory memory, uint64_t offset, uint64_t bytes) {
  SpreadBuffer& buffer = SpreadBuffer::of(memory);
  const Slabs slabs = buffer.slabs();
  ByteRange own = {offset, offset + bytes};
  buffer.directory.dropCopies(own);
  buffer.directory.setOwner(own, kEveryRank);
  for (unsigned rank = 0; rank < job_.count() && buffer.hasSlabs(); ++rank) {
    const ByteRange slab =
        intersection({offset, offset + bytes}, {slabs.startOf(rank), slabs.startOf(rank + 1)});
    buffer.directory.setOwner(slab, rank);
    if (rank == job_.rank()) own = slab;
  }
  if (own.isEmpty()) return;
  buffer.cover(own);
  own_.zero(buffer.local(), buffer.local(own.begin), own.size());
}

void SpreadDevice::upload(Memory memory, uint64_t offset, uint64_t bytes, const void* source) {
  fillFromHost(job_, memory, Steps::ofBytes(offset, bytes), false, [&](Part part) {
    SpreadBuffer::of(memory).upload({offset + part.begin, offset + part.end},
                                    static_cast<const std::byte*>(source) + part.begin);
  });
}

void SpreadDevice::uploadRows(const Region& region, const HostRegion& source) {
  fillFromHost(job_, region.memory, stepsOf(region), !isDense(region.view), [&](Part part) {
    own_.uploadRegion(localPart(region, part), partOf(source, part));
  });
}

/// The owners fill in the host's memory, so that no device need hold everything.
void SpreadDevice::download(Memory memory, uint64_t offset, uint64_t bytes, void* destination) {
  JointOperation::perform(job_, "streamWrite", [&](JointOperation& operation) {
    SpreadBuffer& buffer = operation.use(memory);
    operation.fingerprint().add(offset, bytes);
    auto* base = static_cast<std::byte*>(destination);
    std::vector<Piece> pieces;
    buffer.directory.forEachOwner({offset, offset + bytes}, [&](ByteRange run, unsigned owner) {
      if (owner == operation.rank() || owner == kEveryRank)
        buffer.download(run, base + (run.begin - offset));
      if (owner != kEveryRank) pieces.push_back({{run.begin - offset, run.end - offset}, owner});
    });
    operation.share(base, pieces);
  });
}

void SpreadDevice::downloadRows(const Region& region, const HostRegion& destination) {
  JointOperation::perform(job_, "streamWrite", [&](JointOperation& operation) {
    SpreadBuffer& buffer = operation.use(region.memory);
    operation.fingerprint().add(region.view);
    const Steps steps = stepsOf(region);
    const Shares shares(operation, buffer.hasSlabs() ? &buffer : nullptr, steps);
    shares.need(operation, buffer, steps);
    operation.fetch();
    if (!buffer.hasSlabs())
      return own_.downloadRegion(localPart(region, shares.own()), destination);

    const uint64_t bytes = destination.rowBytes() * destination.rowCount();
    HostVector<std::byte> staged(destination.hasGaps() ? bytes : 0);
    const HostRegion dense = HostRegion::dense(staged.empty() ? destination.first : staged.data(),
                                               destination.extents, destination.elementSize);
    if (const Part own = shares.own(); !own.isEmpty())
      own_.downloadRegion(localPart(region, own), partOf(dense, own));
    std::vector<Piece> pieces;
    shares.forEach([&](unsigned rank, Part part) {
      const uint64_t stepBytes = bytes / steps.count;
      pieces.push_back({{part.begin * stepBytes, part.end * stepBytes}, rank});
    });
    operation.share(dense.first, pieces);
    if (!staged.empty()) detail::copyRows(destination, dense);
  });
}

void SpreadDevice::copy(Memory destination, uint64_t destinationOffset, Memory source,
                        uint64_t sourceOffset, uint64_t bytes) {
  const SpreadBuffer& to = SpreadBuffer::of(destination);
  const SpreadBuffer& from = SpreadBuffer::of(source);
  copySteps(job_, destination, Steps::ofBytes(destinationOffset, bytes), source,
            Steps::ofBytes(sourceOffset, bytes), false, [&](Part part) {
              own_.copy(to.local(), to.local(destinationOffset + part.begin), from.local(),
                        from.local(sourceOffset + part.begin), part.end - part.begin);
            });
}

void SpreadDevice::copyRows(const Region& destination, const Region& source) {
  copySteps(job_, destination.memory, stepsOf(destination), source.memory, stepsOf(source),
            !isDense(destination.view), [&](Part part) {
              own_.copyRegion(localPart(destination, part), localPart(source, part));
            });
}

uint64_t SpreadDevice::plan(Dispatch& dispatch) {
  // Each part is planned again. This refuses on every rank what this one's device cannot run.
  own_.plan(dispatch);
  return 1;
}

void SpreadDevice::launch(Dispatch& dispatch) {
  JointOperation::perform(job_, dispatch.kernel->name, [&](JointOperation& operation) {
    launchOnRanks(operation, own_, dispatch, pushes_);
  });
}

void SpreadDevice::accessParts(const char* name, Memory memory, const Steps& steps,
                               const Cuts& cuts, bool isWriting,
                               const std::function<void(SpreadBuffer&)>& access) {
  JointOperation::perform(job_, name, [&](JointOperation& operation) {
    SpreadBuffer& buffer = operation.use(memory);
    operation.fingerprint().add(steps, isWriting);
    for (unsigned rank = 0; rank < job_.count(); ++rank)
      operation.need(buffer, rank, steps.span(cuts[rank], cuts[rank + 1]));
    operation.fetch();
    access(buffer);
    for (unsigned rank = 0; rank < job_.count() && isWriting; ++rank)
      operation.mayWrite(buffer, rank, steps.span(cuts[rank], cuts[rank + 1]));
  });
}

}  // namespace brook::detail
