#include "fusion/fusion.h"

#include <algorithm>

#include "base/environment.h"
#include "fusion/agenda.h"

namespace brook::detail {
namespace {

using abi::Role;

constexpr size_t kMostRecipes = 64;
/// There may be this many buffers that only recipes keep alive, or one for each stream that waits.
constexpr size_t kMostOrphans = 4;
/// They may have this share of memory.
constexpr uint64_t kOrphanShare = 8;

class FusedFeed final : public Feed {
public:
  FusedFeed(Monitor& monitor, Claimable& passes) : claim_(monitor, passes) {}

  /// Returns false for null.
  bool start(std::unique_ptr<FusedPass> pass) { return (pass_ = std::move(pass)) != nullptr; }

  void runInto(Dispatch& fold, uint64_t unitLength, uint64_t begin, uint64_t end) override {
    pass_->run({&fold, unitLength, begin, end});
  }
  void commit() override { pass_->commit(); }

private:
  Claims claim_;
  std::unique_ptr<FusedPass> pass_;
};

/// A thread's thread_local objects are destroyed before any statics, while every device still
/// works.
class ThreadEnd {
public:
  ThreadEnd(Backlog& backlog, Monitor& monitor) : backlog_(backlog), monitor_(monitor) {}
  ThreadEnd(const ThreadEnd&) = delete;
  ThreadEnd& operator=(const ThreadEnd&) = delete;
  ~ThreadEnd() {
    hasCome = true;
    try {
      const Turn turn(monitor_);
      backlog_.flush("its thread is ending");
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever reads one is told.
    }
  }

