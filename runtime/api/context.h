// The state that all threads share.
#ifndef BROOK_API_CONTEXT_H
#define BROOK_API_CONTEXT_H

#include <map>
#include <memory>
#include <vector>

#include "base/element_type.h"
#include "call/call.h"
#include "device/host.h"
#include "fusion/fusion.h"
#include "ranks/job.h"
#include "stream/loan.h"

namespace brook::detail {

/// Its members are used only within a turn. See Note [Turns].
struct Context {
  Context();

  Host host;
  Job job{host};
  Fusion fusion{host.monitor};
  Loans loans{host.monitor};
  TypeTable types;
  Device* defaultDevice = nullptr;
  /// Whether the program or its environment asked for that one.
  bool isDefaultNamed = false;
  /// Set as the program exits. Every thread then uses it. See Note [Leaving the drivers].
  Device* lastDevice = nullptr;
  std::vector<Device*> openDevices;
  /// Under BRT_MPI, what stands for each device that a back end has opened.
  std::map<Device*, Device*> spreadDevices;
  /// Records that no call is using, kept for the capacity of their vectors.
  std::vector<std::unique_ptr<Call>> spareCalls;
};

/// Made on first use and never destroyed, since streams may be made before main and outlive it.
inline Context& context() {
  static Context& instance = *new Context;
  return instance;
}

[[nodiscard]] inline Turn takeTurn() { return Turn(context().host.monitor); }

}  // namespace brook::detail

#endif
