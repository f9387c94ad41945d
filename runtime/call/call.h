// A call as a record. It is checked, bound to memory, and then run by the function for its kind.
#ifndef BROOK_CALL_CALL_H
#define BROOK_CALL_CALL_H

#include <optional>
#include <vector>

#include "base/fail.h"
#include "brook/abi.h"
#include "device/device.h"
#include "stream/storage.h"

namespace brook::detail {

/// An argument that is not a constant.
struct Operand {
  Operand(const abi::Parameter& declared, const void* passed)
      : parameter(&declared), argument(passed), role(declared.role) {}

  Storage& storage() const { return *window->storage; }
  bool isWritten() const {
    return window && (role == abi::Role::Output || role == abi::Role::Scatter ||
                      role == abi::Role::Accumulator);
  }

  const abi::Parameter* parameter;
  /// As the stub passed it. Null for a hidden parameter.
  const void* argument;
  abi::Role role;
  /// Null for a vout, a hidden parameter, and an accumulator that is a variable.
  const Window* window = nullptr;
  /// Its place in Dispatch::buffers, unless it is an iterator.
  unsigned slot = 0;
  /// What the kernel will see.
  abi::View view = {};
  /// Memory that the call took for it: a snapshot, or the new contents of a written stream.
  Buffer buffer;
};

/// What brook::launchDomain asked for.
struct LaunchRange {
  std::optional<Extents> offset;
  std::optional<Extents> size;
  /// See Dispatch::instanceCost.
  uint64_t instanceCost = 0;
};

struct Call {
  /// The first operand with this role, or null.
  Operand* find(abi::Role role) {
    for (Operand& operand : operands)
      if (operand.role == role) return &operand;
    return nullptr;
  }

  /// Throws an error that names the kernel.
  [[noreturn]] void refuse(const auto&... parts) const {
    fail("kernel '", kernel->name, "': ", parts...);
  }

  const abi::Kernel* kernel = nullptr;
  Device* device = nullptr;
  std::vector<Operand> operands;
  /// Its block holds the constants and iterators from the start.
  Dispatch dispatch;
  /// The shape that the kernel runs over.
  Extents domain = {};
  unsigned rank = 0;
  /// Whether brook::launchDomain leaves out some of the domain.
  bool isPartial = false;
};

/// Forgets this thread's pending brook::launchDomain, and says whether there was one.
bool cancelLaunchDomain();

/// How messages name an operand, such as "output 'r'".
std::string describe(const Operand& operand);

/// Fills in the operands and the constants, and checks handles and element types.
void collectArguments(Call& call, const void* const* arguments, bool reducesToVariable);

/// Refuses an empty stream that is read. Only a call that runs some instance needs its elements.
void requireElementsToRead(const Call& call);

/// Finds and checks the domain and range of a kernel. Returns false if no instance will run.
bool chooseDomain(Call& call, const LaunchRange& range);

/// Runs the domain as one row if no result can tell.
void flattenIfPossible(Call& call);

/// Gives every operand that has a window its memory, and resolves aliasing. `unread` is an input
/// to leave as it is, because a fused chain will supply it.
void bindStreams(Call& call, const Operand* unread = nullptr);

/// Copies the operands' views into the block.
void storeViews(Call& call);

/// After the last launch, hands the streams any new memory that was written for them.
void commitStreams(Call& call);

/// The bytes of the call's streams, for the profile.
uint64_t streamBytes(const Call& call);

/// Starts the call's dispatch, which has been planned.
void launch(Call& call, uint64_t bytes);

/// Binds and starts a call of an ordinary kernel, whose domain is chosen and not empty.
void launchMap(Call& call);

void runMap(Call& call, const LaunchRange& range);
void runPush(Call& call, const LaunchRange& range);
void runReduction(Call& call);

}  // namespace brook::detail

#endif
