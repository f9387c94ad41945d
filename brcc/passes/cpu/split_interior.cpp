// A widened loop tests, at every access, whether all its lanes lie in the stretch of the row where
// that access is contiguous. In a cheap kernel the tests cost more than the arithmetic. So the
// stretch in which they all hold gets a loop of its own, without them. That loop also drops the
// clamps that do nothing there, and finds just once what is the same in every step.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include <optional>

#include "analysis/counters.h"
#include "analysis/periodic.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// In a costlier body the tests do not show, unless there are many.
constexpr uint64_t kHighestCost = 128;
constexpr uint64_t kCostOfTest = 4;
/// A second copy of a larger body would slow the compiler too much.
constexpr uint64_t kLargest = 4000;

/// A test in an inner loop is made in every turn, and its branch keeps the turn from being
/// scheduled as a whole.
constexpr uint64_t kWeightInLoop = 128;

/// A loop over `for (x = first; x < end; x += step)`, and the tests that its fast paths make.
class Row {
public:
  static std::optional<Row> match(const Instruction& loop) {
    if (loop.op != Op::Loop || loop.operands.size() != 1 || !loop.results.empty()) return {};
    const Block& body = loop.blocks[0];
    const Value* x = body.parameters[0];
    const Instruction* next = body.yields[0]->resultOf(Op::Add);
    if (x->type != Type{Scalar::I64} || !next || next->operands[0] != x ||
        !next->operands[1]->isConstant() || next->operands[1]->asSigned() <= 0 ||
        sizeOf(body) > kLargest) {
      return {};
    }
    Row row(loop, next->operands[1]->asSigned());
    if (!row.findExit()) return {};
    row.findOverlap();
    const uint64_t guarded = row.collectIn(body, 1);
    if (row.step == 1) row.findOwnColumns();
    if ((row.tests.empty() && row.resizes.empty()) ||
        costOf(body) > std::max(kHighestCost, 8 * guarded))
      return {};
    return row;
  }

  const Value* position;
  int64_t step;
  const Instruction* exit = nullptr;
  /// The position of the lanes, min(x, lastStep), where the last step overlaps the one before.
  const Value* lanesPosition = nullptr;
  const Value* lastStep = nullptr;
  /// The lanes that lie before the end of the row, min(end - x, step).
  const Value* lanesLeft = nullptr;
  /// Each is invariant, or compares the position with a bound that is.
  llvm::SetVector<const Value*> tests;
  /// By their results. They do nothing in a loop that keeps to its stream, as nearly all do.
  llvm::MapVector<const Value*, analysis::CounterClamp> clamps;
  /// These too. They are computed once for the whole interior.
  llvm::MapVector<const Value*, analysis::Periodic> periodic;
  /// In a row without lanes: the resizings of the position, and the clamps of their results.
  llvm::SetVector<const Value*> resizes;
  llvm::MapVector<const Value*, const Value*> lastColumns;

  const Value* end() const { return exit->operands[0]->definer->operands[0]; }
  bool isInvariant(const Value* value) const { return !inside_.contains(value->definer); }
  bool isPosition(const Value* value) const { return value == position || value == lanesPosition; }

private:
  Row(const Instruction& loop, int64_t step)
      : position(loop.blocks[0].parameters[0]), step(step), body_(&loop.blocks.front()) {
    walk(loop, [&](const Instruction& each) { inside_.insert(&each); });
  }

  /// The loop must do nothing that shows before `if (end <= x) break`, and have no other exit.
  bool findExit() {
    const auto isExit = [](const Instruction* each) { return each->op == Op::BreakIf; };
    if (llvm::count_if(body_->body, isExit) != 1) return false;
    exit = *llvm::find_if(body_->body, [](const Instruction* each) { return !isPure(each->op); });
    const Instruction* test = isExit(exit) ? exit->operands[0]->resultOf(Op::Le) : nullptr;
    return test && test->operands[1] == position && isInvariant(test->operands[0]);
  }

