#include "fusion/agenda.h"

#include <algorithm>
#include <cmath>

namespace brook::detail {
namespace {

using RecipeSpan = std::span<const std::shared_ptr<Recipe>>;

bool holds(RecipeSpan recipes, const Producer* recipe) {
  return std::ranges::any_of(recipes, [&](const auto& each) { return each.get() == recipe; });
}

/// Whether its inputs are in memory, or come from `earlier`.
bool isReadyAfter(const Recipe& recipe, RecipeSpan earlier) {
  return std::ranges::all_of(recipe.inputs, [&](const Recipe::Input& input) {
    return !input.contents->producer || holds(earlier, input.contents->producer.get());
  });
}

bool reads(const Recipe& recipe, const std::shared_ptr<Contents>& contents) {
  return std::ranges::count(recipe.inputs, contents, &Recipe::Input::contents) != 0;
}

}  // namespace

void Agenda::collect(const Contents& contents) {
  if (!contents.producer || holds(pending_, contents.producer.get())) return;
  const auto recipe = std::static_pointer_cast<Recipe>(contents.producer);
  if (recipe->isLost) {
    fail(
        "out of memory: a deferred call had no room to run when a library of kernels was "
        "unloaded, so a stream has no contents");
  }
  pending_.push_back(recipe);
  for (const Recipe::Input& input : recipe->inputs) collect(*input.contents);
}

// A call that reads what no stream holds any more had best do so now, while that is in cache.
void Agenda::addCompanions() {
  for (const std::weak_ptr<Recipe>& entry : all_) {
    const std::shared_ptr<Recipe> recipe = entry.lock();
    if (!recipe || recipe->hasRun || recipe->isLost || holds(pending_, recipe.get())) continue;
    const auto isShared = [&](const Recipe::Input& input) {
      return !input.contents->isCurrent && std::ranges::any_of(pending_, [&](const auto& other) {
        return other->device == recipe->device && other->count() == recipe->count() &&
               reads(*other, input.contents);
      });
    };
    if (!isReadyAfter(*recipe, pending_) || std::ranges::none_of(recipe->inputs, isShared))
      continue;
    pending_.push_back(recipe);
    companions_.push_back(recipe);
  }
}

/// The first recipe, and all that could share a pass with it.
Recipes Agenda::related() const {
  Recipes found;
  for (const auto& recipe : pending_) {
    const bool follows = std::ranges::any_of(recipe->inputs, [](const Recipe::Input& input) {
      return input.contents->producer != nullptr;
    });
    const Recipe& first = *pending_[0];
    const bool isAlike = recipe->device == first.device && recipe->count() == first.count();
    if ((follows || isAlike) && isReadyAfter(*recipe, found)) found.push_back(recipe);
    if (found.size() == first.device->chainRunner().limits().mostSteps) break;
  }
  return found;
}

std::unique_ptr<FusedPass> Agenda::passOf(RecipeSpan recipes, std::span<const Feed::Input> folded,
                                          const abi::Kernel* fold) const {
  Demand demand{{}, folded, fold};
  for (const auto& root : roots_)
    if (!fold) demand.stored.push_back(root.get());
  for (const auto& recipe : pending_) {
    for (const Recipe::Input& input : recipe->inputs) {
      if (recipe->sequence > recipes[0]->sequence && !holds(recipes, recipe.get()))
        demand.stored.push_back(input.contents.get());
    }
  }
  for (const auto& companion : companions_) {
    for (const Recipe::Output& output : companion->outputs) {
      const std::shared_ptr<Contents> contents = output.owed();
      const auto readsIt = [&](const auto& recipe) { return reads(*recipe, contents); };
      if (contents && std::ranges::none_of(pending_, readsIt))
        demand.stored.push_back(contents.get());
    }
  }
  return std::make_unique<FusedPass>(recipes, demand, habits_);
}

/// Halves a chain for as long as its halos and its crowding of the cache cost more than a trip to
/// memory.
size_t Agenda::bestLength(RecipeSpan recipes) const {
  const auto timeOf = [&](RecipeSpan part) { return passOf(part)->estimate(); };
  const bool ignoresCost = recipes[0]->device->chainRunner().ignoresCost();
  double time = timeOf(recipes);
  while (recipes.size() > 1 && !(ignoresCost && std::isfinite(time))) {
    const size_t half = (recipes.size() + 1) / 2;
    const double first = timeOf(recipes.first(half));
    if (time < first + timeOf(recipes.subspan(half))) break;
    recipes = recipes.first(half);
    time = first;
  }
  return recipes.size();
}

void Agenda::noteEnd(const FusedPass& pass, std::string_view reason) const {
  Profiler& profiler = pending_[0]->device->host().profiler;
  if (profiler.isEnabled()) profiler.noteChainEnd(pass.name(), reason);
}

bool Agenda::findPending(bool withCompanions) {
  pending_.clear();
  companions_.clear();
  for (const auto& root : roots_) collect(*root);
  if (withCompanions) addCompanions();
  std::ranges::sort(pending_, {}, &Recipe::sequence);
  return !pending_.empty();
}

void Agenda::run(FusedPass& pass, std::string_view reason) const {
  noteEnd(pass, reason);
  pass.allocate();
  pass.run();
  pass.commit();
}

void Agenda::runOneByOne() {
  while (findPending(false)) {
    run(*passOf(std::span(pending_).first(1)),
        "one program for the chain would not yet repay its building");
  }
}

std::unique_ptr<FusedPass> Agenda::runUpTo(std::span<const Feed::Input> folded,
                                           const abi::Kernel* fold) {
  // A reduction allows fewer ways to cut a chain, which may cost more than its own pass would.
  constexpr double kShareOfAReduction = 1.15;
  while (findPending(true)) {
    const Recipes recipes = related();
    std::unique_ptr<FusedPass> pass = passOf(recipes);
    const bool hasStencils = recipes.size() > 1 && pass->hasStencils();
    const size_t length = hasStencils ? bestLength(recipes) : recipes.size();
    if (fold && length == pending_.size()) {
      std::unique_ptr<FusedPass> last = passOf(recipes, folded, fold);
      if ((!hasStencils || last->estimate() <= kShareOfAReduction * pass->estimate()) &&
          last->admit()) {
        noteEnd(*last, "a reduction ends a chain");
        last->allocate();
        return last;
      }
    }
    if (length < recipes.size()) {
      run(*passOf(std::span(recipes).first(length)),
          "a longer chain would cost more than it saves");
    } else if (pass->admit()) {
      run(*pass, reason_);
    } else {
      pass.reset();
      runOneByOne();
    }
  }
  return nullptr;
}

}  // namespace brook::detail
