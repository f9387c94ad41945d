#include "ranks/joint_operation.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"

namespace brook::detail {
namespace {

bool anyTouches(const auto& messages, const SpreadBuffer& buffer, ByteRange range) {
  return std::ranges::any_of(messages, [&](const auto& message) {
    return message.buffer == &buffer && !intersection(message.range, range).isEmpty();
  });
}

}  // namespace

JointOperation::JointOperation(Job& job, const char* name) : job_(job), name_(name) {
  fingerprint_.addBytes(name, std::strlen(name));
}

SpreadBuffer& JointOperation::use(Memory memory) {
  SpreadBuffer& buffer = SpreadBuffer::of(memory);
  fingerprint_.add(buffer.history);
  if (std::ranges::count(uses_, &buffer, &Use::buffer) == 0) uses_.push_back({&buffer});
  return buffer;
}

JointOperation::Use& JointOperation::useOf(const SpreadBuffer& buffer) {
  return *std::ranges::find(uses_, &buffer, &Use::buffer);
}

void JointOperation::need(SpreadBuffer& buffer, unsigned rank, ByteRange range) {
  if (range.isEmpty()) return;
  if (rank == this->rank() || rank == kEveryRank) buffer.cover(range);
  if (rank != kEveryRank) {
    buffer.directory.supply(rank, range, [&](ByteRange run, unsigned owner) {
      hasMessages_ = useOf(buffer).isChanged = true;
      if (rank == this->rank()) arriving_.push_back({&buffer, run, owner});
      if (owner == this->rank()) leaving_.push_back({&buffer, run, rank});
    });
    return;
  }
  std::vector<Piece> pieces;
  buffer.directory.forEachOwner(range, [&](ByteRange run, unsigned owner) {
    if (owner != kEveryRank) pieces.push_back({run, owner});
  });
  if (pieces.empty()) return;
  collections_.push_back({&buffer, std::move(pieces)});
  buffer.directory.setOwner(range, kEveryRank);
  useOf(buffer).isChanged = true;
}

void JointOperation::share(std::byte* base, std::span<const Piece> pieces) {
  if (pieces.empty()) return;
  uint64_t own = 0;
  for (const Piece& piece : pieces) own += piece.owner == rank() ? piece.range.size() : 0;
  together(own * (rankCount() - 1), [&](Transport& transport) { transport.share(base, pieces); });
}

void JointOperation::collect(const Collection& collection) {
  SpreadBuffer& buffer = *collection.buffer;
  if (std::byte* base = buffer.address(0)) return share(base, collection.pieces);

  std::vector<Piece> packed;
  uint64_t bytes = 0;
  for (const auto& [range, owner] : collection.pieces) {
    packed.push_back({{bytes, bytes + range.size()}, owner});
    bytes += range.size();
  }
  HostVector<std::byte> staged(bytes);
  for (size_t index = 0; index < packed.size(); ++index) {
    if (packed[index].owner == rank())
      buffer.download(collection.pieces[index].range, &staged[packed[index].range.begin]);
  }
  share(staged.data(), packed);
  for (size_t index = 0; index < packed.size(); ++index) {
    if (packed[index].owner != rank())
      buffer.upload(collection.pieces[index].range, &staged[packed[index].range.begin]);
  }
}

std::span<std::byte> JointOperation::bytesOf(Message& message) {
  if (std::byte* place = message.buffer->address(message.range.begin))
    return {place, message.range.size()};
  message.staged.resize(message.range.size());
  return message.staged;
}

void JointOperation::startAgreement() {
  if (!std::exchange(isCollective_, true)) label_ = job_.startAgreement(fingerprint_.value());
}

void JointOperation::startFetching() {
  for (const Collection& collection : std::exchange(collections_, {})) collect(collection);
  if (!hasMessages_) return;
  startAgreement();
  for (Message& message : arriving_)
    job_.transport().receive(message.peer, label_, bytesOf(message));
  for (Message& message : leaving_) {
    const std::span<std::byte> bytes = bytesOf(message);
    if (!message.staged.empty()) message.buffer->download(message.range, bytes.data());
    job_.transport().send(message.peer, label_, bytes);
  }
}

bool JointOperation::poll() { return !hasMessages_ || job_.transport().haveMessagesEnded(); }

void JointOperation::finishFetching() {
  if (!std::exchange(hasMessages_, false)) return;
  const Profiler::Clock::time_point start = Profiler::Clock::now();
  wait([](Transport& transport) { transport.awaitMessages(); });
  for (const Message& message : std::exchange(arriving_, {})) {
    if (!message.staged.empty()) message.buffer->upload(message.range, message.staged.data());
  }
  uint64_t sent = 0;
  for (const Message& message : std::exchange(leaving_, {})) sent += message.range.size();
  count("exchanging", sent, start);
}

bool JointOperation::isSending(const SpreadBuffer& buffer, ByteRange range) const {
  return anyTouches(leaving_, buffer, range);
}

bool JointOperation::isReceiving(const SpreadBuffer& buffer, ByteRange range) const {
  return anyTouches(arriving_, buffer, range);
}

void JointOperation::mayWrite(SpreadBuffer& buffer, unsigned rank, ByteRange range) {
  Use& use = useOf(buffer);
  use.isChanged |= buffer.directory.setOwner(range, rank);
  use.written = hull(use.written, range);
}

void JointOperation::wrote(SpreadBuffer& buffer, unsigned rank, ByteRange range) {
  mayWrite(buffer, rank, range);
  useOf(buffer).isChanged = true;
}

std::string JointOperation::describe() const { return concat("'", name_, "'"); }

void JointOperation::count(const char* what, uint64_t sent, Profiler::Clock::time_point start) {
  Host& host = job_.host();
  host.counters.bytesExchanged += sent;
  if (host.profiler.isEnabled())
    host.profiler.record(concat("(MPI: ", what, " for ", name_, ")"), sent, start);
}

void JointOperation::commit() {
  bool hasChanged = false;
  for (const Use& use : uses_) {
    if (!use.buffer->directory.dropCopies(use.written) && !use.isChanged) continue;
    // The outputs of one call must not have one history.
    use.buffer->history = Fingerprint(fingerprint_).add(&use - uses_.data()).value();
    hasChanged = true;
  }
  if (hasChanged) job_.done_ += fingerprint_.value();
}

void JointOperation::noteFailure(const std::exception& failure) {
  // The others are waiting, or will count on what this rank was to fetch.
  if (isCollective_ || hasMessages_ || !collections_.empty()) job_.abandon(failure.what());
  // Unless all have failed alike, they disagree from now on.
  job_.done_ += ~fingerprint_.value();
}

}  // namespace brook::detail
