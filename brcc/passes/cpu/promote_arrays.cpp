// A small matrix is an array, and its arithmetic is loops. Once those are unrolled, every index is
// a constant, and each cell can be a value like any other. Later passes then see the arithmetic.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/dependence.h"
#include "ir/rewriter.h"
#include "passes/cpu/unroller.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

constexpr uint64_t kMostCells = 36;
/// The instructions that unrolling may visit, most of which fold away.
constexpr uint64_t kMostUnrolled = 16'000;

using Arrays = llvm::DenseSet<const Memory*>;

/// The small private arrays whose indices all pass a test.
Arrays arraysIndexedBy(const Function& function, llvm::function_ref<bool(const Value*)> passes) {
  Arrays accepted;
  Arrays refused;
  walk(function.body, [&](const Instruction& each) {
    const Memory* array = each.memory;
    if (!array || array->kind != Memory::Kind::Private || array->count > kMostCells) return;
    (each.op != Op::Atomic && passes(each.operands[0]) ? accepted : refused).insert(array);
  });
  for (const Memory* array : refused) accepted.erase(array);
  return accepted;
}

class Promoter : public Rewriter {
public:
  Promoter(Builder& builder, Arrays arrays) : Rewriter(builder), arrays_(std::move(arrays)) {}

private:
  using Cell = std::pair<const Memory*, uint64_t>;
  using Cells = llvm::SmallSetVector<Cell, 16>;

  static Cell cellOf(const Instruction& access) {
    return {access.memory, access.operands[0]->payload};
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::If) return rewriteIf(instruction);
    if (instruction.op == Op::Loop) return rewriteLoop(instruction);
    if (instruction.op == Op::BreakIf) {
      return b.breakIf(map(instruction.operands[0]),
                       withCells(llvm::ArrayRef(instruction.operands).drop_front(), *carried_));
    }
    if (!arrays_.contains(instruction.memory)) return copy(instruction);
    if (instruction.op == Op::Load) return bind(instruction.results, read(cellOf(instruction)));
    contents_[cellOf(instruction)] = map(instruction.operands[1]);
  }

  const Value* read(Cell cell) {
    const Value* known = contents_.lookup(cell);
    return known ? known : b.constant(cell.first->fields[0].scalar, 0);
  }

  Cells storedIn(const Instruction& control) const {
    Cells cells;
    walk(control, [&](const Instruction& each) {
      if (each.op == Op::Store && arrays_.contains(each.memory)) cells.insert(cellOf(each));
    });
    return cells;
  }

  Values withCells(llvm::ArrayRef<const Value*> old, const Cells& cells) {
    Values values = mapAll(old);
    for (const Cell& cell : cells) values.push_back(read(cell));
    return values;
  }

  void bindWithCells(const Values& old, const Cells& cells, llvm::ArrayRef<const Value*> values) {
    bind(old, values.take_front(old.size()));
    // A loop without an exit has no results, and what follows it never runs.
    for (const Cell& cell : cells) contents_.erase(cell);
    for (const auto [cell, value] : llvm::zip(cells, values.drop_front(old.size())))
      contents_[cell] = value;
  }

  void rewriteIf(const Instruction& branch) {
    const Cells cells = storedIn(branch);
    const auto arm = [&](size_t i) {
      const Values before = withCells({}, cells);
      inlineBlock(branch.blocks[i]);
      const Values yields = withCells(branch.blocks[i].yields, cells);
      bindWithCells({}, cells, before);
      return yields;
    };
    bindWithCells(branch.results, cells,
                  b.branch(
                      map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); },
                      branch.attribute));
  }

  void rewriteLoop(const Instruction& loop) {
    const Block& body = loop.blocks[0];
    const Cells cells = storedIn(loop);
    const llvm::SaveAndRestore enter(carried_, &cells);
    bindWithCells(loop.results, cells,
                  b.loop(withCells(loop.operands, cells), [&](const Values& parameters) {
                    bindWithCells(body.parameters, cells, parameters);
                    inlineBlock(body);
                    return withCells(body.yields, cells);
                  }));
  }

  Arrays arrays_;
  llvm::DenseMap<Cell, const Value*> contents_;
  /// The cells that the innermost loop stores to.
  const Cells* carried_ = nullptr;
};

}  // namespace

void promoteArrays(Function& function, const Target& target) {
  const analysis::Dependence unknown(function.body, [](const Instruction& each) {
    return each.memory || each.operands.empty() ||
           llvm::any_of(each.operands, [](auto* v) { return v->kind == Value::Kind::Argument; });
  });
  const Arrays counted = arraysIndexedBy(function, [&](auto* i) { return !unknown.holdsFor(i); });
  if (counted.empty()) return;

  const auto indexesArray = [&](const Instruction& loop) {
    bool indexes = false;
    walk(loop, [&](const Instruction& each) {
      indexes |= counted.contains(each.memory) && !each.operands[0]->isConstant();
    });
    return indexes;
  };
  uint64_t visited = 0;
  Function unrolled = function;
  unrollLoops(unrolled, indexesArray, [&](const Instruction& loop, unsigned turns) {
    return (visited += turns * sizeOf(loop.blocks[0])) <= kMostUnrolled;
  });
  Arrays promoted = arraysIndexedBy(unrolled, std::mem_fn<bool() const>(&Value::isConstant));
  if (visited > kMostUnrolled || promoted.empty()) return;

  function = std::move(unrolled);
  Builder builder(*function.context);
  Promoter(builder, std::move(promoted)).run(function);
  simplify(function, target);
}

}  // namespace brcc::passes
