#include "ranks/side_buffers.h"

#include <algorithm>
#include <utility>

#include "device/accumulation.h"

namespace brook::detail {
namespace {

constexpr uint64_t kWord = sizeof(uint32_t);
constexpr abi::ReportHeader kEmptyHeader = {UINT32_MAX, 0, 0, 0};
constexpr ByteRange kHeaderBytes = {0, sizeof(abi::ReportHeader)};

/// Joins the first bytes of a section of every rank's buffer, in the order of the ranks, as far as
/// they fit. Returns how many there are.
uint64_t concatenate(JointOperation& operation, SpreadBuffer& buffer, ByteRange section,
                     const auto& bytesOfRank) {
  std::vector<Piece> pieces;
  uint64_t bytes = 0;
  for (unsigned rank = 0; rank < operation.rankCount(); ++rank) {
    const uint64_t end = std::min(bytes + bytesOfRank(rank), section.size());
    if (end != bytes) pieces.push_back({{std::exchange(bytes, end), end}, rank});
  }
  HostVector<std::byte> joined(bytes);
  for (const auto& [range, owner] : pieces) {
    if (owner == operation.rank())
      buffer.download({section.begin, section.begin + range.size()}, &joined[range.begin]);
  }
  operation.share(joined.data(), pieces);
  buffer.upload({section.begin, section.begin + bytes}, joined.data());
  return bytes;
}

const Usage& cursorsOf(const Division& division) {
  return *std::ranges::find(division.usages(), Usage::Pattern::Cursors, &Usage::pattern);
}

}  // namespace

void AccumulatedCopy::forEachStretch(const JointOperation& operation, const auto& visit) const {
  const ByteRange span = usage_->span();
  if (!usage_->buffer->hasSlabs()) return visit(kEveryRank, span);
  const uint64_t size = usage_->elementSize();
  const Steps elements = {span.begin, size, size, span.size() / size};
  const Cuts cuts = usage_->buffer->slabs().cutsOf(elements);
  for (unsigned rank = 0; rank < operation.rankCount(); ++rank)
    visit(rank, elements.span(cuts[rank], cuts[rank + 1]));
}

AccumulatedCopy::AccumulatedCopy(JointOperation& operation, Device& own, const Usage& usage)
    : usage_(&usage),
      kind_(usage.parameter->role == abi::Role::Vacancies ? abi::Accumulation::Or
                                                          : usage.parameter->accumulation),
      copy_(own.pool().acquire(usage.span().size())) {
  forEachStretch(operation, [&](unsigned rank, ByteRange range) {
    operation.need(*usage.buffer, rank, range);
  });
  HostVector<std::byte> identities(usage.span().size());
  fillWithIdentity(kind_, *usage.parameter->type, identities.data(), spanOf(usage.view));
  own.upload(copy_.memory(), 0, identities.size(), identities.data());
}

void AccumulatedCopy::bind(Dispatch& local) const {
  abi::View view = usage_->view;
  view.offset = 0;
  local.store(*usage_->parameter, view);
  local.buffers[usage_->slot] = copy_.memory();
}

void AccumulatedCopy::merge(JointOperation& operation, FloatMode mode) const {
  const ByteRange span = usage_->span();
  const abi::ElementType& type = *usage_->parameter->type;
  const Transport::Merge add = [&](std::byte* target, const std::byte* copy, uint64_t count) {
    const FloatMode::Scope scope(mode);
    mergeInto(kind_, type, target, copy, count);
  };
  HostVector<std::byte> total(span.size());
  copy_.device().download(copy_.memory(), 0, total.size(), total.data());
  operation.together(total.size(), [&](Transport& transport) {
    transport.merge(total.data(), total.size() / type.size, type.size, add);
  });
  forEachStretch(operation, [&](unsigned rank, ByteRange range) {
    operation.wrote(*usage_->buffer, rank, range);
    if (range.isEmpty() || (rank != operation.rank() && rank != kEveryRank)) return;
    HostVector<std::byte> values(range.size());
    usage_->buffer->download(range, values.data());
    add(values.data(), &total[range.begin - span.begin], range.size() / type.size);
    usage_->buffer->upload(range, values.data());
  });
}

void openReport(const JointOperation& operation, SpreadBuffer& report) {
  // Rank 0 keeps the records of the call's earlier launches.
  if (operation.rank() != 0) report.upload(kHeaderBytes, &kEmptyHeader);
}

void mergeReports(JointOperation& operation, SpreadBuffer& report) {
  abi::ReportHeader own = {};
  report.download(kHeaderBytes, &own);
  std::vector<abi::ReportHeader> all(operation.rankCount());
  operation.together(0,
                     [&](Transport& transport) { transport.gather(&own, sizeof own, all.data()); });

  // Only the earliest fault is reported, so one rank's will do.
  const auto first = std::ranges::min_element(all, {}, [](const abi::ReportHeader& each) {
    return std::pair(each.faultCount == 0, each.earliest);
  });
  abi::ReportHeader merged = *first;
  const ByteRange faults = {abi::kFirstFaultWord * kWord, abi::kFirstPrintedWord * kWord};
  concatenate(operation, report, faults, [&](unsigned rank) -> uint64_t {
    return &all[rank] == &*first ? first->faultCount * kWord * abi::kFaultWords : 0;
  });

  // The count of a rank that ran out of room may have been lowered into its last record.
  const auto printedBy = [&](unsigned rank) -> uint64_t {
    const uint64_t words = all[rank].printedWords;
    return words < abi::kMostPrintedWords ? words * kWord : report.bytes();
  };
  const uint64_t words =
      concatenate(operation, report, {faults.end, report.bytes()}, printedBy) / kWord;
  merged.printedWords = std::min<uint64_t>(words, abi::kMostPrintedWords);
  merged.hasDropped = words > abi::kMostPrintedWords;
  report.upload(kHeaderBytes, &merged);
}

Buffer PushCounts::bindCursors(Device& own, const Division& division, Dispatch& part) const {
  const Usage& usage = cursorsOf(division);
  Buffer buffer = own.pool().acquire(cursors_.size() * sizeof(uint64_t));
  part.buffers[usage.slot] = buffer.memory();
  part.store(*usage.parameter, rowView(0, cursors_.size()));
  return buffer;
}

void PushCounts::count(JointOperation& operation, Device& own, const Division& division,
                       Dispatch* part) {
  SpreadBuffer& shared = *cursorsOf(division).buffer;
  vouts_ = shared.bytes() / sizeof(uint64_t);
  cursors_.clear();
  if (part) {
    // Both passes must have the tasks of the second.
    part->entry = &part->kernel->main;
    cursors_.resize(own.plan(*part) * vouts_);
    part->entry = &part->kernel->helper;
    const Buffer buffer = bindCursors(own, division, *part);
    own.launch(*part);
    own.download(buffer.memory(), 0, cursors_.size() * sizeof(uint64_t), cursors_.data());
  }
  std::vector<uint64_t> totals(vouts_);
  const auto accumulate = [&](std::vector<uint64_t>& counts) {
    for (size_t index = 0; index < counts.size(); ++index) {
      uint64_t& total = totals[index % vouts_];
      total += std::exchange(counts[index], total);
    }
  };
  accumulate(cursors_);
  if (!division.isRepeated()) {
    starts_.assign((operation.rankCount() + 1) * vouts_, 0);
    operation.together(0, [&](Transport& transport) {
      transport.gather(totals.data(), shared.bytes(), starts_.data());
    });
    std::ranges::fill(totals, 0);
    accumulate(starts_);
    for (size_t index = 0; index < cursors_.size(); ++index)
      cursors_[index] += starts_[operation.rank() * vouts_ + index % vouts_];
  } else {
    starts_ = totals;
  }
  shared.upload({0, shared.bytes()}, totals.data());
}

ByteRange PushCounts::rangeOf(const Usage& usage, unsigned vout, unsigned rank) const {
  const uint64_t size = usage.elementSize();
  if (rank == kEveryRank) return {0, starts_[vout] * size};
  return {starts_[rank * vouts_ + vout] * size, starts_[(rank + 1) * vouts_ + vout] * size};
}

void PushCounts::push(Device& own, const Division& division, Dispatch& part) const {
  own.plan(part);
  const Buffer buffer = bindCursors(own, division, part);
  own.upload(buffer.memory(), 0, cursors_.size() * sizeof(uint64_t), cursors_.data());
  own.launch(part);
}

}  // namespace brook::detail
