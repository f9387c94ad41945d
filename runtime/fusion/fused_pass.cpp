#include "fusion/fused_pass.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace brook::detail {
namespace {

/// Storing an element and loading it again takes about as long as this much work.
constexpr uint64_t kWorkOfStoring = 128;
/// What a step costs beside its arithmetic.
constexpr uint64_t kWorkOfAStep = 8;
/// Two steps on fewer bytes gain less by sharing a pass than it takes to plan it.
constexpr uint64_t kFewestRepayingBytes = uint64_t{1} << 20;

/// Joins the names with plus signs, and writes a stretch that repeats only once.
std::string abridged(std::span<const std::string_view> names) {
  std::string text;
  while (!names.empty()) {
    size_t period = 1;
    size_t repeats = 1;
    for (size_t tried = 1; 2 * tried <= names.size(); ++tried) {
      const auto end = std::ranges::mismatch(names.subspan(tried), names).in1;
      const size_t times = (end - names.begin()) / tried;
      if (times > 1 && tried * times > period * repeats) period = tried, repeats = times;
    }
    std::string part(names[0]);
    for (const std::string_view name : names.subspan(1, period - 1)) part += concat(" + ", name);
    if (repeats > 1) part = concat(repeats, " x ", period > 1 ? "(" + part + ")" : part);
    text += (text.empty() ? "" : " + ") + part;
    names = names.subspan(period * repeats);
  }
  return text;
}

}  // namespace

FusedPass::FusedPass(std::span<const std::shared_ptr<Recipe>> recipes, const Demand& demand,
                     Habits& habits)
    : recipes_(recipes.begin(), recipes.end()),
      device_(*recipes[0]->device),
      habits_(habits),
      fold_(demand.fold) {
  for (const auto& recipe : recipes) addStep(*recipe);
  if (fold_) chain_.steps.emplace_back();
  foldAccesses_.reserve(demand.folded.size());
  for (const auto& [contents, parameter, slot] : demand.folded)
    addRead(foldAccesses_.emplace_back(Access{parameter, slot, false, true}), contents);
  findLocalSteps();
  weighRecomputing();
  chooseWhatToStore(demand);
}

unsigned FusedPass::valueOf(const std::shared_ptr<Contents>& contents) {
  const auto known = std::ranges::find(values_, contents, &Value::contents);
  if (contents && known != values_.end()) return known - values_.begin();
  values_.emplace_back().contents = contents;
  chain_.values.push_back(
      {.bytes = contents ? contents->bytes : 0, .producer = {}, .isInMemory = true});
  return values_.size() - 1;
}

void FusedPass::addRead(const Access& access, const std::shared_ptr<Contents>& contents) {
  const unsigned index = valueOf(contents);
  chain_.steps.back().reads.push_back({&access, index});
  Value& value = values_[index];
  value.lastReader = chain_.steps.size() - 1;
  if (!value.firstReader) value.firstReader = value.lastReader;
}

void FusedPass::addStep(Recipe& recipe) {
  chain_.steps.emplace_back().sweep = &recipe.sweep;
  for (const Recipe::Input& input : recipe.inputs) addRead(input.access, input.contents);
  for (Recipe::Output& output : recipe.outputs) {
    const unsigned index = valueOf(output.owed());
    values_[index].output = &output;
    chain_.values[index] = {.bytes = recipe.count() * output.parameter->type->size,
                            .producer = chain_.steps.size() - 1};
    chain_.steps.back().writes.push_back({output.parameter, output.slot, index});
  }
}

void FusedPass::findLocalSteps() {
  for (size_t index = chain_.steps.size(); index-- > 0;) {
    for (const auto [access, value] : chain_.steps[index].reads) {
      if (const std::optional<unsigned> producer = chain_.values[value].producer)
        chain_.steps[*producer].isLocal &= access->isElementwise && chain_.steps[index].isLocal;
    }
  }
}

bool FusedPass::hasStencils() const {
  return std::ranges::any_of(chain_.steps, [](const Chain::Step& step) {
    return !step.isLocal || (step.sweep && step.sweep->isPartial);
  });
}

/// A kernel such as a product serves many ends, so its reader is part of the key.
uint64_t FusedPass::habitOf(const Value& value) const {
  const Chain::Value& described = chain_.values[&value - values_.data()];
  const Sweep* reader = value.firstReader ? chain_.steps[*value.firstReader].sweep : nullptr;
  const abi::Kernel* next = reader ? reader->shaped.kernel : fold_;
  const abi::Digest own = recipes_[described.producer.value_or(0)]->kernel().digest;
  return (std::rotl(own, 1) + value.output->slot * 2 + (next ? next->digest : 0)) | 1U;
}

