#include "fusion/fusion.h"

#include <algorithm>
#include <optional>

#include "base/environment.h"
#include "fusion/fused_pass.h"

namespace brook::detail {
namespace {

using abi::Role;

/// Shorter streams stay in cache anyway.
constexpr uint64_t kFewestElements = uint64_t{1} << 16;
/// A costlier kernel does not wait for memory, and would be dear to run twice.
constexpr uint32_t kHighestCost = 128;
constexpr uint32_t kLargestElement = 64;

constexpr size_t kMostRecipes = 32;
/// Bounds on the buffers that only recipes keep alive: their number, and their share of memory.
constexpr size_t kMostOrphans = 4;
constexpr uint64_t kOrphanShare = 16;

bool canDefer(const Call& call, const Operand& operand) {
  if (operand.window && operand.storage().isPinned()) return false;
  switch (operand.role) {
  case Role::Input:
  case Role::Iterator:
  case Role::Gather: return true;
  case Role::Output:
    return operand.window->isWhole && !operand.parameter->isRead &&
           operand.window->type->size <= kLargestElement &&
           std::ranges::none_of(call.operands, [&](const Operand& other) {
             return &other != &operand && other.isWritten() &&
                    &other.storage() == &operand.storage();
           });
  default: return false;
  }
}

bool isWorthDeferring(Call& call) {
  const abi::Entry& entry = call.kernel->main;
  return volume(call.domain) >= kFewestElements && entry.cost <= kHighestCost &&
         entry.cpuGroup[0] == 0 && !call.isPartial && call.device->chainRunner() &&
         call.find(Role::Output) && std::ranges::all_of(call.operands, [&](const Operand& operand) {
           return canDefer(call, operand);
         });
}

void addInputs(Recipe& recipe, const Call& call) {
  for (const Operand& operand : call.operands) {
    if (operand.role != Role::Input && operand.role != Role::Gather) continue;
    Storage& storage = operand.storage();
    const bool isElementwise = operand.role == Role::Input && operand.window->isWhole &&
                               operand.window->extents() == call.domain;
    const Recipe* producer = recipeOf(*storage.contents());
    if (!isElementwise || !producer || producer->count != recipe.count || producer->isLost)
      storage.forReading(*call.device);
    recipe.inputs.push_back({operand.slot, storage.contents(), isElementwise});
    ++storage.contents()->readers;
    storage.contents()->backlog = &recipe.fusion;
  }
}

class FusedFeed final : public Feed {
public:
  FusedFeed(Monitor& monitor, Claimable& passes) : claim_(monitor, passes) {}

  /// Returns false if one does not fit, or another thread's pass has stored it in the meantime.
  bool start(std::vector<Input> inputs, const Device& device, uint64_t count) {
    std::vector<std::shared_ptr<Contents>> roots;
    for (const Input& input : inputs) {
      const auto* recipe = static_cast<const Recipe*>(input.contents->producer.get());
      if (!recipe || recipe->device != &device || recipe->count != count) return false;
      roots.push_back(input.contents);
    }
    inputs_ = std::move(inputs);
    pass_.emplace(roots, FusedPass::Roots::Folded);
    return true;
  }

  void runInto(Dispatch& fold, uint64_t unitLength, uint64_t begin, uint64_t end) override {
    pass_->runInto(fold, inputs_, unitLength, begin, end);
  }
  void commit() override { pass_->commit(); }

private:
  Claims claim_;
  std::vector<Input> inputs_;
  std::optional<FusedPass> pass_;
};

void store(std::span<const std::shared_ptr<Contents>> roots) {
  FusedPass pass(roots, FusedPass::Roots::Stored);
  pass.run();
  pass.commit();
}

}  // namespace

// While either of these waits for its claim, another thread may run the recipe and destroy it.

void Recipe::produce(const std::shared_ptr<Contents>& contents) {
  const Claims claim(fusion.monitor_, fusion.passes_);
  if (contents->producer) store(std::span(&contents, 1));
}

std::unique_ptr<Feed> Recipe::feed(std::vector<Feed::Input> owed, Device& reader, uint64_t length) {
  auto feed = std::make_unique<FusedFeed>(fusion.monitor_, fusion.passes_);
  return feed->start(std::move(owed), reader, length) ? std::move(feed) : nullptr;
}

Fusion::Fusion(Monitor& monitor)
    : monitor_(monitor), isEnabled_(environment("BRT_FUSION") != "0") {}

bool Fusion::defer(Call& call) {
  if (!isEnabled_ || !isWorthDeferring(call)) return false;
  if (holdsTooMuch(*call.device)) flush();

  const auto recipe = std::make_shared<Recipe>(*this);
  recipe->device = call.device;
  recipe->count = volume(call.domain);
  recipe->sequence = nextSequence_++;
  addInputs(*recipe, call);
  flattenIfPossible(call);
  storeViews(call);
  call.device->plan(call.dispatch);
  recipe->dispatch = call.dispatch;
  recipes_.push_back(recipe);

  for (Operand& operand : call.operands) {
    if (operand.role != Role::Output) continue;
    operand.replacement = std::make_shared<Contents>(operand.storage().bytes());
    operand.replacement->producer = recipe;
    recipe->outputs.push_back({operand.slot, operand.replacement, operand.window->type->size});
  }
  commitStreams(call);
  return true;
}

bool Fusion::holdsTooMuch(const Device& device) {
  std::erase_if(recipes_, [](const std::weak_ptr<Recipe>& recipe) { return recipe.expired(); });
  if (recipes_.size() >= kMostRecipes) return true;

  std::vector<const Contents*> orphans;
  uint64_t bytes = 0;
  for (const std::weak_ptr<Recipe>& entry : recipes_) {
    const std::shared_ptr<Recipe> recipe = entry.lock();
    for (const Recipe::Input& input : recipe->inputs) {
      const Contents* contents = input.contents.get();
      if (contents->isCurrent || !contents->buffer || std::ranges::count(orphans, contents))
        continue;
      orphans.push_back(contents);
      bytes += contents->bytes;
    }
  }
  return orphans.size() > kMostOrphans || bytes > device.traits().largestBuffer / kOrphanShare;
}

void Fusion::flush() {
  if (recipes_.empty()) return;
  const Claims claim(monitor_, passes_);
  // Each turn takes the streams of one length, since only they can share tiles.
  for (;;) {
    std::vector<std::shared_ptr<Contents>> roots;
    for (const std::weak_ptr<Recipe>& entry : recipes_) {
      const std::shared_ptr<Recipe> recipe = entry.lock();
      if (!recipe) continue;
      if (!roots.empty() && recipe->count != recipeOf(*roots[0])->count) continue;
      for (const Recipe::Output& output : recipe->outputs) {
        std::shared_ptr<Contents> contents = output.contents.lock();
        if (contents && contents->isCurrent && contents->producer)
          roots.push_back(std::move(contents));
      }
    }
    if (roots.empty()) return;
    store(roots);
  }
}

void Fusion::retire(const abi::Module& module) noexcept {
  const auto needsModule = [&](const std::weak_ptr<Recipe>& entry) {
    const std::shared_ptr<Recipe> recipe = entry.lock();
    return recipe && recipe->dispatch.kernel->module->digest == module.digest;
  };
  if (std::ranges::none_of(recipes_, needsModule)) return;
  try {
    flush();
  } catch (const std::exception&) {
    const Claims claim(monitor_, passes_);
    for (const std::weak_ptr<Recipe>& entry : std::exchange(recipes_, {})) {
      if (const std::shared_ptr<Recipe> recipe = entry.lock()) recipe->isLost = true;
    }
  }
}

}  // namespace brook::detail
