// Runs neighbouring instances in the lanes of vectors.
//
// Uniform values and uniform control flow stay as they are. Everything else gets lanes, and runs
// for all of them: operations cannot trap and indices are clamped, so a lane that is switched off
// may compute what it likes. The mask matters only where that could be seen: in stores, in the
// results of a branch, and in the results and the end of a loop.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "passes/cpu/widener.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// An arm that costs more is skipped when no lane takes it. Every loop costs more, as it must: a
/// uniform loop that no instance would enter need not end.
constexpr uint64_t kCostOfUnguardedArm = 10;

bool isMultipleOf(const Value* count, unsigned lanes) {
  if (const Instruction* masked = count->resultOf(Op::And)) count = masked->operands[1];
  return count->isConstant() && count->payload % lanes == 0;
}

/// In `while (n < limit && ...)` the uniform part becomes a plain exit, and stays out of the mask.
/// Gives the rest of the condition for leaving.
const Value* splitOffUniformExit(Builder& b, const Value* leaves, const Values& results) {
  const Instruction* inverse = leaves->resultOf(Op::Not);
  const Instruction* both = inverse ? inverse->operands[0]->resultOf(Op::And) : nullptr;
  for (size_t i = 0; both && i < 2; ++i) {
    if (const Instruction* uniform = both->operands[i]->resultOf(Op::Splat)) {
      b.breakIf(b.bitNot(uniform->operands[0]), results);
      return b.bitNot(both->operands[1 - i]);
    }
  }
  return leaves;
}

}  // namespace

Widener::Widener(Builder& builder, const Function& function, const Target& target)
    : Rewriter(builder),
      lanes_(target.lanes),
      remarks_(target.remarks),
      varying_(function.body,
               [](const Instruction& each) {
                 return each.op == Op::Sweep || analysis::isPerInstance(each);
               }),
      fromData_(function.body,
                [&](const Instruction& each) {
                  return each.memory && !each.results.empty() && varying_.holdsFor(each.results[0]);
                }),
      affine_(builder) {}

/// An affine value is computed where it is used. A wide load does not use it, so its conversions
/// and clamps end up in the path for the border alone.
const Value* Widener::map(const Value* old) {
  if (old->kind != Value::Kind::Result || !facts_.contains(old)) return Rewriter::map(old);
  const Instruction& definer = *old->definer;
  return b.pure(definer.op, old->scalar(), mapAll(definer.operands), definer.attribute);
}

Values Widener::operandsOf(const Instruction& instruction, const Value* moving) {
  return Values(llvm::map_range(instruction.operands, [&](const Value* operand) {
    return varying_.holdsFor(operand) ? moving : map(operand);
  }));
}

bool Widener::deferIfAffine(const Instruction& instruction) {
  const auto varies = [&](const Value* operand) { return varying_.holdsFor(operand); };
  if (instruction.op == Op::Select && instruction.has(Hint::Likely)) {
    // Whatever its second arm is, that is left to the path for the border.
    const auto first = facts_.find(instruction.operands[1]);
    if (first == facts_.end() || varies(instruction.operands[0])) return false;
    auto fact = first->second;
    fact.holds = b.bitAnd(fact.holds, map(instruction.operands[0]));
    facts_[instruction.results[0]] = fact;
    return true;
  }
  if (llvm::count_if(instruction.operands, varies) != 1) return false;
  const auto known = facts_.find(*llvm::find_if(instruction.operands, varies));
  if (known == facts_.end()) return false;
  const auto fact = affine_.derive(instruction, known->second, operandsOf(instruction, nullptr));
  if (!fact || fact->holds->isConstant(0)) return false;
  facts_[instruction.results[0]] = *fact;
  return true;
}

