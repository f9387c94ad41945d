// A call as a record. It is checked, bound to memory, and then run by the function for its kind.
#ifndef BROOK_CALL_CALL_H
#define BROOK_CALL_CALL_H

#include <memory>
#include <vector>

#include "base/fail.h"
#include "brook/abi.h"
#include "brook/call_options.h"
#include "device/device.h"
#include "stream/window.h"

namespace brook::detail {

/// An argument that is not a constant.
struct Operand {
  explicit Operand(const abi::Parameter& declared) : parameter(&declared), role(declared.role) {}

  Storage& storage() const { return *window->storage; }
  bool isWritten() const {
    return window && role != abi::Role::Input && role != abi::Role::Gather &&
           role != abi::Role::Iterator;
  }

  const abi::Parameter* parameter;
  abi::Role role;
  /// Its place in Dispatch::buffers, unless it is an iterator.
  unsigned slot = 0;
  /// Null for a vout, most hidden parameters, and an accumulator that is a variable.
  const Window* window = nullptr;
  /// Such an accumulator.
  void* variable = nullptr;
  /// Where a vout's new stream goes. It has only its type until the call has run.
  Window* result = nullptr;
  /// Whether it is an input that a Feed will supply, and so needs no memory.
  bool isFed = false;
  /// What the kernel will see.
  abi::View view = {};
  /// Memory that only the call needs, such as a snapshot.
  Buffer buffer;
  /// The contents that a written stream will get, unless it is written in place.
  std::shared_ptr<Contents> replacement;
};

/// It holds all that decides the call's result, so deferring the call cannot change that.
struct Call {
  /// Starts on another call. The vectors keep their capacity, so a steady loop allocates nothing.
  void reset(const abi::Kernel& next, Device& target, const CallOptions& options, FloatMode mode);
  /// Lets go of what the call took.
  void clear() noexcept;

  // One of these is called for each of the kernel's parameters, in order.
  void addConstant(const abi::Parameter& parameter, const void* value) {
    dispatch.store(parameter, value, parameter.type->size);
  }
  /// Refuses another element type, and null, which stands for an empty handle.
  void addStream(const abi::Parameter& parameter, const Window* window);
  /// For a parameter that gets its memory later, or never.
  Operand& addUnbound(const abi::Parameter& parameter);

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
  LaunchRange range;
  std::vector<Operand> operands;
  /// The storages of the operands, which are claimed while the call runs.
  std::vector<Claimable*> storages;
  /// Its block holds the constants and iterators from the start.
  Dispatch dispatch;
  /// The shape that the kernel runs over.
  Extents domain = {};
  unsigned rank = 0;
  /// Whether the range leaves out some of the domain.
  bool isPartial = false;
};

/// How messages name an operand, such as "output 'r'".
std::string describe(const Operand& operand);

/// Refuses an empty stream that is read. Only a call that runs some instance needs its elements.
void requireElementsToRead(const Call& call);

/// Finds and checks the domain and range of a kernel. Returns false if no instance will run.
bool chooseDomain(Call& call);

/// Whether no result can tell the shape of the domain, so long as its elements keep their order.
bool mayReshape(const Call& call);
/// Gives the launch, and the streams that follow the domain, another shape of the same volume.
void reshape(Call& call, const Extents& extents);
/// The operand is dense.
void reshape(Operand& operand, const Extents& extents);
/// Whether rows are short, and no result could tell if each plane ran as one row.
bool shouldJoinRows(const Call& call);
/// Runs the domain as one row, or else as longer rows, if no result can tell.
void flattenIfPossible(Call& call);

/// Gives every operand that has a window its memory, unless it is fed, and resolves aliasing.
void bindStreams(Call& call);

/// Whether the outputs of a call that is bound should bypass the cache.
bool shouldBypassCache(const Call& call);

/// Copies the operands' views into the block.
void storeViews(Call& call);

/// After the last launch, hands the streams any new contents that were written for them.
void commitStreams(Call& call) noexcept;

/// The bytes of the call's streams, for the profile.
uint64_t streamBytes(const Call& call);

/// Starts the call's dispatch, which has been planned.
void launch(Call& call, uint64_t bytes);

/// Binds and starts a call of an ordinary kernel, whose domain is chosen and not empty.
void launchMap(Call& call);

void runPush(Call& call);
void runReduction(Call& call);

}  // namespace brook::detail

#endif
