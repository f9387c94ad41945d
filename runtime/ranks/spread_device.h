// One device for the layers above, made of a device on each rank.
#ifndef BROOK_RANKS_SPREAD_DEVICE_H
#define BROOK_RANKS_SPREAD_DEVICE_H

#include <functional>

#include "device/device.h"
#include "ranks/spread_launch.h"

namespace brook::detail {

// Note [Ranks]
// Under BRT_MPI every rank runs the whole program, and so gives its SpreadDevice the same work in
// the same order. The layers above know nothing of that. Each buffer has a Directory of the ranks
// that hold each of its bytes. An operation is divided among the ranks, says what each part reads
// and writes, and fetches what the directories show to be missing. So any division gives the right
// result, and a good one moves little: a stencil only its halos, and only those that are stale.

class SpreadDevice final : public Device {
public:
  SpreadDevice(Job& job, Device& own);

  /// This rank's.
  Device& own() const { return own_; }

  bool canRun(const abi::Kernel& kernel) const override { return own_.canRun(kernel); }

  Memory allocate(uint64_t bytes) override;
  void deallocate(Memory memory, uint64_t bytes) noexcept override;
  void noteAcquired(Memory memory, uint64_t bytes, uint64_t stepBytes) override;
  void shrink() override;

  void zero(Memory memory, uint64_t offset, uint64_t bytes) override;
  void upload(Memory memory, uint64_t offset, uint64_t bytes, const void* source) override;
  void download(Memory memory, uint64_t offset, uint64_t bytes, void* destination) override;
  void copy(Memory destination, uint64_t destinationOffset, Memory source, uint64_t sourceOffset,
            uint64_t bytes) override;

  uint64_t plan(Dispatch& dispatch) override;
  void launch(Dispatch& dispatch) override;
  void finish() override { own_.finish(); }
  bool isIdle() override { return own_.isIdle(); }
  /// No call to this device is deferred, so it runs no chain.
  ChainRunner& chainRunner() override { return own_.chainRunner(); }

  /// Brings each rank the steps that `cuts` gives it. Then it may `access` its own, and change them
  /// if `isWriting`. Where they have them already, ranks may do so without the others.
  void accessParts(const char* name, Memory memory, const Steps& steps, const Cuts& cuts,
                   bool isWriting, const std::function<void(SpreadBuffer&)>& access);

private:
  void uploadRows(const Region& region, const HostRegion& source) override;
  void downloadRows(const Region& region, const HostRegion& destination) override;
  void copyRows(const Region& destination, const Region& source) override;

  Job& job_;
  Device& own_;
  PushCountsByCall pushes_;
};

}  // namespace brook::detail

#endif
