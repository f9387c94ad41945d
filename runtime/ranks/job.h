// The processes that run a program together, and how they start, stay in step and end.
#ifndef BROOK_RANKS_JOB_H
#define BROOK_RANKS_JOB_H

#include <string_view>

#include "device/host.h"
#include "ranks/transport.h"

namespace brook::detail {

// Note [Agreement]
// Ranks that make different calls would wait for each other for ever. So every operation that
// communicates starts with one collective, which compares a fingerprint of it and of all that has
// been done, and so does the end of the program. Ranks that have parted ways always meet in that
// collective, and nothing else is awaited before it has succeeded.
//
// An operation's fingerprint covers the histories of the buffers that it uses. What has been done
// is the sum of those fingerprints, so threads may use separate small streams in any order.

class Job {
public:
  explicit Job(Host& host);

  /// Whether BRT_MPI is set.
  bool isWanted() const { return isWanted_; }
  /// Whether it is still to be joined, in a program that links MPI and may be about to start it.
  bool awaitsProgram() const;
  /// Does nothing unless it is wanted, or a second time. Until then, this is the only rank.
  void join();
  /// The process is ending. It waits for the other ranks, but not for long unless `status` is 0.
  void leave(int status) noexcept;
  /// The child of a fork is a process by itself.
  void forgetParent() noexcept;

  Host& host() const { return host_; }
  unsigned rank() const { return place_.rank; }
  unsigned count() const { return place_.count; }
  /// A buffer of no more bytes is kept whole on every rank.
  uint64_t smallBytes() const { return smallBytes_; }

  /// Ends every rank, with this message.
  [[noreturn]] void abandon(std::string_view message) noexcept;

private:
  friend class JointOperation;

  /// Throws if it has ended.
  Transport& transport() const;
  /// Returns the word that is compared.
  uint64_t startAgreement(uint64_t fingerprint);
  /// Ends the job unless all ranks agree. `activity` is what this one is doing.
  void awaitAgreement(std::string_view activity);
  [[noreturn]] void reportDisagreement(std::string_view activity);
  [[noreturn]] void endAll(int status);
  void meetAtEnd(int status);
  void shareOutMachine();

  Host& host_;
  bool isWanted_;
  Transport* transport_ = nullptr;
  /// Why it cannot be used any more, or null.
  const char* whyEnded_ = nullptr;
  Transport::Place place_;
  uint64_t smallBytes_ = 0;
  /// Held during an operation. See Note [Turns].
  Claimable operations_;
  uint64_t done_ = 0;
  uint64_t compared_ = 0;
  uint64_t uploads_ = 0;
};

}  // namespace brook::detail

#endif
