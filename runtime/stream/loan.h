// The program's own memory, as the storage of a stream.
#ifndef BROOK_STREAM_LOAN_H
#define BROOK_STREAM_LOAN_H

#include <atomic>
#include <list>
#include <memory>
#include <vector>

#include "base/host_region.h"
#include "base/monitor.h"
#include "device/device.h"

namespace brook::detail {

// Note [Pinned storage]
// Windows see pinned storage as dense, like any other. A device that computes in the host's memory
// works in place, through views that Loan::place gives the real pitches. Such a call is never
// deferred and never gets a new buffer, so the memory is always up to date.
//
// Any other device works on a dense copy, from the first use until the memory is given back. Loans
// may overlap. So before one is used, the changes in the others' copies are written back, and once
// it has been written, their copies are stale.

class Loans;
class Storage;

/// Its state changes only within a turn.
class Loan {
public:
  Loan(Loans& loans, Storage& owner, const HostRegion& memory, const abi::ElementType& type,
       bool isReadOnly);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { forgetCopy(); }

  const HostRegion& memory() const { return memory_; }
  bool hasGaps() const { return hasGaps_; }
  bool isReadOnly() const { return isReadOnly_; }
  bool isInPlaceOn(const Device& device) const {
    return suitsKernels_ && device.traits().computesInHostMemory;
  }

  /// Where the elements of a view of the dense form lie in the memory, if kernels can work there.
  abi::View place(const abi::View& view) const;

  /// Whether a copy that the storage has may be read.
  bool isCopyCurrent() const { return !isCopyStale_; }
  void copyTo(const Buffer& copy);
  /// Does nothing unless the copy has changed.
  void writeBack(const Buffer& copy);
  void noteWritten(bool isInCopy) noexcept;
  void forgetCopy() noexcept;

  /// The program's handles. The memory is given back with the last.
  std::atomic<size_t> handles = 0;

private:
  friend class Loans;

  Region regionIn(const Buffer& copy) const;
  void noteCopy() noexcept;

  Loans& loans_;
  HostRegion memory_;
  bool hasGaps_;
  bool suitsKernels_;
  bool isReadOnly_;
  bool isCopyChanged_ = false;
  bool isCopyStale_ = false;
  /// Its entry is in the list of Loans while there is a copy, and here otherwise, so that moving it
  /// cannot fail.
  std::list<Storage*> unlisted_;
  std::list<Storage*>::iterator entry_;
};

/// The pinned storages that have a copy on a device. Its members are called without any claim.
class Loans {
public:
  explicit Loans(Monitor& monitor) : monitor_(monitor) {}

  bool hasCopies() const { return !copied_.empty(); }

  /// Writes back what has changed in the copies of other storages that overlap this one.
  void prepareToUse(const Storage& storage);
  /// Brings the memory of pinned storage up to date, and drops every copy of any of it.
  void giveBack(const Storage& storage);
  void giveBackAll();

private:
  friend class Loan;

  /// Calls `action` on each storage that has a copy and is `wanted`, while it is claimed.
  void forEachCopied(const auto& isWanted, void (Storage::*action)());

  Monitor& monitor_;
  std::list<Storage*> copied_;
};

}  // namespace brook::detail

#endif