  void findOverlap() {
    for (const Instruction* each : body_->body) {
      if (each->op != Op::Min) continue;
      const Instruction* rest = each->operands[0]->resultOf(Op::Sub);
      if (rest && rest->operands[0] == end() && rest->operands[1] == position &&
          each->operands[1]->isConstant(step)) {
        lanesLeft = each->results[0];
      }
      const Value* bound = each->operands[each->operands[0] == position ? 1 : 0];
      if (lastStep || !llvm::is_contained(each->operands, position) || !isInvariant(bound))
        continue;
      lanesPosition = each->results[0];
      lastStep = bound;
    }
  }

  void findOwnColumns() {
    for (const Instruction* each : body_->body) {
      if (each->op == Op::Resize && !each->results[0]->isVector()) {
        const Instruction* column = each->operands[0]->resultOf(Op::Convert);
        if (column && column->operands[0] == position && isInvariant(each->operands[1]) &&
            isInvariant(each->operands[2])) {
          resizes.insert(each->results[0]);
        }
      }
      if (each->op == Op::Convert && each->results[0]->type == Type{Scalar::U64} &&
          lastColumns.contains(each->operands[0])) {
        lastColumns.insert({each->results[0], lastColumns.lookup(each->operands[0])});
      }
      for (size_t i = 0; each->op == Op::Min && i < 2; ++i) {
        if (resizes.contains(each->operands[i]) && isInvariant(each->operands[1 - i]))
          lastColumns[each->results[0]] = each->operands[1 - i];
      }
    }
  }

  /// Gives the cost of the fast paths that need no test in the interior, and of those tests.
  uint64_t collectIn(const Block& block, uint64_t weight) {
    uint64_t guarded = 0;
    for (const Instruction* each : block.body) {
      if (each->op == Op::If && each->has(Hint::Likely) && collect(each->operands[0]))
        guarded += weight * (kCostOfTest + costOf(each->blocks[0]));
      for (const analysis::CounterClamp& clamp : analysis::findCounterClamps(*each))
        if (isInvariant(clamp.end) && isInvariant(clamp.last)) clamps[clamp.result] = clamp;
      if (auto found = analysis::Periodic::match(
              *each, step, [&](const Value* value) { return isPosition(value); },
              [&](const Value* value) { return isInvariant(value); })) {
        periodic.insert({each->results[0], *std::move(found)});
      }
      for (const Block& nested : each->blocks)
        guarded += collectIn(nested, each->op == Op::Loop ? kWeightInLoop : weight);
    }
    return guarded;
  }

  /// Says whether it has found all the tests that a condition is made of.
  bool collect(const Value* condition) {
    const Instruction* both = condition->resultOf(Op::And);
    if (both && !isInvariant(condition)) {
      const bool hasFirst = collect(both->operands[0]);
      return collect(both->operands[1]) && hasFirst;
    }
    const Instruction* order = condition->resultOf(Op::Le);
    const auto isBound = [&](size_t i) {
      return order && isInvariant(order->operands[i]) && isPosition(order->operands[1 - i]);
    };
    if (!isInvariant(condition) && !isBound(0) && !isBound(1)) return false;
    tests.insert(condition);
    return true;
  }

  const Block* body_;
  llvm::DenseSet<const Instruction*> inside_;
};

class InteriorSplitter : public Rewriter {
public:
  using Rewriter::Rewriter;

  const Value* map(const Value* old) override {
    if (interior_ && old == interior_->lanesPosition) old = interior_->position;
    if (interior_ && old == interior_->lanesLeft) return b.constant(old->type, interior_->step);
    if (interior_ && (interior_->resizes.contains(old) || interior_->lastColumns.contains(old)))
      return b.convert(map(interior_->position), old->scalar());
    if (interior_ && repeated_.contains(old)) return repeated_[old];
    if (interior_ && interior_->clamps.contains(old))
      return b.convert(map(interior_->clamps.lookup(old).counter), old->scalar());
    return interior_ && interior_->tests.contains(old) ? b.boolean(true) : Rewriter::map(old);
  }

private:
  /// The positions at which all of a row's tests hold.
  struct Stretch {
    const Value* holds;
    const Value* first;
    const Value* last;
  };

