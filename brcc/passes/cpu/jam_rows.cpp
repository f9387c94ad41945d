#include "passes/cpu/jam_rows.h"

#include <llvm/ADT/STLExtras.h>

#include "analysis/dependence.h"
#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;

class Row : public Rewriter {
public:
  Row(Builder& builder, Values position, const Value* exists)
      : Rewriter(builder), position_(std::move(position)), exists_(exists) {}

private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Position)
      return bind(instruction.results, position_[instruction.axis()]);
    if (instruction.op != Op::Store) return copy(instruction);
    b.when(exists_, [&] { copy(instruction); });
  }

  Values position_;
  const Value* exists_;
};

/// Every row makes every operation, and the builder shares those that come out equal. So only
/// control flow needs care here.
class Jammer {
public:
  Jammer(Builder& builder, const Block& body, bool interleaves)
      : b(builder), interleaves_(interleaves), byY_(body, [](const Instruction& each) {
          return each.op == Op::Position && each.axis() == 1;
        }) {}

  void addRow(const Values& position, const Value* exists) {
    rows_.emplace_back(b, position, exists);
  }

  void run(const Block& block, const Instruction* owner) {
    llvm::ArrayRef<Instruction*> rest = block.body;
    while (!rest.empty()) {
      // Rows follow each other, so that what one loads for itself takes a register only briefly.
      // But gathers of neighbouring columns can be merged only if they come before any use.
      const auto apart =
          rest.take_front(interleaves_ ? 1 : rest.size()).take_until([&](const Instruction* each) {
            return isShared(*each);
          });
      if (apart.empty()) share(*rest.front(), owner);
      for (Row& row : rows_) {
        for (const Instruction* each : apart) row.visit(*each);
      }
      rest = rest.drop_front(std::max<size_t>(apart.size(), 1));
    }
  }

private:
  bool isShared(const Instruction& each) const {
    return each.op == Op::BreakIf || (!each.blocks.empty() && !byY_.steers(each));
  }

  void share(const Instruction& control, const Instruction* owner) {
    b.setLocation(control.location);
    if (control.op != Op::BreakIf)
      return unpack(control.results, control.op == Op::If ? shareIf(control) : shareLoop(control));
    b.breakIf(rows_[0].map(control.operands[0]),
              pack(llvm::ArrayRef(control.operands).drop_front(), owner->results));
  }

  Values shareIf(const Instruction& branch) {
    const auto arm = [&](size_t i) {
      run(branch.blocks[i], &branch);
      return pack(branch.blocks[i].yields, branch.results);
    };
    return b.branch(
        rows_[0].map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); },
        branch.attribute);
  }

  Values shareLoop(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    return b.loop(pack(loop.operands, body.parameters), [&](const Values& parameters) {
      unpack(body.parameters, parameters);
      run(body, &loop);
      return pack(body.yields, body.parameters);
    });
  }

  /// Each row's form of each value, or just one where its target is the same for all rows.
  Values pack(llvm::ArrayRef<const Value*> values, const Values& targets) {
    Values packed;
    for (const auto [value, target] : llvm::zip_equal(values, targets)) {
      const size_t count = byY_.holdsFor(target) ? rows_.size() : 1;
      for (size_t i = 0; i < count; ++i) packed.push_back(rows_[i].map(value));
    }
    return packed;
  }

  void unpack(const Values& targets, llvm::ArrayRef<const Value*> packed) {
    for (const Value* target : targets) {
      const size_t count = byY_.holdsFor(target) ? rows_.size() : 1;
      for (auto [i, row] : llvm::enumerate(rows_)) row.bind(target, packed[i % count]);
      packed = packed.drop_front(count);
    }
  }

  Builder& b;
  bool interleaves_;
  analysis::Dependence byY_;
  std::deque<Row> rows_;
};

}  // namespace

void jamRows(Builder& b, const Block& body, const Values& position, const RowPlan& plan,
             const Value* lastRow) {
  Jammer jammer(b, body, plan.readsColumns);
  jammer.addRow(position, b.boolean(true));
  const Value* below = b.sub(lastRow, position[1]);
  for (unsigned i = 1; i < plan.jammedRows; ++i) {
    Values at = position;
    at[1] = b.add(at[1], b.min(below, i));
    jammer.addRow(at, b.le(i, below));
  }
  jammer.run(body, nullptr);
}

}  // namespace brcc::passes
