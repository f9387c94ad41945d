#include "fusion/fused_pass.h"

#include <algorithm>
#include <string>

namespace brook::detail {
namespace {

/// Null if the output has been dropped, or was stored by an earlier pass.
std::shared_ptr<Contents> stillToCompute(const Recipe::Output& output) {
  std::shared_ptr<Contents> contents = output.contents.lock();
  return contents && contents->producer ? contents : nullptr;
}

}  // namespace

FusedPass::FusedPass(std::span<const std::shared_ptr<Contents>> roots, Roots use) : use_(use) {
  for (const auto& root : roots) {
    valueOf(root).isRoot = true;
    collect(root->producer);
  }
  std::ranges::sort(recipes_, {}, &Recipe::sequence);
  chooseWhatToStore();
  for (size_t step = 0; step < recipes_.size(); ++step) addStep(step);
  for (const auto& value : values_) {
    const Contents& contents = *value->contents;
    if (contents.buffer && value->lastReader && value->isOnlyReadElementwise)
      chain_.sources.push_back({value->memory, contents.bytes / recipes_[0]->count});
  }
}

FusedPass::Value& FusedPass::valueOf(const std::shared_ptr<Contents>& contents) {
  const auto known = std::ranges::find(values_, contents, &Value::contents);
  if (known != values_.end()) return **known;
  Value& value = *values_.emplace_back(std::make_unique<Value>());
  value.contents = contents;
  value.memory = contents->buffer.memory();
  return value;
}

void FusedPass::collect(const std::shared_ptr<Producer>& producer) {
  const auto recipe = std::static_pointer_cast<Recipe>(producer);
  if (!recipe || std::ranges::count(recipes_, recipe)) return;
  if (recipe->isLost) {
    fail(
        "out of memory: a deferred call had no room to run when a library of kernels was "
        "unloaded, so a stream has no contents");
  }
  recipes_.push_back(recipe);
  for (const Recipe::Input& input : recipe->inputs) collect(input.contents->producer);
}

// Consumers are visited first: whether a result is needed later depends on whether they will be.
void FusedPass::chooseWhatToStore() {
  for (size_t step = recipes_.size(); step-- > 0;) {
    const Recipe& recipe = *recipes_[step];
    const bool storesRoot =
        use_ == Roots::Stored && std::ranges::any_of(recipe.outputs, [&](const auto& output) {
          const auto contents = stillToCompute(output);
          return contents && valueOf(contents).isRoot;
        });
    bool isFinalRun = true;
    for (const Recipe::Output& output : recipe.outputs) {
      const auto contents = stillToCompute(output);
      if (!contents) continue;
      Value& value = valueOf(contents);
      const bool isNeededLater = contents->isCurrent || contents->readers > value.finalReads;
      value.isStored = isNeededLater && (storesRoot || recipe.hasRun);
      isFinalRun &= value.isStored || !isNeededLater;
    }
    for (const Recipe::Input& input : recipe.inputs) {
      Value& value = valueOf(input.contents);
      value.finalReads += isFinalRun;
      value.isOnlyReadElementwise &= input.isElementwise;
      if (!value.lastReader) value.lastReader = step;
    }
  }
}

// Reusing a dying input lets a call such as f(a, a) work in place, as it would without fusion.
void FusedPass::placeInMemory(Value& value, size_t step) {
  const auto canDonate = [&](const std::unique_ptr<Value>& input) {
    const Contents& old = *input->contents;
    return old.buffer && !old.isCurrent && old.readers == input->finalReads &&
           old.bytes == value.contents->bytes && input->isOnlyReadElementwise &&
           input->lastReader <= step && !input->hasDonated;
  };
  if (const auto donor = std::ranges::find_if(values_, canDonate); donor != values_.end()) {
    (*donor)->hasDonated = true;
    value.donor = (*donor)->contents.get();
    value.memory = value.donor->buffer.memory();
  } else {
    value.buffer = recipes_[step]->device->pool().acquire(value.contents->bytes);
    value.memory = value.buffer.memory();
  }
}

unsigned FusedPass::takeTile(uint32_t elementSize) {
  std::vector<uint32_t>& sizes = chain_.tileElementSizes;
  const auto free =
      std::ranges::find(freeTiles_, elementSize, [&](unsigned tile) { return sizes[tile]; });
  if (free == freeTiles_.end()) {
    sizes.push_back(elementSize);
    return sizes.size() - 1;
  }
  const unsigned tile = *free;
  freeTiles_.erase(free);
  return tile;
}

void FusedPass::addStep(size_t step) {
  Recipe& recipe = *recipes_[step];
  Chain::Step& link = chain_.steps.emplace_back(Chain::Step{&recipe.dispatch, {}});
  const auto bind = [&](unsigned slot, const Value& value) {
    recipe.dispatch.buffers[slot] = value.memory;
    if (!value.memory) link.tiles.push_back({slot, value.tile});
  };

  for (const Recipe::Input& input : recipe.inputs) bind(input.slot, valueOf(input.contents));
  // An output may take the tile of an input that dies here, as in a call such as f(a, a).
  for (const auto& value : values_) {
    const bool isFolded = value->isRoot && use_ == Roots::Folded;
    if (value->lastReader == step && !value->memory && !isFolded) freeTiles_.push_back(value->tile);
  }

  uint64_t writtenBytes = 0;
  bool staysOutOfCache = use_ == Roots::Stored;
  for (const Recipe::Output& output : recipe.outputs) {
    const auto contents = stillToCompute(output);
    Value unwanted;
    Value& value = contents ? valueOf(contents) : unwanted;
    if (value.isStored) {
      placeInMemory(value, step);
    } else {
      value.tile = takeTile(output.elementSize);
    }
    bind(output.slot, value);
    writtenBytes += recipe.count * output.elementSize;
    staysOutOfCache &= value.buffer && !value.lastReader;
  }
  recipe.dispatch.launch.streamingStores =
      staysOutOfCache && writtenBytes >= recipe.device->traits().streamingBytes;
}

void FusedPass::execute(uint64_t begin, uint64_t end) {
  Device& device = *recipes_[0]->device;
  std::string name;
  uint64_t bytes = 0;
  if (device.host().profiler.isEnabled()) {
    for (const Chain::Step& step : chain_.steps)
      name += concat(name.empty() ? "" : " + ", step.dispatch->kernel->name);
    for (const auto& value : values_)
      if (value->memory) bytes += value->contents->bytes / recipes_[0]->count * (end - begin);
  }
  chain_.begin = begin;
  chain_.end = end;
  device.measure(name, bytes, [&] { device.chainRunner()->run(chain_); });
  ++device.host().counters.launches;
}

void FusedPass::run() { execute(0, recipes_[0]->count); }

void FusedPass::runInto(Dispatch& fold, std::span<const Feed::Input> inputs, uint64_t unitLength,
                        uint64_t begin, uint64_t end) {
  Chain::Step step = {&fold, {}, unitLength, begin};
  for (const auto& [contents, slot] : inputs) {
    const Value& root = valueOf(contents);
    fold.buffers[slot] = root.memory;
    if (!root.memory) step.tiles.push_back({slot, root.tile});
  }
  chain_.steps.push_back(std::move(step));
  execute(begin, end);
  chain_.steps.pop_back();
}

void FusedPass::commit() {
  for (const auto& recipe : recipes_) recipe->hasRun = true;
  for (const auto& value : values_) {
    Contents& contents = *value->contents;
    if (value->isStored) {
      contents.buffer = std::move(value->donor ? value->donor->buffer : value->buffer);
      contents.producer.reset();
    } else if (contents.producer) {
      ++recipes_[0]->device->host().counters.skippedOutputs;
    }
  }
}

}  // namespace brook::detail
