// The Transport, over MPI. Its communicators are its own, so it never meets the program's messages.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "ranks/transport.h"

namespace brook::detail {
namespace {

/// MPI counts in int.
constexpr uint64_t kLongestMessage = uint64_t{1} << 30;
/// Every MPI has this many tags.
constexpr uint64_t kTagCount = 32768;

Transport::Place placeIn(MPI_Comm ranks) {
  int rank = 0;
  int count = 0;
  MPI_Comm_rank(ranks, &rank);
  MPI_Comm_size(ranks, &count);
  return {static_cast<unsigned>(rank), static_cast<unsigned>(count)};
}

/// Calls `visit(first, length)` for stretches of at most `longest` that make up [0, count).
void inStretches(uint64_t count, uint64_t longest, const auto& visit) {
  for (uint64_t first = 0; first < count; first += longest)
    visit(first, static_cast<int>(std::min(longest, count - first)));
}

class ElementType {
public:
  explicit ElementType(uint32_t size) {
    MPI_Type_contiguous(static_cast<int>(size), MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
  }
  ElementType(const ElementType&) = delete;
  ElementType& operator=(const ElementType&) = delete;
  ~ElementType() { MPI_Type_free(&type_); }

  MPI_Datatype get() const { return type_; }

private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// MPI passes no context to an operation.
const Transport::Merge* currentMerge = nullptr;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature.
void applyMerge(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
  (*currentMerge)(static_cast<std::byte*>(into), static_cast<const std::byte*>(from), *count);
}

class MpiTransport final : public Transport {
public:
  MpiTransport(void (*onEnd)(void*), void* context) : onEnd_(onEnd), context_(context) {
    int isStarted = 0;
    MPI_Initialized(&isStarted);
    isOurs_ = !isStarted;
    int threading = 0;
    if (isOurs_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_dup(MPI_COMM_WORLD, &job_);
    MPI_Comm_set_errhandler(job_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_split_type(job_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine_);
    inJob_ = placeIn(job_);
    onMachine_ = placeIn(machine_);
    // Said not to commute, so that every rank gets the same bits.
    MPI_Op_create(applyMerge, 0, &merging_);

    // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF.
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, noteEnd, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, this);
  }

  Place inJob() const override { return inJob_; }
  Place onMachine() const override { return onMachine_; }

  void startComparing(uint64_t word) override {
    bits_ = {word, ~word};
    MPI_Iallreduce(MPI_IN_PLACE, bits_.data(), 2, MPI_UINT64_T, MPI_BOR, job_, &comparison_);
  }

  bool hasCompared() override {
    int hasEnded = 0;
    MPI_Test(&comparison_, &hasEnded, MPI_STATUS_IGNORE);
    return hasEnded;
  }

  bool wereEqual() override {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): startComparing made the request.
    MPI_Wait(&comparison_, MPI_STATUS_IGNORE);
    // No bit is set on one rank and clear on another.
    return (bits_[0] & bits_[1]) == 0;
  }

  void send(unsigned to, uint64_t label, std::span<const std::byte> bytes) override {
    inStretches(bytes.size(), kLongestMessage, [&](uint64_t first, int length) {
      MPI_Isend(&bytes[first], length, MPI_BYTE, static_cast<int>(to), tagOf(label), job_,
                &messages_.emplace_back());
    });
  }

  void receive(unsigned from, uint64_t label, std::span<std::byte> bytes) override {
    inStretches(bytes.size(), kLongestMessage, [&](uint64_t first, int length) {
      MPI_Irecv(&bytes[first], length, MPI_BYTE, static_cast<int>(from), tagOf(label), job_,
                &messages_.emplace_back());
    });
  }

  bool haveMessagesEnded() override {
    int haveEnded = 0;
    MPI_Testall(static_cast<int>(messages_.size()), messages_.data(), &haveEnded,
                MPI_STATUSES_IGNORE);
    return haveEnded;
  }

  void awaitMessages() override {
    MPI_Waitall(static_cast<int>(messages_.size()), messages_.data(), MPI_STATUSES_IGNORE);
    messages_.clear();
  }

  /// One round takes a stretch from each rank at most, and its offsets must fit an int.
  void share(std::byte* base, std::span<const Piece> pieces) override {
    std::vector<int> lengths(inJob_.count);
    std::vector<int> offsets(inJob_.count);
    uint64_t start = pieces.empty() ? 0 : pieces[0].range.begin;
    const auto runRound = [&] {
      MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, base + start, lengths.data(), offsets.data(),
                     MPI_BYTE, job_);
      std::ranges::fill(lengths, 0);
      std::ranges::fill(offsets, 0);
    };
    for (const Piece& piece : pieces) {
      inStretches(piece.range.size(), kLongestMessage, [&](uint64_t first, int length) {
        const uint64_t begin = piece.range.begin + first;
        if (lengths[piece.owner] != 0 || begin + length - start > kLongestMessage) {
          runRound();
          start = begin;
        }
        lengths[piece.owner] = length;
        offsets[piece.owner] = static_cast<int>(begin - start);
      });
    }
    if (!pieces.empty()) runRound();
  }

  void gather(const void* own, unsigned bytes, void* all) override {
    gatherIn(job_, own, static_cast<int>(bytes), all);
  }

  void gatherOnMachine(const void* own, unsigned bytes, void* all) override {
    gatherIn(machine_, own, static_cast<int>(bytes), all);
  }

  void merge(std::byte* elements, uint64_t count, uint32_t size, const Merge& merge) override {
    const ElementType type(size);
    currentMerge = &merge;
    inStretches(count, divideRoundingUp(kLongestMessage, size), [&](uint64_t first, int length) {
      MPI_Allreduce(MPI_IN_PLACE, elements + first * size, length, type.get(), merging_, job_);
    });
    currentMerge = nullptr;
  }

  void sum(std::span<uint64_t> numbers) override {
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T,
                  MPI_SUM, job_);
  }

