// One thing that all ranks do together, and the messages that it takes.
#ifndef BROOK_RANKS_JOINT_OPERATION_H
#define BROOK_RANKS_JOINT_OPERATION_H

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "base/host_vector.h"
#include "ranks/fingerprint.h"
#include "ranks/spread_buffer.h"

namespace brook::detail {

/// Its body describes it, says what every rank needs, fetches that, does this rank's work, and says
/// what every rank wrote. All but that work is the same on all ranks. An operation that neither
/// communicates nor changes anything leaves no trace, so one rank may do it alone.
class JointOperation {
public:
  /// `name` is a kernel's, or says what else this is. It must outlive the call.
  static void perform(Job& job, const char* name, const auto& body) {
    const Claims claim(job.host().monitor, job.operations_);
    JointOperation operation(job, name);
    try {
      body(operation);
      operation.commit();
    } catch (const std::exception& failure) {
      operation.noteFailure(failure);
      throw;
    }
  }

  Job& job() const { return job_; }
  unsigned rank() const { return job_.rank(); }
  unsigned rankCount() const { return job_.count(); }

  Fingerprint& fingerprint() { return fingerprint_; }
  /// To be called for each buffer that it uses, before anything is fetched.
  SpreadBuffer& use(Memory memory);
  /// Tells it from others that bring the host's data into a buffer of the same history.
  void numberUpload() { fingerprint_.add(++job_.uploads_); }

  /// `rank` may be kEveryRank.
  void need(SpreadBuffer& buffer, unsigned rank, ByteRange range);
  /// Starts to move what is needed. Until that has finished, nothing more may be covered.
  void startFetching();
  /// Lets messages advance. Returns whether all have ended.
  bool poll();
  void finishFetching();
  void fetch() {
    startFetching();
    finishFetching();
  }
  /// Whether any of this rank's messages, which are under way, touch these bytes.
  bool isSending(const SpreadBuffer& buffer, ByteRange range) const;
  bool isReceiving(const SpreadBuffer& buffer, ByteRange range) const;

  /// `rank` may be kEveryRank.
  void wrote(SpreadBuffer& buffer, unsigned rank, ByteRange range);
  /// The same for bytes that only `rank` itself knows whether it writes.
  void mayWrite(SpreadBuffer& buffer, unsigned rank, ByteRange range);

  /// Runs collectives, by `call(transport)`. `sent` is this rank's share of their data.
  void together(uint64_t sent, const auto& call) {
    const Profiler::Clock::time_point start = Profiler::Clock::now();
    startAgreement();
    wait([&](Transport& transport) { call(transport); });
    count("collecting", sent, start);
  }
  /// Completes the host's copy of some bytes, of which each rank has filled in its own pieces.
  void share(std::byte* base, std::span<const Piece> pieces);

private:
  struct Message {
    SpreadBuffer* buffer;
    ByteRange range;
    unsigned peer;
    /// Unless the device computes in the host's memory.
    HostVector<std::byte> staged = {};
  };

  struct Collection {
    SpreadBuffer* buffer;
    std::vector<Piece> pieces;
  };

  struct Use {
    SpreadBuffer* buffer;
    bool isChanged = false;
    /// The hull of what has been written.
    ByteRange written = {};
  };

  JointOperation(Job& job, const char* name);

  Use& useOf(const SpreadBuffer& buffer);
  void collect(const Collection& collection);
  static std::span<std::byte> bytesOf(Message& message);
  void startAgreement();
  /// Waits for the agreement, and then for `call`, without the lock.
  void wait(const auto& call) {
    job_.host().monitor.unlocked([&] {
      if (!std::exchange(hasAgreed_, true)) job_.awaitAgreement(describe());
      call(job_.transport());
    });
  }
  std::string describe() const;
  /// For the counters and the profile.
  void count(const char* what, uint64_t sent, Profiler::Clock::time_point start);
  void commit();
  void noteFailure(const std::exception& failure);

  Job& job_;
  const char* name_;
  Fingerprint fingerprint_;
  std::vector<Use> uses_;
  std::vector<Collection> collections_;
  std::vector<Message> leaving_;
  std::vector<Message> arriving_;
  /// Whether any rank has messages that are still to be fetched.
  bool hasMessages_ = false;
  bool isCollective_ = false;
  bool hasAgreed_ = false;
  uint64_t label_ = 0;
};

}  // namespace brook::detail

#endif