// A result that is left out keeps its inputs alive. If one of them is what a stream held before,
// the result is most likely that stream's next state.
void FusedPass::weighRecomputing() {
  std::vector<uint64_t> work(values_.size());
  for (size_t index = 0; index < recipes_.size(); ++index) {
    uint64_t total = workOf(recipes_[index]->kernel()) + kWorkOfAStep;
    for (const auto [access, value] : chain_.steps[index].reads)
      total += isOrphan(*values_[value].contents) ? kWorkOfStoring : work[value];
    for (const Chain::Write& write : chain_.steps[index].writes) {
      Value& value = values_[write.value];
      value.isWorthKeeping =
          recipes_[index]->hasRun || total > kWorkOfStoring || habits_.wouldStore(habitOf(value));
      const bool isKept = value.isWorthKeeping && value.contents && value.contents->isCurrent;
      work[write.value] = isKept ? 0 : std::min(total, kWorkOfStoring);
    }
  }
}

// Consumers are visited first: whether a result is needed later depends on whether they will be.
void FusedPass::chooseWhatToStore(const Demand& demand) {
  for (size_t index = recipes_.size(); index-- > 0;) {
    const Chain::Step& step = chain_.steps[index];
    const auto isDemanded = [&](const Chain::Write& write) {
      return std::ranges::count(demand.stored, values_[write.value].contents.get()) != 0;
    };
    const bool storesAny = std::ranges::any_of(step.writes, isDemanded);
    bool isFinalRun = true;
    for (const Chain::Write& write : step.writes) {
      const Value& value = values_[write.value];
      if (!value.contents) continue;
      const bool isNeededLater = isDemanded(write) || value.contents->isCurrent ||
                                 value.contents->readers > value.finalReads;
      chain_.values[write.value].isInMemory = isNeededLater && (storesAny || value.isWorthKeeping);
      isFinalRun &= chain_.values[write.value].isInMemory || !isNeededLater;
    }
    for (const Chain::Read& read : step.reads) values_[read.value].finalReads += isFinalRun;
  }
}

/// Whether an input has the size of that output, and nothing needs its buffer after this pass.
bool FusedPass::isSpare(unsigned input, const Chain::Write& write) const {
  const Value& old = values_[input];
  return old.contents && isOrphan(*old.contents) && old.contents->readers == old.finalReads &&
         old.contents->bytes == chain_.values[write.value].bytes && !old.hasDonated;
}

void FusedPass::offerInheritance(unsigned step, const Chain::Write& write) {
  const Extents& grid = chain_.steps[step].sweep->grid;
  for (unsigned input = 0; input < values_.size(); ++input) {
    const auto keepsToGrid = [&](const Chain::Step& reader) {
      return std::ranges::all_of(reader.reads, [&](const Chain::Read& read) {
        return read.value != input || (reader.sweep && reader.sweep->grid == grid &&
                                       read.access->grid == grid && read.access->isUnscaled());
      });
    };
    if (!isSpare(input, write) || !std::ranges::all_of(chain_.steps, keepsToGrid)) continue;
    values_[input].hasDonated = true;
    chain_.values[write.value].testator = input;
    return;
  }
}

// Reusing a dying input lets a call such as f(a, a) work in place, as it would without fusion.
bool FusedPass::canDonate(unsigned donor, unsigned step, const Chain::Write& write) const {
  const Value& old = values_[donor];
  const Chain::Step& writer = chain_.steps[step];
  const Chain::Read* seed = writer.seedOf(write.slot);
  if (!isSpare(donor, write) || !writer.isLocal || old.lastReader > step ||
      (old.lastReader == step && seed && seed->value != donor)) {
    return false;
  }
  return std::ranges::all_of(chain_.steps, [&](const Chain::Step& reader) {
    return std::ranges::all_of(reader.reads, [&](const Chain::Read& read) {
      // Seeds are copied one after another, so none may be another output's place.
      const bool isOtherSeed = &reader == &writer && read.access->isSeed && &read != seed;
      return read.value != donor || (read.access->isElementwise && reader.isLocal && !isOtherSeed &&
                                     read.access->grid == writer.sweep->grid);
    });
  });
}

void FusedPass::placeInMemory(unsigned step, const Chain::Write& write) {
  Value& value = values_[write.value];
  Chain::Value& described = chain_.values[write.value];
  const Chain::Read* seed = chain_.steps[step].seedOf(write.slot);
  unsigned donor = seed && canDonate(seed->value, step, write) ? seed->value : 0;
  while (donor < values_.size() && !canDonate(donor, step, write)) ++donor;
  if (donor < values_.size()) {
    values_[donor].hasDonated = true;
    value.donor = values_[donor].contents.get();
    described.memory = value.donor->buffer.memory();
    return;
  }
  value.buffer = device_.pool().acquire(described.bytes);
  described.memory = value.buffer.memory();
  described.isStreamed = true;
}

