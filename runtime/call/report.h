// The host's side of printf and of checked mode. See Note [Reports].
#ifndef BROOK_CALL_REPORT_H
#define BROOK_CALL_REPORT_H

#include <cstdint>
#include <string>
#include <vector>

#include "call/call.h"

namespace brook::detail {

/// Lives for one call of a kernel that has sites.
class Report {
public:
  /// Gives the call an empty buffer. Its arguments have been collected.
  explicit Report(Call& call);

  /// Waits for the call, prints what its instances printed, and throws its first fault.
  void deliver() const;

private:
  std::vector<uint32_t> download(uint64_t first, uint64_t count) const;
  void print(const abi::ReportHeader& header) const;
  [[noreturn]] void throwFirstFault(const abi::ReportHeader& header) const;
  std::string describeStream(uint32_t parameter) const;
  std::string describeInstance(uint64_t number) const;

  Call& call_;
  Buffer buffer_;
  /// The words of the longest record.
  uint64_t slack_ = 0;
};

}  // namespace brook::detail

#endif
