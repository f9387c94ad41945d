// All that the runtime uses of MPI. A module beside libbrook implements it, so that only a program
// that runs under BRT_MPI needs MPI.
#ifndef BROOK_RANKS_TRANSPORT_H
#define BROOK_RANKS_TRANSPORT_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "base/layout.h"

namespace brook::detail {

/// Bytes of a buffer, and the rank that has them.
struct Piece {
  ByteRange range;
  unsigned owner;
};

/// One thread at a time uses it. Sizes have no limit unless one is given. A failure ends the job.
class Transport {
public:
  struct Place {
    unsigned rank = 0;
    unsigned count = 1;
  };

  /// Adds `count` elements of the second array to the first.
  using Merge = std::function<void(std::byte*, const std::byte*, uint64_t count)>;

  virtual Place inJob() const = 0;
  virtual Place onMachine() const = 0;

  /// Starts to find out whether all ranks pass the same word.
  virtual void startComparing(uint64_t word) = 0;
  virtual bool hasCompared() = 0;
  /// Waits for the answer.
  virtual bool wereEqual() = 0;

  // These start a message. Those between two ranks arrive in order, if their labels are equal.
  virtual void send(unsigned to, uint64_t label, std::span<const std::byte> bytes) = 0;
  virtual void receive(unsigned from, uint64_t label, std::span<std::byte> bytes) = 0;
  virtual bool haveMessagesEnded() = 0;
  virtual void awaitMessages() = 0;

  // All ranks call each of the following together.

  /// Each piece of the buffer that starts at `base` goes from its owner to all. They ascend.
  virtual void share(std::byte* base, std::span<const Piece> pieces) = 0;
  /// `all` gets a few bytes from each rank of the job, or of this machine.
  virtual void gather(const void* own, unsigned bytes, void* all) = 0;
  virtual void gatherOnMachine(const void* own, unsigned bytes, void* all) = 0;
  /// Every rank gets the merger of the elements of all.
  virtual void merge(std::byte* elements, uint64_t count, uint32_t size, const Merge& merge) = 0;
  /// Replaces each number by its sum over all ranks, or over those before this one.
  virtual void sum(std::span<uint64_t> numbers) = 0;
  virtual void sumBefore(std::span<uint64_t> numbers) = 0;
  /// Sends each rank in turn `counts[rank]` elements, and stores those that arrive in the order of
  /// their senders. Fewer than 2^31 leave, and fewer arrive.
  virtual void trade(const std::byte* leaving, std::span<const uint64_t> counts, uint32_t size,
                     std::byte* arriving) = 0;

  /// Ends MPI, unless the program started it.
  virtual void close() = 0;
  /// Ends every rank.
  virtual void abort(int status) = 0;

protected:
  ~Transport() = default;
};

/// What libbrook-mpi.so exports. It starts MPI unless the program has, and gives null if the
/// program has ended it. `onEnd(context)` runs when anyone is about to end it.
extern "C" __attribute__((visibility("default"))) Transport* brook_open_transport(
    void (*onEnd)(void*), void* context);

}  // namespace brook::detail

#endif
