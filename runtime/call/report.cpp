#include "call/report.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <span>

namespace brook::detail {
namespace {

using abi::Scalar;

uint64_t joinWords(const uint32_t* words) { return words[0] | uint64_t{words[1]} << 32U; }

/// Points into a copy of the buffer.
class Record {
public:
  Record(const abi::Kernel& kernel, const uint32_t* words)
      : site_(&kernel.sites[words[0]]), words_(words) {}

  const abi::Site& site() const { return *site_; }
  uint64_t instance() const { return joinWords(words_ + 1); }
  /// The records of one instance lie in the order in which it made them.
  std::pair<uint64_t, const uint32_t*> order() const { return {instance(), words_}; }
  uint64_t number(size_t index) const {
    return joinWords(words_ + abi::kRecordHeadWords + 2 * index);
  }

private:
  const abi::Site* site_;
  const uint32_t* words_;
};

uint64_t recordWords(const abi::Site& site) {
  return abi::kRecordHeadWords + 2 * uint64_t{site.pieceCount - 1};
}

void appendConverted(std::string& text, const char* conversion, auto number) {
  const size_t start = text.size();
  size_t length = 31;
  // Most numbers fit the first guess, and the others say how much room they need.
  for (size_t room = 0; room <= length;) {
    room = length + 1;
    text.resize(start + room);
    length = std::max(std::snprintf(&text[start], room, conversion, number), 0);
  }
  text.resize(start + length);
}

void appendNumber(std::string& text, const abi::Piece& piece, uint64_t bits) {
  const auto low = static_cast<uint32_t>(bits);
  const auto append = [&](auto number) { appendConverted(text, piece.conversion, number); };
  if (std::string_view(piece.conversion).ends_with('c')) return append(static_cast<int>(low));
  switch (piece.scalar) {
  case Scalar::Float: return append(double{std::bit_cast<float>(low)});
  case Scalar::Double: return append(std::bit_cast<double>(bits));
  case Scalar::Char:
  case Scalar::Short:
  case Scalar::Int: return append(static_cast<long long>(static_cast<int32_t>(low)));
  case Scalar::Long: return append(static_cast<long long>(bits));
  default: return append(static_cast<unsigned long long>(bits));
  }
}

std::string textOf(const Record& record) {
  std::string text;
  for (uint32_t index = 0; index < record.site().pieceCount; ++index) {
    const abi::Piece& piece = record.site().pieces[index];
    text += piece.text;
    if (piece.conversion) appendNumber(text, piece, record.number(index));
  }
  return text;
}

constexpr abi::ReportHeader kEmptyHeader = {UINT32_MAX, 0, 0, 0};

}  // namespace

Report::Report(Call& call) : call_(call) {
  for (const abi::Site& site : std::span(call.kernel->sites, call.kernel->siteCount))
    slack_ = std::max(slack_, recordWords(site));
  const uint64_t printed = call.kernel->prints ? abi::kMostPrintedWords + slack_ : 0;
  buffer_ = call.device->pool().acquire((abi::kFirstPrintedWord + printed) * sizeof(uint32_t));
  call.device->upload(buffer_.memory(), 0, sizeof kEmptyHeader, &kEmptyHeader);
  call.dispatch.buffers[call.find(abi::Role::Report)->slot] = buffer_.memory();
}

std::vector<uint32_t> Report::download(uint64_t first, uint64_t count) const {
  std::vector<uint32_t> words(count);
  call_.device->download(buffer_.memory(), first * sizeof(uint32_t), count * sizeof(uint32_t),
                         words.data());
  return words;
}

void Report::deliver() const {
  abi::ReportHeader header = {};
  call_.device->download(buffer_.memory(), 0, sizeof header, &header);
  if (header.printedWords != 0) print(header);
  if (header.faultCount != 0) throwFirstFault(header);
}

void Report::print(const abi::ReportHeader& header) const {
  const uint64_t end = std::min(header.printedWords, abi::kMostPrintedWords);
  const std::vector<uint32_t> words = download(abi::kFirstPrintedWord, end + slack_);
  std::vector<Record> records;
  for (uint64_t start = 0; start < end; start += recordWords(records.back().site()))
    records.emplace_back(*call_.kernel, &words[start]);

  std::ranges::sort(records, {}, &Record::order);
  for (const Record& record : records) {
    const std::string text = textOf(record);
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
  if (header.hasDropped == 0) return;
  std::fflush(stdout);
  std::fprintf(stderr,
               "brook: warning: kernel '%s' printed more than one call can hold; only %zu of its "
               "printf calls are shown\n",
               call_.kernel->name, records.size());
}

void Report::throwFirstFault(const abi::ReportHeader& header) const {
  const uint64_t count = std::min(header.faultCount, abi::kMostFaults);
  const std::vector<uint32_t> words = download(abi::kFirstFaultWord, count * abi::kFaultWords);
  std::vector<Record> faults;
  for (size_t start = 0; start < words.size(); start += abi::kFaultWords)
    faults.emplace_back(*call_.kernel, &words[start]);

  const Record first = std::ranges::min(faults, {}, &Record::instance);
  const abi::Site& site = first.site();
  call_.refuse(site.file, ":", site.line, ": ", textOf(first), describeStream(site.stream),
               describeInstance(first.instance()));
}

std::string Report::describeStream(uint32_t parameter) const {
  if (parameter == abi::kNoStream) return "";
  const Operand& operand =
      *std::ranges::find(call_.operands, call_.kernel->parameters + parameter, &Operand::parameter);
  return concat(describe(operand), " of shape ", operand.window->describeShape());
}

/// As subscripts, like the index beside it. A reduction regroups, so its instances mean nothing.
std::string Report::describeInstance(uint64_t number) const {
  if (call_.kernel->kind == abi::KernelKind::Reduce) return "";
  std::string subscripts;
  for (unsigned axis = 0; axis < call_.rank || number != 0; ++axis) {
    const uint32_t extent = call_.dispatch.launch.extent[axis];
    subscripts.insert(0, concat("[", number % extent, "]"));
    number /= extent;
  }
  return concat(", in instance ", subscripts);
}

}  // namespace brook::detail