  void sumBefore(std::span<uint64_t> numbers) override {
    MPI_Exscan(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T,
               MPI_SUM, job_);
    if (inJob_.rank == 0) std::ranges::fill(numbers, 0);
  }

  void trade(const std::byte* leaving, std::span<const uint64_t> counts, uint32_t size,
             std::byte* arriving) override {
    const auto startsOf = [](const std::vector<int>& lengths) {
      std::vector<int> starts(lengths.size());
      std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
      return starts;
    };
    const std::vector<int> sent(counts.begin(), counts.end());
    std::vector<int> received(sent.size());
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, job_);
    const ElementType type(size);
    MPI_Alltoallv(leaving, sent.data(), startsOf(sent).data(), type.get(), arriving,
                  received.data(), startsOf(received).data(), type.get(), job_);
  }

  void close() override {
    if (isOurs_) MPI_Finalize();
  }

  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
  static int tagOf(uint64_t label) { return static_cast<int>(label % kTagCount); }

  static void gatherIn(MPI_Comm ranks, const void* own, int bytes, void* all) {
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, ranks);
  }

  static int noteEnd(MPI_Comm /*self*/, int /*key*/, void* value, void* /*state*/) {
    const auto& transport = *static_cast<MpiTransport*>(value);
    transport.onEnd_(transport.context_);
    return MPI_SUCCESS;
  }

  void (*onEnd_)(void*);
  void* context_;
  bool isOurs_ = false;
  MPI_Comm job_ = MPI_COMM_NULL;
  MPI_Comm machine_ = MPI_COMM_NULL;
  MPI_Op merging_ = MPI_OP_NULL;
  Place inJob_;
  Place onMachine_;
  std::array<uint64_t, 2> bits_ = {};
  MPI_Request comparison_ = MPI_REQUEST_NULL;
  std::vector<MPI_Request> messages_;
};

}  // namespace

Transport* brook_open_transport(void (*onEnd)(void*), void* context) {
  int hasEnded = 0;
  MPI_Finalized(&hasEnded);
  // Never destroyed, since statics may make calls as the process exits.
  return hasEnded ? nullptr : new MpiTransport(onEnd, context);
}

}  // namespace brook::detail
