// Brook+'s error handling: a stream keeps its errors, and passes them on to what is made from it.
#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "api/error_recorder.h"
#include "api/runtime.h"
#include "base/fail.h"
#include "brook/typed_stream.h"
#include "stream/storage.h"

namespace brook {
namespace detail {

/// A stream and all its views share one.
struct ErrorLog {
  /// A loop that fails on every turn, and never asks, must not exhaust memory.
  static constexpr size_t kLongestText = size_t{64} << 10;

  void add(BRerror code, const char* message) {
    if (pending == BR_NO_ERROR) pending = code;
    if (text.size() < kLongestText) text += concat(message, "\n");
  }

  /// The first error since the program last asked.
  BRerror pending = BR_NO_ERROR;
  std::string text;
};

namespace {

using abi::Role;

ErrorLog* logOf(const stream& handle) {
  const Window* window = HandleAccess::window(handle);
  return window ? window->storage->errorLog.get() : nullptr;
}

bool isPlaceholder(const stream& handle) {
  const Window* window = HandleAccess::window(handle);
  return window && window->storage->isPlaceholder;
}

bool hasPendingError(const stream& handle) {
  const ErrorLog* log = logOf(handle);
  return log && log->pending != BR_NO_ERROR;
}

/// Stands for a stream or a view that could not be made. It needs no device, which may be the
/// cause.
stream makePlaceholder(const abi::ElementType& type, BRerror code, const error& failure) {
  const auto storage = std::make_shared<Storage>(type, 1, Extents{0, 1, 1, 1});
  storage->isPlaceholder = true;
  storage->errorLog = std::make_shared<ErrorLog>();
  storage->errorLog->add(code, failure.what());
  return HandleAccess::adopt(std::make_unique<Window>(storage));
}

bool isSource(Role role) { return role == Role::Input || role == Role::Gather; }

bool isTarget(Role role, const CallRequest& request) {
  return role == Role::Output || role == Role::Scatter || role == Role::Vout ||
         (role == Role::Accumulator && !request.reducesToVariable);
}

void forEachStream(const CallRequest& request, auto visit) {
  for (uint32_t index = 0; index < request.kernel.parameterCount; ++index) {
    const abi::Parameter& parameter = request.kernel.parameters[index];
    if (isSource(parameter.role) || isTarget(parameter.role, request))
      visit(parameter, *static_cast<const stream*>(request.arguments[index]));
  }
}

class Recorder final : public ErrorRecorder {
public:
  void requireSound(const stream& source, const char* operation) override {
    if (hasPendingError(source)) fail(operation, ": the source has an error; see its errorLog()");
  }

  void requireSound(const CallRequest& request) override {
    forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
      const char* kernel = request.kernel.name;
      if (isPlaceholder(argument))
        fail("kernel '", kernel, "': the stream for '", parameter.name, "' could not be made");
      if (isSource(parameter.role) && hasPendingError(argument)) {
        fail("kernel '", kernel, "': the stream for '", parameter.name,
             "' has an error; see its errorLog()");
      }
    });
  }

  bool record(const stream& subject, BRerror code, const error& failure) override {
    ErrorLog* log = logOf(subject);
    if (log) log->add(code, failure.what());
    return log != nullptr;
  }

  /// The error goes to the streams that the call writes, or if there are none, to those it reads.
  /// It is also thrown unless all of them record, so that no stale result goes unreported.
  bool record(const CallRequest& request, const error& failure) override {
    std::vector<ErrorLog*> sources;
    std::vector<ErrorLog*> targets;
    forEachStream(request, [&](const abi::Parameter& parameter, const stream& argument) {
      std::vector<ErrorLog*>& logs = isSource(parameter.role) ? sources : targets;
      if (std::ranges::count(logs, logOf(argument)) == 0) logs.push_back(logOf(argument));
    });
    std::vector<ErrorLog*>& logs = targets.empty() ? sources : targets;
    const bool doAllRecord = std::erase(logs, nullptr) == 0;
    for (ErrorLog* log : logs) log->add(BR_ERROR_KERNEL, failure.what());
    return !logs.empty() && (doAllRecord || targets.empty());
  }

  void handOver(const stream& replaced, const stream& result) override {
    // A copy, since other handles may still refer to the old stream.
    if (const ErrorLog* log = logOf(replaced))
      HandleAccess::window(result)->storage->errorLog = std::make_shared<ErrorLog>(*log);
  }

  stream failedView(const stream& parent, const error& failure) override {
    return makePlaceholder(*parent.elementType(), BR_ERROR_DOMAIN, failure);
  }
};

constinit Recorder recorder;

Shape shapeWithWidthFirst(unsigned rank, const unsigned* extents) {
  if (!extents) fail("a stream's extents are a null pointer");
  Shape shape;
  shape.rank = rank;
  // A rank that is too high is refused when the stream is made.
  if (rank <= kMaxRank) std::ranges::reverse_copy(std::span(extents, rank), shape.extents);
  return shape;
}

}  // namespace

stream createRecording(const abi::ElementType* type, unsigned rank, const unsigned* extents) {
  const auto lock = lockRuntime();
  runtime().errorRecorder = &recorder;
  try {
    stream made(type, shapeWithWidthFirst(rank, extents));
    HandleAccess::window(made)->storage->errorLog = std::make_shared<ErrorLog>();
    return made;
  } catch (const error& failure) {
    return makePlaceholder(*type, BR_ERROR_DECLARATION, failure);
  }
}

}  // namespace detail

BRerror stream::error() const {
  const auto lock = detail::lockRuntime();
  detail::ErrorLog* log = detail::logOf(*this);
  return log ? std::exchange(log->pending, BR_NO_ERROR) : BR_NO_ERROR;
}

const char* stream::errorLog() const {
  const auto lock = detail::lockRuntime();
  const detail::ErrorLog* log = detail::logOf(*this);
  return log ? log->text.c_str() : "";
}

}  // namespace brook
