// A constant is a variable like any other, so lowering copies its arrays. On a GPU, every work-item
// would make that copy in slow memory. An array that is filled from the argument block and then
// only read can be the block itself.
#include <llvm/ADT/STLExtras.h>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// The argument in each cell of an array.
using Cells = std::vector<const Value*>;

class Copies {
public:
  explicit Copies(const Block& body) { survey(body); }

  /// Null unless every load of the array finds these.
  const Cells* cellsOf(const Memory* array) const {
    const auto found = arrays_.find(array);
    const bool isCopy = found != arrays_.end() && found->second.isRead && !found->second.isSpoilt;
    return isCopy ? &found->second.cells : nullptr;
  }
  bool isEmpty() const {
    return llvm::none_of(arrays_, [&](const auto& each) { return cellsOf(each.first); });
  }

private:
  struct Array {
    Cells cells;
    /// The one block that has stored `cells`.
    const Block* filledIn = nullptr;
    bool isRead = false;
    bool isSpoilt = false;
  };

  void survey(const Block& block) {
    open_.push_back(&block);
    for (const Instruction* each : block.body) {
      for (const Block& nested : each->blocks) survey(nested);
      if (each->memory && each->memory->kind == Memory::Kind::Private) note(*each);
    }
    open_.pop_back();
  }

  void note(const Instruction& access) {
    Array& array = arrays_[access.memory];
    if (access.op == Op::Load) {
      array.isSpoilt |= !llvm::is_contained(open_, array.filledIn) ||
                        (!array.isRead && llvm::is_contained(array.cells, nullptr));
      array.isRead = true;
      return;
    }
    array.isSpoilt |= array.isRead || access.op != Op::Store;
    const Value* index = access.operands[0];
    const bool isCopy = index->isConstant() && index->payload < access.memory->count &&
                        access.operands[1]->kind == Value::Kind::Argument;
    if (!isCopy) {
      array.filledIn = nullptr;
      return;
    }
    if (std::exchange(array.filledIn, open_.back()) != open_.back())
      array.cells.assign(access.memory->count, nullptr);
    array.cells[index->payload] = access.operands[1];
  }

  llvm::DenseMap<const Memory*, Array> arrays_;
  std::vector<const Block*> open_;
};

class InPlaceReader : public Rewriter {
public:
  InPlaceReader(Builder& builder, const Copies& copies) : Rewriter(builder), copies_(copies) {}

  bool hasChanged() const { return hasChanged_; }

private:
  void rewrite(const Instruction& load) override {
    const Cells* cells = load.op == Op::Load ? copies_.cellsOf(load.memory) : nullptr;
    if (!cells) return copy(load);
    const Value* index = map(load.operands[0]);
    const bool isKnown = index->isConstant() && index->payload < cells->size();
    const Memory* inPlace = isKnown ? nullptr : inBlock(*load.memory, *cells);
    if (!isKnown && !inPlace) return copy(load);
    bind(load.results, isKnown ? (*cells)[index->payload] : b.load(inPlace, index));
    hasChanged_ = true;
  }

  /// Null unless the cells lie at even steps.
  const Memory* inBlock(const Memory& array, const Cells& cells) {
    const auto [known, isNew] = inBlock_.try_emplace(&array, nullptr);
    if (!isNew || cells.size() < 2 || cells[1]->payload <= cells[0]->payload) return known->second;
    const uint64_t first = cells[0]->payload;
    const uint64_t step = cells[1]->payload - first;
    if (step % array.elementSize != 0) return nullptr;
    for (const auto [i, cell] : llvm::enumerate(cells)) {
      if (cell->payload != first + i * step) return nullptr;
    }
    Memory memory = array;
    memory.kind = Memory::Kind::Arguments;
    memory.fields[0].offset = first;
    memory.elementSize = step;
    memory.isReadOnly = true;
    return known->second = b.context().add(std::move(memory));
  }

  const Copies& copies_;
  llvm::DenseMap<const Memory*, const Memory*> inBlock_;
  bool hasChanged_ = false;
};

}  // namespace

void readConstantsInPlace(Function& function, const Target& /*target*/) {
  // A kernel that is called with the constant has a copy of the copy, which shows in the next
  // round.
  for (bool hasChanged = true; hasChanged;) {
    const Copies copies(function.body);
    if (copies.isEmpty()) return;
    Builder builder(*function.context);
    InPlaceReader reader(builder, copies);
    reader.run(function);
    removeDeadCode(function);
    hasChanged = reader.hasChanged();
  }
}

}  // namespace brcc::passes
