#include "devices/opencl/chain_program.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "base/element_type.h"

namespace brook::detail {
namespace {

constexpr size_t kWord = sizeof(uint32_t);
constexpr size_t kFirstWord = sizeof(abi::Launch) + sizeof(ChainRange);

}  // namespace

std::vector<Number> numbersOf(const abi::ElementType& type) {
  std::vector<Number> numbers;
  for (const auto [scalar, width, offset] : fieldsOf(type)) {
    for (unsigned i = 0; i < width; ++i)
      numbers.push_back({offset + i * sizeOf(scalar), sizeOf(scalar)});
  }
  return numbers;
}

ChainProgram::ChainProgram(const Chain& chain, const abi::Kernel* fold, bool isGpuForm)
    : chain_(chain), fold_(fold), isGpuForm_(isGpuForm), values_(chain.values.size()) {
  std::vector<uint64_t> shape;
  for (const Chain::Step& step : chain.steps) {
    if (step.sweep) {
      pack(step.sweep->plainest());
    } else {
      std::vector<unsigned> words(fold->blockSize / kWord);
      std::iota(words.begin(), words.end(), words_.size());
      words_.resize(words_.size() + words.size());
      steps_.push_back({fold, std::move(words)});
      foldBuffers_ = std::ranges::count_if(parametersOf(*fold), hasBuffer);
    }
    shape.push_back(steps_.back().kernel->digest);
    shape.insert(shape.end(), steps_.back().words.begin(), steps_.back().words.end());
    for (const auto [access, value] : step.reads) {
      values_[value].type = access->parameter->type;
      shape.insert(shape.end(), {access->slot, value});
    }
    for (const auto [parameter, slot, value] : step.writes) {
      values_[value].type = parameter->type;
      shape.push_back(value);
    }
  }
  for (size_t index = 0; index < values_.size(); ++index) {
    Value& value = values_[index];
    const bool isInMemory = chain.values[index].isInMemory;
    value.place = isInMemory ? firstFoldBuffer_++ : tileElementBytes_;
    if (!isInMemory) tileElementBytes_ += value.type->size;
    shape.push_back(isInMemory);
  }
  key_.assign(reinterpret_cast<const char*>(shape.data()), shape.size() * sizeof shape[0]);
}

// A device may take as little as 1 KiB of arguments, so equal launches and views are sent once.
void ChainProgram::pack(Dispatch dispatch) {
  dispatch.launch.grain = 0;
  const auto* block = static_cast<const std::byte*>(dispatch.seal());
  Step& step = steps_.emplace_back(Step{dispatch.kernel, {}});
  const auto addUpTo = [&](size_t end, bool isShared) {
    const size_t begin = step.words.size() * kWord;
    const size_t bytes = end - begin;
    const auto known = std::ranges::find_if(shared_, [&](const auto& each) {
      return isShared && each.second == bytes &&
             std::memcmp(&words_[each.first], block + begin, bytes) == 0;
    });
    const unsigned first = known != shared_.end() ? known->first : words_.size();
    if (known == shared_.end() && bytes != 0) {
      if (isShared) shared_.emplace_back(first, bytes);
      words_.resize(first + bytes / kWord);
      std::memcpy(&words_[first], block + begin, bytes);
    }
    for (unsigned word = 0; word < bytes / kWord; ++word) step.words.push_back(first + word);
  };
  addUpTo(sizeof(abi::Launch), true);
  for (const abi::Parameter& parameter : parametersOf(*dispatch.kernel)) {
    if (!hasBuffer(parameter)) continue;
    addUpTo(parameter.offset, false);
    addUpTo(parameter.offset + sizeof(abi::View), true);
  }
  addUpTo(dispatch.kernel->blockSize, false);
}

uint32_t ChainProgram::blockSize() const { return kFirstWord + words_.size() * kWord; }

void ChainProgram::bind(Dispatch& dispatch, const ChainRange& range, Memory tiles) const {
  std::byte* block = dispatch.block.data();
  std::memcpy(block + sizeof(abi::Launch), &range, sizeof range);
  std::memcpy(block + kFirstWord, words_.data(), words_.size() * kWord);
  for (const Chain::Value& value : chain_.values)
    if (value.isInMemory) dispatch.buffers.push_back(value.memory);
  if (Dispatch* fold = chain_.fold.dispatch) {
    std::memcpy(block + kFirstWord + steps_.back().words[0] * kWord, fold->seal(),
                fold_->blockSize);
    for (Memory buffer : fold->buffers) dispatch.buffers.push_back(buffer ? buffer : tiles);
  }
  dispatch.buffers.push_back(tiles);
}

}  // namespace brook::detail
