#include "compat/error_log.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "api/context.h"
#include "api/handle.h"
#include "base/fail.h"
#include "brook/typed_stream.h"
#include "compat/arguments.h"

namespace brook {
namespace detail {
namespace {

stream makePlaceholder(const abi::ElementType& type, BRerror code, const error& failure);

/// Its members take a turn, since threads may share a stream.
class ErrorLog final : public ErrorSink {
public:
  /// A placeholder's log stands for a stream or a view that could not be made.
  explicit ErrorLog(bool isPlaceholder = false) : isPlaceholder_(isPlaceholder) {}

  bool isPlaceholder() const { return isPlaceholder_; }

  bool hasPendingError() const {
    const Turn turn = takeTurn();
    return pending_ != BR_NO_ERROR;
  }

  BRerror takePendingError() {
    const Turn turn = takeTurn();
    return std::exchange(pending_, BR_NO_ERROR);
  }

  const char* text() const {
    const Turn turn = takeTurn();
    return text_.c_str();
  }

  void add(BRerror code, const error& failure) {
    const Turn turn = takeTurn();
    if (pending_ == BR_NO_ERROR) pending_ = code;
    if (text_.size() < kLongestText) text_ += concat(failure.what(), "\n");
  }

  std::shared_ptr<ErrorLog> copy() const {
    const Turn turn = takeTurn();
    return std::make_shared<ErrorLog>(*this);
  }

  void requireMade(const char* operation) const override {
    if (isPlaceholder_) fail(operation, ": the stream could not be made");
  }

  void requireSound(const char* operation) const override {
    if (hasPendingError()) fail(operation, ": the source has an error; see its errorLog()");
  }

  void record(Operation operation, const error& failure) override {
    switch (operation) {
    case Operation::Read: return add(BR_ERROR_READ, failure);
    case Operation::Write: return add(BR_ERROR_WRITE, failure);
    case Operation::Assign: return add(BR_ERROR_ASSIGN, failure);
    case Operation::Domain: return add(BR_ERROR_DOMAIN, failure);
    case Operation::Wait: return add(BR_ERROR_KERNEL, failure);
    }
  }

  stream failedView(const abi::ElementType& type, const error& failure) const override {
    return makePlaceholder(type, BR_ERROR_DOMAIN, failure);
  }

private:
  /// A loop that fails on every turn, and never asks, must not exhaust memory.
  static constexpr size_t kLongestText = size_t{64} << 10;

  bool isPlaceholder_;
  /// The first error since the program last asked.
  BRerror pending_ = BR_NO_ERROR;
  std::string text_;
};

ErrorLog* logOf(const stream& subject) {
  const Handle* handle = HandleAccess::of(subject);
  return handle ? static_cast<ErrorLog*>(handle->errors.get()) : nullptr;
}

/// It needs no device, which may be the cause.
stream makePlaceholder(const abi::ElementType& type, BRerror code, const error& failure) {
  const auto log = std::make_shared<ErrorLog>(/*isPlaceholder=*/true);
  log->add(code, failure);
  stream placeholder = makeHandle({keepType(type), 1, Extents{0, 1, 1, 1}});
  HandleAccess::of(placeholder)->errors = log;
  return placeholder;
}

void requireSoundArguments(const CallRequest& request) {
  forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
    const ErrorLog* log = logOf(argument);
    const char* kernel = request.kernel.name;
    if (log && log->isPlaceholder())
      fail("kernel '", kernel, "': the stream for '", parameter.name, "' could not be made");
    if (log && isSource(parameter.role) && log->hasPendingError()) {
      fail("kernel '", kernel, "': the stream for '", parameter.name,
           "' has an error; see its errorLog()");
    }
  });
}

/// The error goes to the streams that the call writes, or if there are none, to those it reads.
/// Returns false unless all of the former record, so that no stale result goes unreported.
bool recordFailure(const CallRequest& request, const error& failure) {
  std::vector<ErrorLog*> sources;
  std::vector<ErrorLog*> targets;
  forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
    std::vector<ErrorLog*>& logs = isSource(parameter.role) ? sources : targets;
    if (std::ranges::count(logs, logOf(argument)) == 0) logs.push_back(logOf(argument));
  });
  std::vector<ErrorLog*>& logs = targets.empty() ? sources : targets;
  const bool doAllRecord = std::erase(logs, nullptr) == 0;
  for (ErrorLog* log : logs) log->add(BR_ERROR_KERNEL, failure);
  return !logs.empty() && (doAllRecord || targets.empty());
}

/// Lets the result of each vout record, if the stream that it replaces does.
class VoutLogs {
public:
  explicit VoutLogs(const CallRequest& request) {
    forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
      // A copy, since other handles may still refer to the old stream.
      if (parameter.role == abi::Role::Vout && logOf(argument))
        logs_.emplace_back(&argument, logOf(argument)->copy());
    });
  }
  VoutLogs(const VoutLogs&) = delete;
  VoutLogs& operator=(const VoutLogs&) = delete;
  ~VoutLogs() {
    for (auto& [variable, log] : logs_) {
      if (!logOf(*variable)) HandleAccess::of(*variable)->errors = std::move(log);
    }
  }

private:
  std::vector<std::pair<const stream*, std::shared_ptr<ErrorLog>>> logs_;
};

Shape shapeWithWidthFirst(unsigned rank, const unsigned* extents) {
  if (!extents) fail("a stream's extents are a null pointer");
  Shape shape;
  shape.rank = rank;
  // A rank that is too high is refused when the stream is made.
  if (rank <= kMaxRank) std::ranges::reverse_copy(std::span(extents, rank), shape.extents);
  return shape;
}

}  // namespace

void callRecordingErrors(const CallRequest& request, void (*proceed)(const CallRequest&)) {
  const ThreadSettings before = threadSettings;
  try {
    requireSoundArguments(request);
    const VoutLogs logs(request);
    proceed(request);
  } catch (const error& failure) {
    if (!recordFailure(request, failure)) throw;
    // An error that is not thrown skips no call, so it cancels no range.
    threadSettings = before;
  }
}

stream createRecording(const abi::ElementType* type, unsigned rank, const unsigned* extents) {
  const ThreadSettings before = threadSettings;
  try {
    stream made(type, shapeWithWidthFirst(rank, extents));
    HandleAccess::of(made)->errors = std::make_shared<ErrorLog>();
    return made;
  } catch (const error& failure) {
    threadSettings = before;
    return makePlaceholder(*type, BR_ERROR_DECLARATION, failure);
  }
}

}  // namespace detail

BRerror stream::error() const {
  detail::ErrorLog* log = detail::logOf(*this);
  return log ? log->takePendingError() : BR_NO_ERROR;
}

const char* stream::errorLog() const {
  const detail::ErrorLog* log = detail::logOf(*this);
  return log ? log->text() : "";
}

}  // namespace brook
