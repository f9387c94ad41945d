// Turns a stub's request into the record of a call, and sends that down.
#include "api/submit.h"

#include <optional>

#include "api/context.h"
#include "api/devices.h"
#include "api/handle.h"
#include "api/own_memory.h"
#include "call/report.h"

namespace brook::detail {
namespace {

using abi::Role;

/// Lends out one of the context's records, and releases what the call took however it ends.
class CallScope {
public:
  explicit CallScope(std::vector<std::unique_ptr<Call>>& spares) : spares_(spares) {
    if (spares.empty()) {
      // So that there is room to give every record back.
      spares.reserve(spares.capacity() + 1);
      spares.push_back(std::make_unique<Call>());
    }
    call_ = std::move(spares.back());
    spares.pop_back();
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() {
    call_->clear();
    spares_.push_back(std::move(call_));
  }

  Call& call() const { return *call_; }

private:
  std::vector<std::unique_ptr<Call>>& spares_;
  std::unique_ptr<Call> call_;
};

/// The new streams of a call's vouts. Their variables get them only after the turn, since a
/// variable may hold the last handle to a stream, and do so even if checked mode then throws.
class VoutResults {
public:
  explicit VoutResults(const CallRequest& request) {
    if (request.kernel.kind != abi::KernelKind::Push) return;
    for (uint32_t index = 0; index < request.kernel.parameterCount; ++index) {
      const abi::Parameter& parameter = request.kernel.parameters[index];
      if (parameter.role != Role::Vout) continue;
      auto* variable = static_cast<stream*>(const_cast<void*>(request.arguments[index]));
      Result& result = results_.emplace_back(Result{variable, HandleAccess::unopened(), {}});
      result.window.type = &keepType(*parameter.type);
    }
  }
  VoutResults(const VoutResults&) = delete;
  VoutResults& operator=(const VoutResults&) = delete;
  ~VoutResults() {
    for (Result& result : results_) {
      if (!result.window.storage) continue;
      HandleAccess::of(result.handle)->open(std::move(result.window));
      result.variable->swap(result.handle);
    }
  }

  Window& next() { return results_[taken_++].window; }

private:
  struct Result {
    stream* variable;
    stream handle;
    Window window;
  };

  std::vector<Result> results_;
  size_t taken_ = 0;
};

const Window* windowOf(const void* argument) {
  return HandleAccess::of(*static_cast<const stream*>(argument));
}

void addArguments(Call& call, const CallRequest& request, VoutResults& vouts,
                  const Survey* survey) {
  const void* const* arguments = request.arguments;
  for (uint32_t index = 0; index < request.kernel.parameterCount; ++index) {
    const abi::Parameter& parameter = request.kernel.parameters[index];
    switch (parameter.role) {
    case Role::Constant: call.addConstant(parameter, arguments[index]); break;
    case Role::Iterator:
      call.addStream(parameter,
                     windowOf(&HandleAccess::values(*static_cast<const iter*>(arguments[index]))));
      break;
    case Role::Input:
    case Role::Output:
    case Role::Gather:
    case Role::Scatter: call.addStream(parameter, windowOf(arguments[index])); break;
    case Role::Accumulator:
      if (request.isVariable(index)) {
        call.addUnbound(parameter).variable = const_cast<void*>(arguments[index]);
      } else {
        call.addStream(parameter, windowOf(arguments[index]));
      }
      break;
    case Role::Vout: call.addUnbound(parameter).result = &vouts.next(); break;
    case Role::Survivors:
      if (survey) {
        call.addStream(parameter, windowOf(&survey->survivors));
        break;
      }
      [[fallthrough]];
    default: call.addUnbound(parameter); break;
    }
  }
}

void runMap(Call& call, Fusion& fusion, Survey* survey) {
  if (!chooseDomain(call)) return;
  if (survey) {
    survey->origin = std::to_array(call.dispatch.launch.origin);
    survey->size = std::to_array(call.dispatch.launch.size);
  }
  if (call.device->traits().isSpread || !fusion.defer(call)) launchMap(call);
}

void run(const CallRequest& request, Survey* survey) {
  requireSameVersion(request.kernel);
  VoutResults vouts(request);
  Context& shared = context();
  const Turn turn(shared.host.monitor);
  const CallScope scope(shared.spareCalls);
  Call& call = scope.call();
  call.reset(request.kernel, deviceFor(request.kernel), request.options, FloatMode::ofThisThread());
  addArguments(call, request, vouts, survey);

  const Claims claims = claimElements(call.storages);
  std::optional<Report> report;
  if (request.kernel.siteCount != 0) report.emplace(call);
  switch (request.kernel.kind) {
  case abi::KernelKind::Map: runMap(call, shared.fusion, survey); break;
  case abi::KernelKind::Push: runPush(call); break;
  case abi::KernelKind::Reduce:
  case abi::KernelKind::Fold: runReduction(call); break;
  }
  if (report) report->deliver();
}

}  // namespace

void submit(const CallRequest& request) {
  guarded([&] { run(request, nullptr); });
}

void submit(const CallRequest& request, Survey& survey) {
  guarded([&] { run(request, &survey); });
}

void refuseVersion(const abi::Module& module) {
  fail("this program was compiled for version ", module.version,
       " of the runtime's interface, but libbrook has version ", abi::kVersion,
       "; compile its kernels again with the brcc that belongs to this library");
}

void refuseAmbiguousName(const char* name) {
  noteFailure();
  fail("the program has different kernels named '", name, "' with the same parameters, and this ",
       "call could mean any of them; call it through its file's header, or make the others static");
}

}  // namespace brook::detail
