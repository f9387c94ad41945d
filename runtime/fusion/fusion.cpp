#include "fusion/fusion.h"

#include <algorithm>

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
  switch (operand.role) {
  case Role::Input:
  case Role::Iterator:
  case Role::Gather: return true;
  case Role::Output:
    return operand.window->isWhole && !operand.parameter->isRead &&
           operand.storage().type().size <= kLargestElement &&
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
    const bool isElementwise =
        operand.role == Role::Input && operand.window->isWhole && storage.extents() == call.domain;
    if (!isElementwise || !storage.contents()->recipe) storage.forReading(*call.device);
    recipe.inputs.push_back({operand.slot, storage.contents(), isElementwise});
    ++storage.contents()->readers;
  }
}

}  // namespace

Fusion::Fusion() : isEnabled_(environment("BRT_FUSION") != "0") {}

bool Fusion::defer(Call& call) {
  if (!isEnabled_ || !isWorthDeferring(call)) return false;
  if (holdsTooMuch(*call.device)) flush();

  const auto recipe = std::make_shared<Recipe>();
  recipe->device = call.device;
  recipe->count = volume(call.domain);
  recipe->sequence = nextSequence_++;
  addInputs(*recipe, call);
  flattenIfPossible(call);
  storeViews(call);
  call.device->plan(call.dispatch);
  recipe->dispatch = call.dispatch;
  recipes_.push_back(recipe);

  for (const Operand& operand : call.operands) {
    if (operand.role != Role::Output) continue;
    Storage& storage = operand.storage();
    auto contents = std::make_shared<Contents>(storage.bytes());
    contents->recipe = recipe;
    recipe->outputs.push_back({operand.slot, contents, storage.type().size});
    storage.replace(std::move(contents));
  }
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
      if (contents->isCurrent() || !contents->buffer || std::ranges::count(orphans, contents))
        continue;
      orphans.push_back(contents);
      bytes += contents->bytes;
    }
  }
  return orphans.size() > kMostOrphans || bytes > device.traits().largestBuffer / kOrphanShare;
}

void Fusion::compute(const std::shared_ptr<Contents>& contents) {
  FusedPass pass(std::span(&contents, 1), FusedPass::Roots::Stored);
  pass.run();
  pass.commit();
}

void Fusion::flush() {
  // Each turn takes the streams of one length, since only they can share tiles.
  while (!recipes_.empty()) {
    std::vector<std::shared_ptr<Contents>> roots;
    for (const std::weak_ptr<Recipe>& entry : recipes_) {
      const std::shared_ptr<Recipe> recipe = entry.lock();
      if (!recipe || (!roots.empty() && recipe->count != roots[0]->recipe->count)) continue;
      for (const Recipe::Output& output : recipe->outputs) {
        std::shared_ptr<Contents> contents = output.contents.lock();
        if (contents && contents->isCurrent() && contents->recipe)
          roots.push_back(std::move(contents));
      }
    }
    if (roots.empty()) {
      recipes_.clear();
      return;
    }
    FusedPass pass(roots, FusedPass::Roots::Stored);
    pass.run();
    pass.commit();
  }
}

}  // namespace brook::detail