  auto mapper() {
    return [this](const Value* old) { return Rewriter::map(old); };
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::If && instruction.has(Hint::Likely)) return copyLikely(instruction);
    const std::optional<Row> row = interior_ || isCold_ ? std::nullopt : Row::match(instruction);
    if (!row) return copy(instruction);
    const Value* end = map(row->end());
    const Stretch stretch = interiorOf(*row);
    const Block& body = instruction.blocks[0];

    b.loop(map(instruction.operands[0]), [&](const Values& x) {
      const Value* isReached = b.bitAnd(stretch.holds, b.le(stretch.first, x[0]));
      for (const analysis::Periodic& each : llvm::make_second_range(row->periodic))
        isReached = b.bitAnd(isReached, each.repeats(b, x[0], b.sub(end, 1), mapper()));
      bind(row->position, b.branch(
                              isReached, [&] { return runInterior(*row, body, x, stretch, end); },
                              [&] { return x; }));
      return inlineBlock(body);
    });
  }

  void copyLikely(const Instruction& branch) {
    const auto arm = [&](size_t i) {
      const llvm::SaveAndRestore compact(isCold_, isCold_ || i == 1);
      return inlineBlock(branch.blocks[i]);
    };
    bind(branch.results, b.branch(
                             map(branch.operands[0]), [&] { return arm(0); },
                             [&] { return arm(1); }, Hint::Likely));
  }

  Stretch interiorOf(const Row& row) {
    // The position cannot wrap, so once it has reached the first, it stays beyond it.
    Stretch stretch{b.boolean(true), b.constant(Scalar::I64, INT64_MIN),
                    b.constant(Scalar::I64, INT64_MAX - row.step)};
    if (row.lastStep) stretch.last = b.min(stretch.last, map(row.lastStep));
    if (row.lanesLeft) stretch.last = b.min(stretch.last, b.sub(map(row.end()), row.step));
    for (const Value* test : row.tests) {
      if (row.isInvariant(test)) {
        stretch.holds = b.bitAnd(stretch.holds, map(test));
      } else if (const Values& sides = test->definer->operands; row.isPosition(sides[0])) {
        stretch.last = b.min(stretch.last, map(sides[1]));
      } else {
        stretch.first = b.max(stretch.first, map(sides[0]));
      }
    }
    for (const Value* resized : row.resizes) {
      const Values& extents = resized->definer->operands;
      stretch.holds = b.bitAnd(stretch.holds, b.eq(map(extents[1]), map(extents[2])));
    }
    for (const auto& [result, last] : row.lastColumns)
      stretch.last = b.min(stretch.last, b.convert(map(last), Scalar::I64));
    for (const auto& [result, clamp] : row.clamps) {
      const Value* count = b.add(b.convert(map(clamp.last), Scalar::I64), 1);
      stretch.holds = b.bitAnd(stretch.holds, b.le(b.convert(map(clamp.end), Scalar::I64), count));
    }
    return stretch;
  }

  /// Gives the position that follows the interior.
  Values runInterior(const Row& row, const Block& body, const Values& start, const Stretch& stretch,
                     const Value* end) {
    const llvm::SaveAndRestore assume(interior_, &row);
    repeated_.clear();
    for (const auto& [old, each] : row.periodic) repeated_[old] = each.at(b, start[0], mapper());
    const Value* limit = b.min(b.add(stretch.last, 1), end);
    return b.loop(start, [&](const Values& x) {
      b.breakIf(b.le(limit, x[0]), x);
      bind(row.position, x);
      for (const Instruction* each : body.body) {
        if (each != row.exit) visit(*each);
      }
      return mapAll(body.yields);
    });
  }

  /// The row whose interior is being built.
  const Row* interior_ = nullptr;
  llvm::DenseMap<const Value*, const Value*> repeated_;
  /// In the unlikely arm of a branch, which gets no second loop.
  bool isCold_ = false;
};

}  // namespace

void splitInterior(Function& function, const Target& /*target*/) {
  Builder builder(*function.context);
  InteriorSplitter(builder).run(function);
}

}  // namespace brcc::passes
