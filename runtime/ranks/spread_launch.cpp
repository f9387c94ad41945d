// Fetches what the parts of a launch read, runs this rank's, and notes what each has written.
#include "ranks/spread_launch.h"

#include <algorithm>

#include "base/element_type.h"
#include "ranks/side_buffers.h"

namespace brook::detail {
namespace {

using Pattern = Usage::Pattern;

/// MPI advances only when it is called, so the interior runs in up to this many turns.
constexpr uint64_t kTurnsOfInterior = 4;
/// Fewer instances end too soon to hide a message behind.
constexpr uint64_t kLeastOverlapped = uint64_t{1} << 15;

/// Leaves out what depends on this rank's device, and structs, which may have unset members.
void describe(JointOperation& operation, const Dispatch& dispatch) {
  const abi::Kernel& kernel = *dispatch.kernel;
  const abi::Launch& launch = dispatch.launch;
  Fingerprint& fingerprint = operation.fingerprint();
  fingerprint.add(kernel.digest, dispatch.entry == &kernel.main, launch.origin, launch.size,
                  launch.extent, launch.foldCount, launch.foldPitch, launch.foldStep);
  for (const abi::Parameter& parameter : parametersOf(kernel)) {
    const std::byte* argument = dispatch.block.data() + parameter.offset;
    if (hasBuffer(parameter)) {
      fingerprint.addBytes(argument, sizeof(abi::View));
    } else if (parameter.role == abi::Role::Iterator) {
      fingerprint.addBytes(argument, sizeof(abi::IteratorRange));
    } else if (parameter.type->fieldCount == 1) {
      const abi::Field& field = parameter.type->fields[0];
      fingerprint.addBytes(argument + field.offset, size_t{field.width} * sizeOf(field.scalar));
    }
  }
  for (Memory memory : dispatch.buffers) operation.use(memory);
}

class SpreadLaunch {
public:
  SpreadLaunch(JointOperation& operation, Device& own, Dispatch& dispatch, PushCountsByCall& pushes)
      : operation_(operation),
        pushes_(pushes),
        own_(own),
        dispatch_(dispatch),
        division_(dispatch, own, operation.job()),
        part_(division_.partOf(operation.rank())) {}

  void run() {
    const Usage* report = division_.isRepeated() ? nullptr : find(Pattern::Report);
    if (report) openReport(operation_, *report->buffer);
    for (const Usage& usage : division_.usages()) {
      if (usage.hasRanges()) need(usage);
      if (usage.pattern == Pattern::Accumulated) copies_.emplace_back(operation_, own_, usage);
    }
    if (!part_.isEmpty()) bind();
    operation_.startFetching();
    find(Pattern::Cursors) ? runPushes() : runAroundHalos();

    if (!isCounting()) noteWrites();
    for (const AccumulatedCopy& copy : copies_) copy.merge(operation_, dispatch_.floatMode);
    if (report) mergeReports(operation_, *report->buffer);
    keepSmallStreamsWhole();
  }

private:
  const Usage* find(Pattern pattern) const {
    const auto found = std::ranges::find(division_.usages(), pattern, &Usage::pattern);
    return found == division_.usages().end() ? nullptr : &*found;
  }

  /// Whether this is the first pass of a kernel with vouts, which writes no stream.
  bool isCounting() const {
    return dispatch_.kernel->kind == abi::KernelKind::Push &&
           dispatch_.entry == &dispatch_.kernel->helper;
  }

  PushCounts& pushes() const { return pushes_[find(Pattern::Cursors)->buffer]; }

  /// Calls `visit(rank, part)` for each that is not empty, or once for kEveryRank.
  void forEachPart(const auto& visit) const {
    if (division_.isRepeated()) return visit(kEveryRank, division_.whole());
    for (unsigned rank = 0; rank < operation_.rankCount(); ++rank) {
      if (const Part part = division_.partOf(rank); !part.isEmpty()) visit(rank, part);
    }
  }

  /// Calls `visit(usage, range)` for what `rank` pushes to each vout.
  void forEachVout(unsigned rank, const auto& visit) const {
    unsigned number = 0;
    for (const Usage& usage : division_.usages()) {
      if (usage.pattern == Pattern::Pushes) visit(usage, pushes().rangeOf(usage, number, rank));
      number += usage.parameter->role == abi::Role::Vout;
    }
  }

  /// Whether several parts all read the same, which a collective brings them best.
  bool isReadAlike(const Usage& usage) {
    Part first;
    Part last;
    forEachPart([&](unsigned, Part part) { (first.isEmpty() ? first : last) = part; });
    if (usage.isWritten || last.isEmpty()) return false;
    Ranges other;
    division_.rangesOf(usage, first, other);
    division_.rangesOf(usage, last, ranges_);
    return other.list == ranges_.list;
  }

  /// A part owns all of the ranges that it writes, so it needs what lies in their gaps too.
  void need(const Usage& usage) {
    const auto needPart = [&](unsigned rank, Part part) {
      division_.rangesOf(usage, part, ranges_);
      if (!usage.isRead && !ranges_.hasGaps) return;
      for (const ByteRange range : ranges_.list) operation_.need(*usage.buffer, rank, range);
    };
    isReadAlike(usage) ? needPart(kEveryRank, division_.whole()) : forEachPart(needPart);
  }

