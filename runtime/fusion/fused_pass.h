#ifndef BROOK_FUSION_FUSED_PASS_H
#define BROOK_FUSION_FUSED_PASS_H

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/dispatch.h"
#include "fusion/fusion.h"

namespace brook::detail {

/// One run of the recipes behind some contents, the roots. It decides which results are stored and
/// which live in tiles. Nothing changes for the streams until `commit`. See Note [Fusion].
class FusedPass {
public:
  enum class Roots { Stored, Folded };

  /// The roots are recipes of one length.
  FusedPass(std::span<const std::shared_ptr<Contents>> roots, Roots use);

  /// Runs over all elements.
  void run();

  /// Runs over the elements [begin, end), and gives `fold` each tile of the roots that it reads.
  void runInto(Dispatch& fold, std::span<const Feed::Input> inputs, uint64_t unitLength,
               uint64_t begin, uint64_t end);

  /// Once every element has been run, gives the stored contents their buffers.
  void commit();

private:
  /// What the pass knows about some contents that it reads or writes.
  struct Value {
    std::shared_ptr<Contents> contents;
    bool isRoot = false;
    bool isStored = false;
    /// Reads by the recipes that this pass makes unnecessary.
    unsigned finalReads = 0;
    bool isOnlyReadElementwise = true;
    std::optional<size_t> lastReader;
    /// Where it is: in memory, or else in a tile.
    Memory memory = nullptr;
    unsigned tile = 0;
    /// Stored contents get a new buffer, or that of an input which dies in this pass.
    Buffer buffer;
    Contents* donor = nullptr;
    bool hasDonated = false;
  };

  Value& valueOf(const std::shared_ptr<Contents>& contents);
  void collect(const std::shared_ptr<Producer>& producer);
  void chooseWhatToStore();
  void placeInMemory(Value& value, size_t step);
  unsigned takeTile(uint32_t elementSize);
  void addStep(size_t step);
  void execute(uint64_t begin, uint64_t end);

  Roots use_;
  std::vector<std::shared_ptr<Recipe>> recipes_;
  /// The roots come first.
  std::vector<std::unique_ptr<Value>> values_;
  std::vector<unsigned> freeTiles_;
  Chain chain_;
};

}  // namespace brook::detail

#endif