void Widener::rewrite(const Instruction& instruction) {
  if (instruction.op == Op::Sweep) return widenSweep(instruction);
  if (!active_) return instruction.op == Op::If ? chooseSweeps(instruction) : copy(instruction);
  if (instruction.memory && instruction.memory->kind == Memory::Kind::Private) {
    return widenPrivate(instruction);
  }
  switch (instruction.op) {
  case Op::If: return widenIf(instruction);
  case Op::Loop: return widenLoop(instruction);
  case Op::Load: return widenLoad(instruction);
  case Op::Store: return widenStore(instruction);
  case Op::Atomic: return widenAtomic(instruction);
  default:
    if (!deferIfAffine(instruction)) copy(instruction);
  }
}

Values Widener::spread(Values values) {
  for (const Value*& value : values) value = b.splat(value, lanes_);
  return values;
}

Values Widener::shapeLike(Values values, llvm::ArrayRef<const Value*> old) {
  for (auto [value, model] : llvm::zip_equal(values, old)) {
    if (varying_.holdsFor(model)) value = b.splat(value, lanes_);
  }
  return values;
}

void Widener::chooseSweeps(const Instruction& branch) {
  const auto arm = [&](size_t i) {
    const llvm::SaveAndRestore compact(isCold_, isCold_ || (i == 1 && branch.has(Hint::Likely)));
    const llvm::SaveAndRestore silent(remarks_, isCold_ ? nullptr : remarks_);
    return inlineBlock(branch.blocks[i]);
  };
  bind(branch.results, b.branch(
                           map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); },
                           branch.attribute));
}

// The last step of a sweep ends where the sweep does. It overlaps the step before it, and the lanes
// that have run already are off. So its loads are as wide as any others.
void Widener::widenSweep(const Instruction& sweep) {
  const Block& body = sweep.blocks[0];
  const Value* count = map(sweep.operands[1]);
  const Value* first = b.convert(map(sweep.operands[0]), Scalar::I64);
  const Value* end = b.add(first, b.convert(count, Scalar::I64));
  const bool isAlwaysFull = lanes_ == 1 || isMultipleOf(count, lanes_);
  const auto runStep = [&](const Value* next) {
    const Value* lastFull = b.sub(end, lanes_);
    firstPosition_ = isAlwaysFull ? next : b.min(next, b.max(first, lastFull));
    const Value* x = b.convert(firstPosition_, Scalar::U32);
    if (lanes_ > 1) {
      isFull_ = isAlwaysFull ? b.boolean(true) : b.le(next, lastFull);
      const Value* done = b.convert(b.sub(next, firstPosition_), Scalar::U32);
      const Value* left = b.convert(b.min(b.sub(end, next), lanes_), Scalar::U32);
      active_ = inside_ =
          isAlwaysFull ? b.splat(isFull_, lanes_) : b.lt(b.sub(b.laneIndex(lanes_), done), left);
      facts_[body.parameters[0]] = affine_.position();
      x = b.add(x, b.laneIndex(lanes_));
    }
    bind(body.parameters, x);
    inlineBlock(body);
    active_ = nullptr;
  };
  // A step with loops keeps the form of a row, so that it can get an interior.
  if (count->isConstant(lanes_) && !contains(sweep, Op::Loop)) return runStep(first);
  b.loop(first, [&](Values next) {
    b.breakIf(b.le(end, next[0]), {});
    runStep(next[0]);
    return Values{b.add(next[0], lanes_)};
  });
}

/// In an arm that only loads and computes, sums of the position are taken for indices, which cost
/// nothing in the interior.
bool Widener::isCheap(const Block& arm) const {
  const bool isPlain = llvm::all_of(
      arm.body, [](const Instruction* each) { return isPure(each->op) || each->op == Op::Load; });
  const auto counts = [&](const Instruction& each) {
    return !isPlain ||
           !llvm::is_contained({Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max, Op::Convert},
                               each.op) ||
           !isInteger(each.results[0]->scalar()) || fromData_.holdsFor(each.results[0]);
  };
  return costOf(arm, counts) <= kCostOfUnguardedArm;
}