  static inline constinit thread_local bool hasCome = false;

private:
  Backlog& backlog_;
  Monitor& monitor_;
};

/// Only a profile needs the text.
std::string blame(const Call& call, const char* obstacle) {
  return call.device->host().profiler.isEnabled() ? concat("'", call.kernel->name, "' ", obstacle)
                                                  : "";
}

}  // namespace

// While either of these waits for its claim, another thread may run the recipe and destroy it.

void Recipe::produce(const std::shared_ptr<Contents>& contents) {
  fusion.store(contents, "a transfer, or a call that is no map, needs its result");
}

std::unique_ptr<Feed> Recipe::feed(std::vector<Feed::Input> owed, const abi::Kernel& fold,
                                   Device& reader, uint64_t length) {
  Fusion& owner = fusion;
  auto feed = std::make_unique<FusedFeed>(owner.monitor_, owner.passes_);
  std::vector<std::shared_ptr<Contents>> roots;
  for (const Feed::Input& input : owed) {
    const Recipe* recipe = recipeOf(*input.contents);
    if (!recipe || recipe->device != &reader || recipe->count() != length) return nullptr;
    roots.push_back(input.contents);
  }
  Agenda agenda(std::move(roots), "a reduction needs its result", owner.recipes_, owner.habits_);
  return feed->start(agenda.runUpTo(owed, &fold)) ? std::move(feed) : nullptr;
}

Fusion::Fusion(Monitor& monitor)
    : monitor_(monitor), isEnabled_(environment("BRT_FUSION") != "0") {}

void Fusion::store(const std::shared_ptr<Contents>& contents, std::string reason) {
  const Claims claim(monitor_, passes_);
  Agenda({contents}, std::move(reason), recipes_, habits_).store();
}

bool Fusion::tryToDefer(Call& call) {
  std::erase_if(recipes_, [](const std::weak_ptr<Recipe>& recipe) { return recipe.expired(); });
  if (const char* obstacle = obstacleToDeferring(call)) {
    for (const Operand& operand : call.operands) {
      if (isRead(operand, false) && operand.storage().contents()->producer)
        store(operand.storage().contents(), blame(call, obstacle));
    }
    return false;
  }
  const ChainRunner::Limits& limits = call.device->chainRunner().limits();
  if (streamBytes(call) < limits.cachedBytes && !followsRecipe(call) &&
      habits_.isLoner(*call.kernel))
    return false;
  if (limits.endsEarly) {
    if (ThreadEnd::hasCome) return false;
    thread_local const ThreadEnd end(*this, monitor_);
  }
  const auto recipe = std::make_shared<Recipe>(*this);
  recipe->device = call.device;
  recipe->streams = WorkingSet(call);
  Sweep& sweep = recipe->sweep;
  placeSweep(sweep, call);
  if (const char* reason = excess(*call.device)) {
    std::vector<const Contents*> doomed;
    for (const Operand& operand : call.operands)
      if (operand.role == Role::Output) doomed.push_back(operand.storage().contents().get());
    for (const Operand& operand : call.operands)
      if (isRead(operand, sweep.isPartial)) std::erase(doomed, operand.storage().contents().get());
    storeAllBut(doomed, reason);
  }
  addInputs(*recipe, call);

  const auto record = [&] {
    storeViews(call);
    call.device->plan(call.dispatch);
    return call.dispatch;
  };
  sweep.shaped = record();
  if (volume(call.domain) != call.domain[0] && !sweep.isPartial && mayReshape(call)) {
    flattenIfPossible(call);
    sweep.flat = record();
  }
  recipe->sequence = nextSequence_++;
  recipes_.push_back(recipe);
  for (Operand& operand : call.operands) {
    if (operand.role != Role::Output) continue;
    operand.replacement = std::make_shared<Contents>(operand.storage().bytes());
    operand.replacement->producer = recipe;
    recipe->outputs.push_back({operand.parameter, operand.slot, operand.replacement});
  }
  commitStreams(call);
  return true;
}

void Fusion::addInputs(Recipe& recipe, Call& call) {
  for (const Operand& operand : call.operands) {
    if (!isRead(operand, recipe.sweep.isPartial)) continue;
    Storage& storage = operand.storage();
    const Access access = accessOf(call, recipe.sweep, operand);
    if (Recipe* producer = recipeOf(*storage.contents())) {
      for (const Recipe::Output& output : producer->outputs)
        if (output.habit != 0 && output.owed() == storage.contents())
          habits_.noteWanted(output.habit);
      if (const char* obstacle = obstacleToFollowing(*producer, recipe, access))
        store(storage.contents(), blame(call, obstacle));
    }
    if (!storage.contents()->producer) storage.forReading(*call.device);
    recipe.inputs.push_back({access, storage.contents()});
    ++storage.contents()->readers;
    storage.contents()->backlog = this;
  }
}

const char* Fusion::excess(const Device& device) {
  if (recipes_.size() >= kMostRecipes) return "it has as many calls as may wait";
  std::vector<const Contents*> orphans;
  uint64_t bytes = 0;
  size_t waiting = 0;
  for (const std::weak_ptr<Recipe>& entry : recipes_) {
    const std::shared_ptr<Recipe> recipe = entry.lock();
    for (const Recipe::Output& output : recipe->outputs)
      waiting += output.owed() && output.owed()->isCurrent;
    for (const Recipe::Input& input : recipe->inputs) {
      const Contents* contents = input.contents.get();
      if (!isOrphan(*contents) || std::ranges::count(orphans, contents)) continue;
      orphans.push_back(contents);
      bytes += contents->bytes;
    }
  }
  const bool isTooMuch = orphans.size() > std::max(kMostOrphans, waiting) ||
                         bytes > device.traits().largestBuffer / kOrphanShare;
  return isTooMuch ? "it keeps too many old contents of streams alive" : nullptr;
}

void Fusion::storeAllBut(std::span<const Contents* const> doomed, std::string_view reason) {
  if (recipes_.empty()) return;
  const Claims claim(monitor_, passes_);
  std::vector<std::shared_ptr<Contents>> roots;
  for (const std::weak_ptr<Recipe>& entry : recipes_) {
    const std::shared_ptr<Recipe> recipe = entry.lock();
    if (!recipe) continue;
    for (const Recipe::Output& output : recipe->outputs) {
      std::shared_ptr<Contents> contents = output.owed();
      if (contents && contents->isCurrent && !std::ranges::count(doomed, contents.get()))
        roots.push_back(std::move(contents));
    }
  }
  Agenda(std::move(roots), std::string(reason), recipes_, habits_).store();
}

void Fusion::retire(const abi::Module& module) noexcept {
  const auto needsModule = [&](const std::weak_ptr<Recipe>& entry) {
    const std::shared_ptr<Recipe> recipe = entry.lock();
    return recipe && recipe->kernel().module->digest == module.digest;
  };
  if (std::ranges::none_of(recipes_, needsModule)) return;
  try {
    flush("its code is being unloaded");
  } catch (const std::exception&) {
    const Claims claim(monitor_, passes_);
    for (const std::weak_ptr<Recipe>& entry : std::exchange(recipes_, {})) {
      if (const std::shared_ptr<Recipe> recipe = entry.lock()) recipe->isLost = true;
    }
  }
}

}  // namespace brook::detail
