// Defers element-wise calls, so that chains of them can run as one pass.
#ifndef BROOK_FUSION_FUSION_H
#define BROOK_FUSION_FUSION_H

#include <memory>
#include <vector>

#include "call/call.h"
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

struct Recipe {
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

  Recipe() = default;
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;
  ~Recipe() {
    for (const Input& input : inputs) --input.contents->readers;
  }

  Device* device = nullptr;
  /// Complete but for the buffers.
  Dispatch dispatch;
  uint64_t count = 0;
  /// Rises from call to call, so producers come before consumers.
  uint64_t sequence = 0;
  bool hasRun = false;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

class Fusion {
public:
  Fusion();

  /// Turns a checked call into a recipe, or returns false if it should run now.
  bool defer(Call& call);

  /// Stores contents that are a recipe.
  void compute(const std::shared_ptr<Contents>& contents);

  /// Stores the contents of every stream. No recipe is left.
  void flush();

private:
  bool holdsTooMuch(const Device& device);

  bool isEnabled_;
  uint64_t nextSequence_ = 0;
  std::vector<std::weak_ptr<Recipe>> recipes_;
};

}  // namespace brook::detail

#endif
