// Keeps only what a store to a buffer, or a barrier, depends on. That drops unused results of
// branches and loops, unused fields of loads, and arrays that are never read. Whether a kernel
// reads its outputs is decided here too.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

class Liveness {
public:
  explicit Liveness(const Block& body) {
    survey(body, nullptr);
    while (!work_.empty()) trace(*work_.pop_back_val());
  }

  void sweep(Block& block) {
    llvm::erase_if(block.body, [&](const Instruction* each) { return !needed_.contains(each); });
    for (Instruction* instruction : block.body) {
      for (Block& nested : instruction->blocks) sweep(nested);
      trim(*instruction);
    }
  }

private:
  void survey(const Block& block, const Instruction* parent) {
    for (const Instruction* instruction : block.body) {
      parents_[instruction] = parent;
      if (instruction->op == Op::BreakIf) exits_[parent].push_back(instruction);
      if (classOf(instruction->op) != OpClass::Writes) {
        for (const Block& nested : instruction->blocks) survey(nested, instruction);
      } else if (instruction->memory && instruction->memory->kind != Memory::Kind::Buffer &&
                 instruction->memory->kind != Memory::Kind::Arguments) {
        writers_[instruction->memory].push_back(instruction);
      } else {
        roots_.push_back(instruction);
      }
    }
    if (!parent) llvm::for_each(roots_, [&](const Instruction* root) { need(root); });
  }

  void use(const Value* value) {
    if (value->definer && live_.insert(value).second) work_.push_back(value);
  }

  void need(const Instruction* instruction) {
    for (; instruction && needed_.insert(instruction).second; instruction = parents_[instruction]) {
      if (instruction->op == Op::Loop) {
        for (const Instruction* exit : exits_[instruction]) {
          needed_.insert(exit);
          use(exit->operands[0]);
        }
      } else {
        llvm::for_each(instruction->operands, [&](const Value* operand) { use(operand); });
      }
    }
  }

  void trace(const Value& value) {
    const Instruction& definer = *value.definer;
    const Values& siblings =
        value.kind == Value::Kind::Parameter ? definer.blocks[0].parameters : definer.results;
    const auto i = static_cast<size_t>(llvm::find(siblings, &value) - siblings.begin());
    need(&definer);
    if (definer.op == Op::If) {
      for (const Block& arm : definer.blocks) use(arm.yields[i]);
    } else if (definer.op == Op::Loop && value.kind == Value::Kind::Parameter) {
      use(definer.operands[i]);
      use(definer.blocks[0].yields[i]);
    } else if (definer.op == Op::Loop) {
      for (const Instruction* exit : exits_[&definer]) use(exit->operands[i + 1]);
    } else if (definer.memory) {
      for (const Instruction* writer : std::exchange(writers_[definer.memory], {})) need(writer);
    }
  }

  /// Keeps the items, after the first `skip`, that stand where a live value stands in `guide`.
  template <typename List>
  void keepLive(List& items, const Values& guide, size_t skip = 0) {
    size_t kept = skip;
    for (size_t i = 0; i < guide.size(); ++i) {
      if (live_.contains(guide[i])) items[kept++] = items[skip + i];
    }
    items.resize(kept);
  }

  void keepLiveDefinitions(Values& values) {
    llvm::erase_if(values, [&](const Value* value) { return !live_.contains(value); });
  }

  void trim(Instruction& instruction) {
    if (instruction.op == Op::If) {
      for (Block& arm : instruction.blocks) keepLive(arm.yields, instruction.results);
    } else if (instruction.op == Op::Loop) {
      Block& body = instruction.blocks[0];
      for (Instruction* each : body.body) {
        if (each->op == Op::BreakIf) keepLive(each->operands, instruction.results, 1);
      }
      keepLive(instruction.operands, body.parameters);
      keepLive(body.yields, body.parameters);
      keepLiveDefinitions(body.parameters);
    } else if (classOf(instruction.op) == OpClass::Reads) {
      keepLive(instruction.fields, instruction.results);
    } else {
      return;
    }
    keepLiveDefinitions(instruction.results);
  }

  using Instructions = llvm::SmallVector<const Instruction*, 2>;

  llvm::DenseMap<const Instruction*, const Instruction*> parents_;
  llvm::DenseMap<const Instruction*, Instructions> exits_;
  llvm::DenseMap<const Memory*, Instructions> writers_;
  Instructions roots_;
  llvm::DenseSet<const Instruction*> needed_;
  llvm::DenseSet<const Value*> live_;
  Values work_;
};

}  // namespace

void removeDeadCode(Function& function) { Liveness(function.body).sweep(function.body); }

}  // namespace brcc::passes
