// Rows that are jammed read neighbouring columns, so each lane's elements mostly lie side by side.
// One short load for each lane, and a transposition, then stand for four gathers.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "ir/rewriter.h"
#include "passes/cpu/row_plan.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;
using Group = llvm::SmallVector<const Instruction*, kMergedColumns>;

/// Columns have offsets of 64 bits.
bool readsColumn(const Instruction& each) {
  return each.op == Op::Gather && !each.has(Hint::Cold) && each.memory->isReadOnly &&
         each.memory->kind == Memory::Kind::Buffer && each.memory->fields.size() == 1 &&
         each.operands[1]->scalar() == Scalar::U64;
}

class ColumnMerger : public Rewriter {
public:
  ColumnMerger(Builder& builder, const Block& body) : Rewriter(builder) { survey(body); }

  bool hasGroups() const { return !groups_.empty(); }

private:
  /// A group is loaded where its last member stands, so nothing before that may use the others.
  void survey(const Block& block) {
    Group open;
    for (const Instruction* each : block.body) {
      for (const Block& nested : each->blocks) survey(nested);
      if (!open.empty()) {
        forEachUse(*each, [&](const Value* value) {
          if (llvm::is_contained(open, value->definer)) open.clear();
        });
      }
      if (!readsColumn(*each)) continue;
      if (!open.empty() &&
          (open[0]->memory != each->memory || open[0]->operands[1] != each->operands[1]))
        open.clear();
      open.push_back(each);
      if (open.size() < kMergedColumns) continue;
      members_.insert(open.begin(), open.end());
      groups_[each] = std::exchange(open, {});
    }
  }

  const Memory* neighboursIn(const Memory& buffer) {
    Memory run = buffer;
    run.whole = &buffer;
    for (unsigned i = 1; i < kMergedColumns; ++i)
      run.fields.push_back({buffer.fields[0].scalar, i * buffer.elementSize});
    return b.context().add(std::move(run));
  }

  void rewrite(const Instruction& instruction) override {
    if (!members_.contains(&instruction)) return copy(instruction);
    const auto found = groups_.find(&instruction);
    if (found == groups_.end()) return;
    const Group& group = found->second;
    const Value* first = map(group[0]->operands[0]);
    const Value* offsets = map(instruction.operands[1]);
    const unsigned lanes = offsets->type.lanes;
    // A rotation reads its columns from right to left.
    const Value* last = map(instruction.operands[0]);
    const Value* descends = b.eq(b.add(last, kMergedColumns - 1), first);
    const Value* step = b.select(descends, b.constant(Scalar::U64, -1), 1);
    const Value* areNeighbours = b.boolean(true);
    for (const auto [i, member] : llvm::enumerate(group)) {
      areNeighbours =
          b.bitAnd(areNeighbours, b.eq(map(member->operands[0]), b.add(first, b.mul(step, i))));
    }

    const auto together = [&] {
      const Values columns = b.access(Op::Gather, neighboursIn(*instruction.memory), {0, 1, 2, 3},
                                      {b.select(descends, last, first), offsets}, lanes);
      Values ordered;
      for (const auto [column, mirrored] : llvm::zip(columns, llvm::reverse(columns)))
        ordered.push_back(b.select(descends, mirrored, column));
      return ordered;
    };
    const auto apart = [&] {
      return Values(llvm::map_range(group, [&](const Instruction* member) {
        return b.access(Op::Gather, member->memory, 0U, mapAll(member->operands), lanes,
                        Hint::Cold)[0];
      }));
    };
    for (const auto [member, value] :
         llvm::zip(group, b.branch(areNeighbours, together, apart, Hint::Likely)))
      bind(member->results, value);
  }

  llvm::DenseSet<const Instruction*> members_;
  /// By their last members.
  llvm::DenseMap<const Instruction*, Group> groups_;
};

}  // namespace

void mergeColumns(Function& function, const Target& /*target*/) {
  Builder builder(*function.context);
  ColumnMerger merger(builder, function.body);
  if (merger.hasGroups()) merger.run(function);
}

}  // namespace brcc::passes
