#include "brook/rank_local.h"

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"
#include "api/own_memory.h"
#include "brook/memory.h"
#include "ranks/spread_device.h"

namespace brook::detail {
namespace {

/// A turn in which two streams are claimed.
void withClaims(const Window& first, const Window& second, const auto& body) {
  const Turn turn = takeTurn();
  Claimable* const storages[] = {first.storage.get(), second.storage.get()};
  const Claims claims = claimElements(storages);
  body();
}

/// Calls `copy(buffer, range)` for the bytes of this rank's even share, unless it has none.
void accessShare(SpreadDevice& spread, const Window& shared, bool isWriting, const auto& copy) {
  const Job& job = context().job;
  const Steps steps = Steps::along(0, shared.view, shared.type->size);
  Cuts cuts;
  for (unsigned rank = 0; rank <= job.count(); ++rank)
    cuts.push_back(evenCut(steps.count, rank, job.count()));
  const ByteRange own = steps.span(cuts[job.rank()], cuts[job.rank() + 1]);
  spread.accessParts("the library", shared.storage->forReading(spread), steps, cuts, isWriting,
                     [&](SpreadBuffer& buffer) {
                       if (!own.isEmpty()) copy(buffer, own);
                     });
}

void together(uint64_t description, uint64_t sent, const auto& call) {
  JointOperation::perform(context().job, "the library", [&](JointOperation& operation) {
    operation.fingerprint().add(description);
    operation.together(sent, call);
  });
}

}  // namespace

bool RankLocal::suits(const stream& shared) {
  return guarded([&] {
    const Window& window = requireHandle(shared, "the library");
    const Turn turn = takeTurn();
    return currentDevice().traits().isSpread && window.bytes() > context().job.smallBytes();
  });
}

RankLocal::RankLocal() : chosen_(threadSettings.device) {
  const Turn turn = takeTurn();
  spread_ = &static_cast<SpreadDevice&>(currentDevice());
  threadSettings.device = &spread_->own();
}

RankLocal::~RankLocal() { threadSettings.device = chosen_; }

uint64_t RankLocal::startOf(int rank, uint64_t count) const {
  return evenCut(count, rank, context().job.count());
}

stream RankLocal::take(const stream& shared) const {
  return guarded([&] {
    const Window& from = requireHandle(shared, "the library");
    const auto rank = static_cast<int>(context().job.rank());
    stream own =
        memory::scratch(from.type, {startOf(rank + 1, from.count) - startOf(rank, from.count)});
    const Window& to = *HandleAccess::of(own);
    Device& device = spread_->own();
    withClaims(from, to, [&] {
      accessShare(*spread_, from, false, [&](SpreadBuffer& buffer, ByteRange range) {
        device.copy(to.storage->forReading(device), 0, buffer.local(), buffer.local(range.begin),
                    range.size());
      });
    });
    return own;
  });
}

stream RankLocal::join(const stream& own, const abi::ElementType* type, uint64_t count) const {
  return guarded([&] {
    const Window& from = requireHandle(own, "the library");
    stream shared = makeHandle({keepType(*type), 1, checkedExtents({count}, type->size)});
    const Window& to = *HandleAccess::of(shared);
    Device& device = spread_->own();
    withClaims(from, to, [&] {
      Memory source = from.storage->forReading(device);
      // The result cannot take the place of scratch memory that the rank has finished with.
      device.pool().makeRoom();
      to.storage->replace(to.storage->allocate(*spread_));
      accessShare(*spread_, to, true, [&](SpreadBuffer& buffer, ByteRange range) {
        device.copy(buffer.local(), buffer.local(range.begin), source, 0, range.size());
      });
    });
    return shared;
  });
}

stream RankLocal::trade(const stream& own, const abi::ElementType* type, const uint64_t* counts,
                        uint64_t arriving) const {
  return guarded([&] {
    const Window& from = requireHandle(own, "the library");
    stream arrived = memory::scratch(type, {arriving});
    const Window& to = *HandleAccess::of(arrived);
    Device& device = spread_->own();
    const Job& job = context().job;
    const auto exchange = [&](const void* source, void* target) {
      together(type->size, from.bytes() - counts[job.rank()] * type->size,
               [&](Transport& transport) {
                 transport.trade(static_cast<const std::byte*>(source), {counts, job.count()},
                                 type->size, static_cast<std::byte*>(target));
               });
    };
    withClaims(from, to, [&] {
      Memory source = from.storage->forReading(device);
      Memory target = to.storage->forReading(device);
      if (device.traits().computesInHostMemory) return exchange(source, target);
      HostVector<std::byte> leaving(from.bytes());
      HostVector<std::byte> staged(to.bytes());
      if (!leaving.empty()) device.download(source, 0, leaving.size(), leaving.data());
      exchange(leaving.data(), staged.data());
      if (!staged.empty()) device.upload(target, 0, staged.size(), staged.data());
    });
    return arrived;
  });
}

void RankLocal::sum(uint64_t* numbers, size_t count) const {
  const Turn turn = takeTurn();
  together(count, 0, [&](Transport& transport) { transport.sum({numbers, count}); });
}

void RankLocal::sumBefore(uint64_t* numbers, size_t count) const {
  const Turn turn = takeTurn();
  together(~count, 0, [&](Transport& transport) { transport.sumBefore({numbers, count}); });
}

}  // namespace brook::detail
