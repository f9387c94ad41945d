// One OpenCL kernel that runs a chain of maps, and perhaps the first level of a reduction. See Note
// [Steps] in brook/abi.h.
//
// The form for CPU drivers takes a tile at a time through the steps, as the cpu device does. The
// GPU form takes one element, in registers.
#ifndef BROOK_DEVICES_OPENCL_CHAIN_PROGRAM_H
#define BROOK_DEVICES_OPENCL_CHAIN_PROGRAM_H

#include <string>
#include <vector>

#include "device/chain.h"

namespace brook::detail {

/// The names of the kernel, where the reduction runs its `main` or there is none, and its `helper`.
inline constexpr const char* kChainMain = "brook_chain";
inline constexpr const char* kChainHelper = "brook_chain_helper";

/// The kernel's block holds a Launch, these, and then the words of the steps' blocks.
struct ChainRange {
  uint64_t begin;
  uint64_t end;
  /// In elements, and only in the form for CPU drivers. A tile has room for `tileRoom`.
  uint64_t taskLength;
  uint64_t tileLength;
  uint64_t tileRoom;
  uint64_t unitLength;
};

struct Number {
  uint32_t offset;
  unsigned bytes;

  bool operator==(const Number&) const = default;
};

std::vector<Number> numbersOf(const abi::ElementType& type);

class ChainProgram {
public:
  /// `fold` is the kernel of the last step, if that reduces.
  ChainProgram(const Chain& chain, const abi::Kernel* fold, bool isGpuForm);

  /// Equal for chains that have the same source.
  const std::string& key() const { return key_; }
  std::string source() const;

  uint32_t blockSize() const;
  /// The values in memory, all the buffers of the reduction, and one more that holds the tiles.
  size_t bufferCount() const { return firstFoldBuffer_ + foldBuffers_ + 1; }
  /// The bytes of one element of each value that is not in memory.
  uint64_t tileElementBytes() const { return tileElementBytes_; }

  /// Once the chain is ready to run.
  void bind(Dispatch& dispatch, const ChainRange& range, Memory tiles) const;

private:
  struct Step {
    const abi::Kernel* kernel;
    /// For each word of its block, the one of ours that it is taken from.
    std::vector<unsigned> words;
  };

  struct Value {
    const abi::ElementType* type = nullptr;
    /// Its buffer if it is in memory, and otherwise the bytes of the elements before its own.
    uint64_t place = 0;
  };

  void pack(Dispatch dispatch);
  /// The value that a step has in a slot, if any. A seed counts only if `asInput`.
  std::optional<unsigned> valueIn(size_t step, unsigned slot, bool asInput) const;
  std::string head(const char* name) const;
  std::string unpack(size_t step, const std::string& type) const;
  std::string bufferFor(size_t step, unsigned slot) const;
  std::string lanesKernel(const char* name, const std::string& foldFunction) const;
  std::string numberOf(unsigned value, const abi::ElementType& type, Number number) const;
  std::string gpuElement() const;
  std::string gpuFeeds() const;

  const Chain& chain_;
  const abi::Kernel* fold_;
  bool isGpuForm_;
  std::vector<Step> steps_;
  std::vector<Value> values_;
  std::vector<uint32_t> words_;
  /// Where each Launch and View starts among them.
  std::vector<std::pair<unsigned, size_t>> shared_;
  size_t firstFoldBuffer_ = 0;
  size_t foldBuffers_ = 0;
  uint64_t tileElementBytes_ = 0;
  std::string key_;
};

}  // namespace brook::detail

#endif
