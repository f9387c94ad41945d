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
  Jammer(Builder& builder, const Block& body)
      : b(builder), byY_(body, [](const Instruction& each) {
          return each.op == Op::Position && each.axis() == 1;
        }) {}

  void addRow(const Values& position, const Value* exists) {
    rows_.emplace_back(b, position, exists);
  }

  void run(const Block& block, const Instruction* owner) {
    for (const Instruction* each : block.body) {
      b.setLocation(each->location);
      if (each->op == Op::BreakIf) {
        b.breakIf(rows_[0].map(each->operands[0]),
                  pack(llvm::ArrayRef(each->operands).drop_front(), owner->results));
      } else if (each->blocks.empty() || byY_.steers(*each)) {
        for (Row& row : rows_) row.visit(*each);
      } else {
        unpack(each->results, each->op == Op::If ? shareIf(*each) : shareLoop(*each));
      }
    }
  }

private:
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
  analysis::Dependence byY_;
  std::deque<Row> rows_;
};

}  // namespace

void jamRows(Builder& b, const Block& body, const Values& position, unsigned count,
             const Value* lastRow) {
  Jammer jammer(b, body);
  jammer.addRow(position, b.boolean(true));
  const Value* below = b.sub(lastRow, position[1]);
  for (unsigned i = 1; i < count; ++i) {
    Values at = position;
    at[1] = b.add(at[1], b.min(below, i));
    jammer.addRow(at, b.le(i, below));
  }
  jammer.run(body, nullptr);
}

}  // namespace brcc::passes