Values Widener::runArm(const Block& arm, const Value* condition) {
  const llvm::SaveAndRestore narrow(active_, b.bitAnd(active_, condition));
  const auto run = [&] { return spread(inlineBlock(arm)); };
  if (isCheap(arm)) return run();
  return b.branch(b.unary(Op::Any, active_), run, [&] {
    Values unused;
    for (const Value* yield : arm.yields)
      unused.push_back(b.constant({yield->scalar(), lanes_}, 0));
    return unused;
  });
}

void Widener::widenIf(const Instruction& branch) {
  const Value* condition = map(branch.operands[0]);
  const auto arm = [&](size_t i) {
    return shapeLike(inlineBlock(branch.blocks[i]), branch.results);
  };
  if (!condition->isVector()) {
    return bind(
        branch.results,
        b.branch(condition, [&] { return arm(0); }, [&] { return arm(1); }, branch.attribute));
  }
  Values results = runArm(branch.blocks[0], condition);
  const Value* otherwise = b.bitNot(condition);
  const auto merge = [&](const Values& others) {
    Values merged;
    for (const auto [a, other] : llvm::zip(results, others))
      merged.push_back(b.select(condition, a, other));
    return merged;
  };
  if (branch.has(Hint::Likely)) {
    const Value* isUnanimous = b.bitNot(b.unary(Op::Any, b.bitAnd(active_, otherwise)));
    return bind(branch.results,
                b.branch(
                    isUnanimous, [&] { return results; },
                    [&] { return merge(runArm(branch.blocks[1], otherwise)); }, Hint::Likely));
  }
  if (remarks_) remarks_->report(branch.location, Diag::BranchRemark, "branch");
  bind(branch.results, merge(runArm(branch.blocks[1], otherwise)));
}

// A lane that has left keeps computing, and its results wait in parameters of their own. So only
// the values that are used after the loop are blended, and only at the exits.
void Widener::widenLoop(const Instruction& loop) {
  const Block& body = loop.blocks[0];
  const bool diverges = varying_.steers(loop);
  Values initial = shapeLike(mapAll(loop.operands), body.parameters);
  if (diverges) {
    if (remarks_) remarks_->report(loop.location, Diag::BranchRemark, "loop");
    for (const Value* result : loop.results)
      initial.push_back(b.constant({result->scalar(), lanes_}, 0));
    initial.push_back(active_);
  }
  const llvm::SaveAndRestore outer(active_);
  const llvm::SaveAndRestore inside(isInLoop_, true);
  bind(loop.results, b.loop(initial, [&](Values parameters) {
    if (diverges) active_ = parameters.pop_back_val();
    Values kept(llvm::drop_begin(parameters, body.parameters.size()));
    parameters.truncate(body.parameters.size());
    bind(body.parameters, parameters);

    for (const Instruction* instruction : body.body) {
      if (instruction->op != Op::BreakIf) {
        visit(*instruction);
        continue;
      }
      const Value* leaves = map(instruction->operands[0]);
      Values results =
          shapeLike(mapAll(llvm::ArrayRef(instruction->operands).drop_front()), loop.results);
      for (auto [result, earlier] : llvm::zip(results, kept))
        result = b.select(active_, result, earlier);
      if (leaves->isVector()) {
        leaves = splitOffUniformExit(b, leaves, results);
        kept = results;
        active_ = b.bitAnd(active_, b.bitNot(leaves));
        leaves = b.bitNot(b.unary(Op::Any, active_));
      }
      b.breakIf(leaves, results);
    }

    Values next = shapeLike(mapAll(body.yields), body.parameters);
    next.append(kept);
    if (diverges) next.push_back(active_);
    return next;
  }));
}

void widen(Function& function, const Target& target) {
  Builder builder(*function.context);
  Widener(builder, function, target).run(function);
}

}  // namespace brcc::passes
