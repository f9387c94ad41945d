// Defers element-wise calls, so that chains of them can run as one pass.
#ifndef BROOK_FUSION_FUSION_H
#define BROOK_FUSION_FUSION_H

#include <memory>
#include <vector>

#include "call/call.h"
#include "stream/producer.h"
#include "stream/storage.h"

namespace brook::detail {

// Note [Fusion]
// A large, cheap call that overwrites whole streams is not run. Its outputs get new Contents that
// hold a Recipe, and the recipe holds the Contents that it reads, so later calls cannot disturb it.
// Recipes form a graph, and die with the last stream or recipe that needs their results.
//
// When elements are needed, a FusedPass runs the recipes behind them tile by tile. What lies
// between them stays in cache, and so remains a recipe for anyone who asks later. A recipe that has
// to run a second time stores whatever is still needed, so none runs more than twice.
//
// A recipe keeps its call's whole record, and runs before its code is unloaded.

class Fusion;

struct Recipe final : Producer {
  struct Input {
    unsigned slot;
    std::shared_ptr<Contents> contents;
    /// Whether instance i reads element i and no other. Only such inputs may be recipes.
    bool isElementwise;
  };
  struct Output {
    unsigned slot;
    std::weak_ptr<Contents> contents;
    uint32_t elementSize;
  };

  explicit Recipe(Fusion& owner) : fusion(owner) {}
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;
  ~Recipe() {
    for (const Input& input : inputs) --input.contents->readers;
  }

  void produce(const std::shared_ptr<Contents>& contents) override;
  std::unique_ptr<Feed> feed(std::vector<Feed::Input> owed, Device& reader,
                             uint64_t length) override;

  Fusion& fusion;
  Device* device = nullptr;
  /// Complete but for the buffers.
  Dispatch dispatch;
  uint64_t count = 0;
  /// Rises from call to call, so producers come before consumers.
  uint64_t sequence = 0;
  bool hasRun = false;
  /// Set if its code was unloaded when it could not be run.
  bool isLost = false;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

/// The recipe that owes `contents`, or null.
inline Recipe* recipeOf(const Contents& contents) {
  return static_cast<Recipe*>(contents.producer.get());
}

class Fusion final : public Backlog {
public:
  explicit Fusion(Monitor& monitor);

  /// Turns a checked call into a recipe, or returns false if it should run now.
  bool defer(Call& call);

  void flush() override;

  /// Runs the recipes whose code is about to be unloaded.
  void retire(const abi::Module& module) noexcept;

private:
  friend struct Recipe;

  bool holdsTooMuch(const Device& device);

  Monitor& monitor_;
  /// Held during a pass, since recipes are shared between streams. See Note [Turns].
  Claimable passes_;
  bool isEnabled_;
  uint64_t nextSequence_ = 0;
  std::vector<std::weak_ptr<Recipe>> recipes_;
};

}  // namespace brook::detail

#endif