void FusedPass::allocate() {
  uint64_t readBytes = 0;
  uint64_t writtenBytes = 0;
  for (unsigned index = 0; index < values_.size(); ++index) {
    if (chain_.values[index].producer) continue;
    chain_.values[index].memory = values_[index].contents->buffer.memory();
    readBytes += chain_.values[index].bytes;
  }
  for (unsigned index = 0; index < recipes_.size(); ++index) {
    for (const Chain::Write& write : chain_.steps[index].writes) {
      // An ordinary launch has nowhere else to put a result.
      chain_.values[write.value].isInMemory |= isAlone();
      if (!chain_.values[write.value].isInMemory) continue;
      placeInMemory(index, write);
      writtenBytes += chain_.values[write.value].bytes;
    }
  }
  const bool isLarge = device_.shouldBypassCache(writtenBytes, readBytes + writtenBytes);
  // A result that no later step gathers from needs no belt. It gets one to become an heir only if
  // the pass would then stay in the cache.
  const bool isCrowded = !isLarge && !std::ranges::all_of(chain_.steps, &Chain::Step::isLocal) &&
                         readBytes + writtenBytes > device_.chainRunner().limits().cachedBytes;
  for (unsigned index = 0; index < recipes_.size(); ++index) {
    for (const Chain::Write& write : chain_.steps[index].writes) {
      const bool gains = !chain_.steps[index].isLocal || (isCrowded && !values_[write.value].donor);
      if (chain_.values[write.value].isInMemory && gains) offerInheritance(index, write);
    }
  }
  for (Chain::Value& value : chain_.values) value.isStreamed &= isLarge;
}

void FusedPass::launchAlone() {
  const Chain::Step& step = chain_.steps[0];
  Dispatch& dispatch = step.sweep->plainest();
  dispatch.seeds.clear();
  dispatch.launch.streamingStores = true;
  for (const auto [access, value] : step.reads)
    dispatch.buffers[access->slot] = chain_.values[value].memory;
  for (const auto [parameter, slot, value] : step.writes) {
    const Chain::Value& output = chain_.values[value];
    Memory old = std::exchange(dispatch.buffers[slot], output.memory);
    dispatch.launch.streamingStores &= output.isStreamed && !step.seedOf(slot);
    if (!step.seedOf(slot) || old == output.memory) continue;
    if (device_.traits().takesSeeds && !step.sweep->isPartial) {
      dispatch.seeds.push_back({slot, old, parameter->type->size});
    } else {
      device_.copy(output.memory, 0, old, 0, output.bytes);
    }
  }
  device_.launch(dispatch);
}

std::string FusedPass::name() const {
  std::vector<std::string_view> names;
  for (const auto& recipe : recipes_) names.emplace_back(recipe->kernel().name);
  if (fold_) names.emplace_back(fold_->name);
  return abridged(names);
}

void FusedPass::run(const Chain::Fold& fold) {
  chain_.fold = fold;
  uint64_t bytes = 0;
  for (const Chain::Value& value : chain_.values) {
    if (!value.isInMemory) continue;
    bytes +=
        fold.dispatch ? value.bytes / recipes_[0]->count() * (fold.end - fold.begin) : value.bytes;
  }
  device_.measure(device_.host().profiler.isEnabled() ? name() : "", bytes,
                  [&] { isAlone() ? launchAlone() : device_.chainRunner().run(chain_); });
  ++device_.host().counters.launches;
}

bool FusedPass::repaysDeferring() const {
  if (chain_.steps.size() != 2) return !isAlone();
  uint64_t bytes = 0;
  for (const Chain::Value& value : chain_.values) bytes += value.bytes;
  return bytes >= kFewestRepayingBytes;
}

void FusedPass::commit() {
  for (unsigned index = 0; index < values_.size(); ++index) {
    Value& value = values_[index];
    if (!value.output || !value.contents) continue;
    if (value.output->habit != 0) {
      habits_.noteWanted(std::exchange(value.output->habit, 0));
    } else if (value.contents->isCurrent && value.firstReader) {
      const bool isLeftOut = !habits_.takeStore(habitOf(value)) && !chain_.values[index].isInMemory;
      if (isLeftOut) value.output->habit = habitOf(value);
    }
    if (const Chain::Value& described = chain_.values[index]; described.isInMemory) {
      if (described.testator && described.hasInherited)
        value.donor = values_[*described.testator].contents.get();
      value.contents->buffer = std::move(value.donor ? value.donor->buffer : value.buffer);
      value.contents->producer.reset();
    } else {
      ++device_.host().counters.skippedOutputs;
    }
  }
  for (const auto& recipe : recipes_) {
    if (!std::exchange(recipe->hasRun, true)) habits_.noteRun(recipe->kernel(), repaysDeferring());
  }
}

}  // namespace brook::detail
