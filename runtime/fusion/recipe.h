// A call that has been deferred, and which calls can be. See Note [Fusion].
#ifndef BROOK_FUSION_RECIPE_H
#define BROOK_FUSION_RECIPE_H

#include <memory>
#include <vector>

#include "call/call.h"
#include "device/chain.h"
#include "stream/producer.h"
#include "stream/storage.h"

namespace brook::detail {

class Fusion;

/// The streams that a call, and the deferred calls behind it, would go through without fusion.
class WorkingSet {
public:
  WorkingSet() = default;
  explicit WorkingSet(const Call& call);

  uint64_t bytes() const;

private:
  /// The address only tells buffers apart, and may outlive its own.
  using Entry = std::pair<const void*, uint64_t>;
  static constexpr size_t kMostEntries = 32;

  void add(const Entry& entry);

  std::vector<Entry> entries_;
};

struct Recipe final : Producer {
  struct Input {
    Access access;
    std::shared_ptr<Contents> contents;
  };
  struct Output {
    const abi::Parameter* parameter;
    unsigned slot;
    std::weak_ptr<Contents> contents;
    /// What Habits knows it by, once a pass has left it out.
    uint64_t habit = 0;

    /// Null if it has been dropped, or was stored by an earlier pass.
    std::shared_ptr<Contents> owed() const {
      std::shared_ptr<Contents> alive = contents.lock();
      return alive && alive->producer ? alive : nullptr;
    }
  };

  explicit Recipe(Fusion& owner) : fusion(owner) {}
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;
  ~Recipe() {
    for (const Input& input : inputs) --input.contents->readers;
  }

  void produce(const std::shared_ptr<Contents>& contents) override;
  std::unique_ptr<Feed> feed(std::vector<Feed::Input> owed, const abi::Kernel& fold, Device& reader,
                             uint64_t length) override;

  const abi::Kernel& kernel() const { return *sweep.shaped.kernel; }
  uint64_t count() const { return volume(sweep.grid); }

  Fusion& fusion;
  Device* device = nullptr;
  Sweep sweep;
  WorkingSet streams;
  /// Rises from call to call, so producers come before consumers.
  uint64_t sequence = 0;
  bool hasRun = false;
  /// Set if its code was unloaded when it could not be run.
  bool isLost = false;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

using Recipes = std::vector<std::shared_ptr<Recipe>>;

/// The recipe that owes `contents`, or null.
inline Recipe* recipeOf(const Contents& contents) {
  return static_cast<Recipe*>(contents.producer.get());
}

/// Whether only deferred calls keep a buffer alive.
inline bool isOrphan(const Contents& contents) { return contents.buffer && !contents.isCurrent; }

/// Why a call whose domain is chosen must run at once, as a predicate of its kernel. Null if it
/// need not.
const char* obstacleToDeferring(Call& call);

/// All of a sweep but its launches, for a call that can be deferred.
void placeSweep(Sweep& sweep, Call& call);

/// Whether a call needs what the operand's stream holds.
bool isRead(const Operand& operand, bool isPartial);
/// Whether a call that has an output reads what a recipe owes.
bool followsRecipe(Call& call);
Access accessOf(Call& call, const Sweep& sweep, const Operand& operand);

/// Why `reader` cannot take a result of `producer` within one pass, as a predicate. Null if it can.
const char* obstacleToFollowing(const Recipe& producer, const Recipe& reader, const Access& access);

}  // namespace brook::detail

#endif
