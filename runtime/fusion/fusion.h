// Defers calls, so that chains of them can run as one pass.
#ifndef BROOK_FUSION_FUSION_H
#define BROOK_FUSION_FUSION_H

#include <memory>
#include <string>
#include <vector>

#include "fusion/habits.h"
#include "fusion/recipe.h"

namespace brook::detail {

// Note [Fusion]
// A large, cheap map is not run. Its outputs get new Contents that hold a Recipe, and the recipe
// holds the Contents that it reads, so later calls cannot disturb it. Recipes form a graph, and die
// with the last stream or recipe that needs their results.
//
// When elements are needed, an Agenda divides the recipes behind them into passes, by the device's
// estimates. A FusedPass gives the device a Chain. What lies between its steps stays in cache, and
// so remains a recipe for anyone who asks later, unless it is cheaper to store. A recipe that has
// to run a second time stores whatever is still needed.
//
// A recipe keeps its call's whole record, and runs before its code is unloaded.

class Fusion final : public Backlog {
public:
  explicit Fusion(Monitor& monitor);

  /// Turns a checked call into a recipe, or returns false if it should run now.
  bool defer(Call& call) {
    return isEnabled_ && (!recipes_.empty() || volume(call.domain) >= kFewestFusedElements) &&
           tryToDefer(call);
  }

  void flush(std::string_view reason) override { storeAllBut({}, reason); }

  /// Runs the recipes whose code is about to be unloaded.
  void retire(const abi::Module& module) noexcept;

private:
  friend struct Recipe;

  bool tryToDefer(Call& call);
  void addInputs(Recipe& recipe, Call& call);
  /// Why no more should be deferred, or null.
  const char* excess(const Device& device);
  void store(const std::shared_ptr<Contents>& contents, std::string reason);
  void storeAllBut(std::span<const Contents* const> doomed, std::string_view reason);

  Monitor& monitor_;
  /// Held during a pass, since recipes are shared between streams. See Note [Turns].
  Claimable passes_;
  bool isEnabled_;
  uint64_t nextSequence_ = 0;
  std::vector<std::weak_ptr<Recipe>> recipes_;
  Habits habits_;
};

}  // namespace brook::detail

#endif