  /// Makes `bound_` the whole launch, on this rank's own memory.
  void bind() {
    for (const Usage& usage : division_.usages()) {
      if (usage.pattern == Pattern::Report) usage.buffer->cover({0, usage.buffer->bytes()});
      if (!usage.hasRanges()) continue;
      division_.rangesOf(usage, division_.withMargin(part_), ranges_);
      if (ranges_.list.empty()) continue;
      usage.buffer->cover({ranges_.list.front().begin, ranges_.list.back().end},
                          usage.elementSize());
    }
    forEachVout(division_.isRepeated() ? kEveryRank : operation_.rank(),
                [](const Usage& usage, ByteRange range) {
                  usage.buffer->cover(range, usage.elementSize());
                });

    bound_ = dispatch_;
    for (const Usage& usage : division_.usages()) {
      const Region local = usage.buffer->local(usage.view, usage.elementSize());
      const bool isTouched = usage.pattern != Pattern::Untouched && local.memory;
      bound_.buffers[usage.slot] = isTouched ? local.memory : own_.pool().placeholder();
      if (isTouched) bound_.store(*usage.parameter, local.view);
    }
    for (const AccumulatedCopy& copy : copies_) copy.bind(bound_);
  }

  Dispatch dispatchOf(Part part) const {
    Dispatch local = bound_;
    division_.narrow(local, part);
    return local;
  }

  void launch(Part part) {
    if (part.isEmpty()) return;
    Dispatch local = dispatchOf(part);
    own_.plan(local);
    own_.launch(local);
  }

  void runPushes() {
    operation_.finishFetching();
    Dispatch local = part_.isEmpty() ? Dispatch() : dispatchOf(part_);
    if (isCounting()) {
      pushes().count(operation_, own_, division_, part_.isEmpty() ? nullptr : &local);
    } else if (!part_.isEmpty()) {
      pushes().push(own_, division_, local);
    }
  }

  /// Whether it can run while the messages are under way.
  bool isClear(Part part) {
    return std::ranges::all_of(division_.usages(), [&](const Usage& usage) {
      division_.rangesOf(usage, part, ranges_);
      return std::ranges::none_of(ranges_.list, [&](ByteRange range) {
        return operation_.isReceiving(*usage.buffer, range) ||
               (usage.isWritten && operation_.isSending(*usage.buffer, range));
      });
    });
  }

  /// Most of the part if that is clear, and otherwise nothing.
  Part findInterior() {
    const uint64_t units = part_.end - part_.begin;
    // A report must keep the order of a reduction's instances, which have no numbers.
    if (units * division_.instancesInUnit() < kLeastOverlapped || find(Pattern::Report)) return {};
    for (uint64_t border = 1; 4 * border <= units; border *= 2) {
      const Part interior = {part_.begin + border, part_.end - border};
      if (isClear(interior)) return interior;
    }
    return {};
  }

  void runAroundHalos() {
    const Part interior = operation_.poll() ? Part() : findInterior();
    if (interior.isEmpty()) {
      operation_.finishFetching();
      return launch(part_);
    }
    const uint64_t turn = divideRoundingUp(interior.end - interior.begin, kTurnsOfInterior);
    for (Part next = {0, interior.begin}; next.end != interior.end;) {
      const bool isLast = next.end != interior.begin && operation_.poll();
      next = {next.end, isLast ? interior.end : std::min(next.end + turn, interior.end)};
      launch(next);
    }
    operation_.finishFetching();
    launch({interior.end, part_.end});
    launch({part_.begin, interior.begin});
  }

  void noteWrites() {
    forEachPart([&](unsigned rank, Part part) {
      for (const Usage& usage : division_.usages()) {
        if (!usage.isWritten) continue;
        division_.rangesOf(usage, part, ranges_);
        for (const ByteRange range : ranges_.list) operation_.wrote(*usage.buffer, rank, range);
      }
      forEachVout(rank, [&](const Usage& usage, ByteRange range) {
        operation_.wrote(*usage.buffer, rank, range);
      });
    });
  }

  void keepSmallStreamsWhole() {
    for (const Usage& usage : division_.usages()) {
      SpreadBuffer& buffer = *usage.buffer;
      if (usage.isWritten && buffer.isStream() && !buffer.isLarge())
        operation_.need(buffer, kEveryRank, {0, buffer.bytes()});
    }
    operation_.fetch();
  }

  JointOperation& operation_;
  PushCountsByCall& pushes_;
  Device& own_;
  Dispatch& dispatch_;
  Division division_;
  Part part_;
  Dispatch bound_;
  std::vector<AccumulatedCopy> copies_;
  /// Kept for its capacity.
  Ranges ranges_;
};

}  // namespace

void launchOnRanks(JointOperation& operation, Device& own, Dispatch& dispatch,
                   PushCountsByCall& pushes) {
  describe(operation, dispatch);
  SpreadLaunch(operation, own, dispatch, pushes).run();
}

}  // namespace brook::detail
