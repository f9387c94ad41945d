// A locked instruction takes twenty cycles, and hundreds if another core wants the same line.
//
// Lanes may meet in one element, so plain updates have to take turns. Done at once, each would wait
// for its index to leave the vector. So the lanes join a queue, which a tight loop works off.
// Updates of two neighbouring elements have a queue of their own, and are made as one.
#include "passes/cpu/own_accumulators.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "analysis/neighbours.h"
#include "ir/rewriter.h"
#include "ir/verify.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// A queue is worked off once it has this many. Shorter ones would not repay starting the loop.
constexpr unsigned kLongQueue = 256;

Op operationOf(AtomicKind kind) {
  switch (kind) {
  case AtomicKind::Min: return Op::Min;
  case AtomicKind::Max: return Op::Max;
  case AtomicKind::And: return Op::And;
  case AtomicKind::Or: return Op::Or;
  default: return Op::Add;
  }
}

/// There is no arithmetic on narrower types.
Scalar atLeastAWord(Scalar stored) {
  return bitsOf(stored) >= 32 ? stored : integerOf(32, isSigned(stored));
}

class AccumulatorOwner : public Rewriter {
public:
  AccumulatorOwner(Builder& builder, const analysis::Accumulated& owned)
      : Rewriter(builder), owned_(owned) {}

  void rewriteBody(const Block& body) {
    survey(body, nullptr);
    for (Queue& queue : llvm::make_second_range(queues_)) open(queue);
    inlineBlock(body);
    for (const Queue& queue : llvm::make_second_range(queues_)) workOff(queue);
  }

private:
  /// A field of a scatter, and how many of its elements each update takes.
  using Destination = std::tuple<const Memory*, unsigned, unsigned>;

  struct Queue {
    const Instruction* firstAtomic = nullptr;
    /// The term of every update, or null if they differ.
    const Value* constant = nullptr;
    bool holdsPairs = false;
    /// Each atomic runs at most once between two looks at the length.
    uint64_t room = kLongQueue;
    const Memory* length = nullptr;
    const Memory* indices = nullptr;
    const Memory* terms = nullptr;
  };

  static Destination destinationOf(const Instruction& atomic, unsigned elements = 1) {
    return {atomic.memory, atomic.fields[0], elements};
  }

  /// `turn` is the body of the innermost loop.
  void survey(const Block& block, const Block* turn) {
    for (const Instruction* each : block.body) {
      for (const Block& nested : each->blocks)
        survey(nested, each->op == Op::Loop ? &nested : turn);
      if (each->op != Op::AtomicLanes || !owned_.contains(each->memory)) continue;
      const Value* term = each->operands[3];
      Queue& queue = queues_[destinationOf(*each)];
      if (!queue.firstAtomic) queue = {each, term->isConstant() ? term : nullptr};
      if (queue.constant != term) queue.constant = nullptr;
      queue.room += term->type.lanes;
      if (turn) looksBefore_[turn->body.front()].insert(destinationOf(*each));
    }
    findPairs(block, turn);
  }

  void findPairs(const Block& block, const Block* turn) {
    const auto isOfNumbers = [&](const Instruction& each) {
      return owned_.contains(each.memory) && each.memory->fields.size() == 1 &&
             each.memory->elementSize >= 4;
    };
    for (const analysis::Neighbours pair : analysis::findNeighbours(block, isOfNumbers)) {
      const bool isLeftFirst = pair.left->results[0]->id < pair.right->results[0]->id;
      postponed_.insert(isLeftFirst ? pair.left : pair.right);
      pairs_[isLeftFirst ? pair.right : pair.left] = pair;
      const Destination destination = destinationOf(*pair.left, 2);
      Queue& queue = queues_[destination];
      queue.firstAtomic = pair.left;
      queue.holdsPairs = true;
      queue.room += pair.left->results[0]->type.lanes;
      if (turn) looksBefore_[turn->body.front()].insert(destination);
    }
  }

  void open(Queue& queue) {
    const auto array = [&](const char* name, Scalar scalar, uint64_t count) {
      return b.context().array(Memory::Kind::Shared, name, scalar, count);
    };
    queue.length = array("queued", Scalar::U64, 1);
    queue.indices = array("indices", Scalar::U32, queue.room);
    if (!queue.constant) {
      queue.terms = array("terms", atLeastAWord(queue.firstAtomic->results[0]->scalar()),
                          queue.holdsPairs ? 2 * queue.room : queue.room);
    }
    b.store(queue.length, zero(), zero());
  }

  void rewrite(const Instruction& instruction) override {
    for (const Destination& destination : looksBefore_.lookup(&instruction)) {
      const Queue& queue = queues_[destination];
      b.when(b.le(kLongQueue, b.load(queue.length, zero())), [&] { workOff(queue); });
    }
    if (!owned_.contains(instruction.memory)) return copy(instruction);
    if (postponed_.contains(&instruction)) return;
    if (pairs_.contains(&instruction)) return enqueuePair(pairs_[&instruction]);
    if (instruction.op == Op::AtomicLanes) return enqueue(instruction);
    update(instruction, map(instruction.operands[0]), map(instruction.operands[1]));
  }

  /// An index, computed in the 32 bits that it is known to fit in.
  const Value* shortened(const Value* old) {
    for (const Op op : {Op::Add, Op::Mul}) {
      const Instruction* step = old->resultOf(op);
      if (step && old->isVector() && old->scalar() == Scalar::U64)
        return b.binary(op, shortened(step->operands[0]), shortened(step->operands[1]));
    }
    if (const Instruction* splat = old->resultOf(Op::Splat)) old = splat->operands[0];
    const Instruction* conversion = old->resultOf(Op::Convert);
    if (conversion && conversion->operands[0]->scalar() == Scalar::U32)
      old = conversion->operands[0];
    return b.convert(map(old), Scalar::U32);
  }

  const Value* indexOf(const Instruction& atomic) {
    return b.splat(b.add(shortened(atomic.operands[0]), shortened(atomic.operands[1])),
                   atomic.results[0]->type.lanes);
  }

  void enqueuePair(analysis::Neighbours pair) {
    const Value* index = indexOf(*pair.left);
    const unsigned lanes = index->type.lanes;
    const auto together = [&] {
      const Queue& queue = queues_[destinationOf(*pair.left, 2)];
      const Value* end = b.load(queue.length, zero());
      b.access(Op::StoreLanes, queue.indices, 0U, {end, index}, 0);
      const Values terms{map(pair.left->operands[3]), map(pair.right->operands[3])};
      for (const unsigned first : {0U, lanes}) {
        llvm::SmallVector<unsigned, 16> picks;
        for (unsigned at = first; at < first + lanes; ++at)
          picks.push_back(at % 2 * lanes + at / 2);
        b.access(Op::StoreLanes, queue.terms, 0U,
                 {b.add(b.mul(end, 2), first), b.shuffle(terms, picks)}, 0);
      }
      b.store(queue.length, zero(), b.add(end, lanes));
      return Values();
    };
    const auto apart = [&] { return enqueue(*pair.left), enqueue(*pair.right), Values(); };
    const Value* areOn = b.bitAnd(map(pair.left->operands[2]), map(pair.right->operands[2]));
    const Value* areBeside = b.eq(b.add(index, 1), indexOf(*pair.right));
    b.branch(b.unary(Op::All, b.bitAnd(areOn, areBeside)), together, apart);
  }

  void enqueue(const Instruction& atomic) {
    const Queue& queue = queues_[destinationOf(atomic)];
    const Value* mask = map(atomic.operands[2]);
    const unsigned lanes = mask->type.lanes;
    llvm::SmallVector<std::pair<const Memory*, const Value*>, 2> columns{
        {queue.indices, indexOf(atomic)}};
    if (queue.terms) {
      columns.emplace_back(queue.terms,
                           b.convert(map(atomic.operands[3]), queue.terms->fields[0].scalar));
    }

    const Value* end = b.load(queue.length, zero());
    const auto all = [&] {
      for (const auto& [array, values] : columns)
        b.access(Op::StoreLanes, array, 0U, {end, values}, 0);
      return Values{b.constant(Scalar::U32, lanes)};
    };
    const auto some = [&] {
      const Value* ones = b.convert(mask, Scalar::U32);
      for (const auto& [array, values] : columns) {
        if (array->elementSize == 4) {
          b.access(Op::StorePacked, array, 0U, {end, mask, values}, 0, Hint::Spill);
        } else {
          const Value* places = b.sub(b.unary(Op::PrefixSum, ones), ones);
          b.access(Op::Scatter, array, 0U, {end, places, mask, values}, 0);
        }
      }
      return Values{b.unary(Op::Sum, ones)};
    };
    const Value* added = b.branch(b.unary(Op::All, mask), all, some)[0];
    b.store(queue.length, zero(), b.add(end, b.convert(added, Scalar::U64)));
  }

  void workOff(const Queue& queue) {
    b.repeat(zero(), b.load(queue.length, zero()), [&](const Value* at) {
      const Value* index = b.convert(b.load(queue.indices, at), Scalar::U64);
      if (queue.holdsPairs) return updatePair(queue, index, b.mul(at, 2));
      update(*queue.firstAtomic, index,
             queue.terms ? b.load(queue.terms, at) : b.lane(queue.constant, 0));
    });
    b.store(queue.length, zero(), zero());
  }

  void updatePair(const Queue& queue, const Value* index, const Value* firstTerm) {
    const Memory* scatter = queue.firstAtomic->memory;
    const Value* terms = b.access(Op::LoadLanes, queue.terms, 0U, firstTerm, 2)[0];
    const Value* old = b.access(Op::LoadLanes, scatter, 0U, index, 2)[0];
    b.access(Op::StoreLanes, scatter, 0U,
             {index, b.binary(operationOf(owned_.at(scatter)), old, terms)}, 0);
  }

  void update(const Instruction& atomic, const Value* index, const Value* term) {
    const Scalar stored = atomic.results[0]->scalar();
    const Scalar wide = atLeastAWord(stored);
    const Value* old = b.load(atomic.memory, atomic.fields, index)[0];
    const Value* fresh = b.binary(operationOf(owned_.at(atomic.memory)), b.convert(old, wide),
                                  b.convert(term, wide));
    b.store(atomic.memory, atomic.fields, index, b.convert(fresh, stored));
  }

  const Value* zero() { return b.constant(Scalar::U64, 0); }

  const analysis::Accumulated& owned_;
  llvm::MapVector<Destination, Queue> queues_;
  /// A pair joins its queue at the later of its two atomics.
  llvm::DenseMap<const Instruction*, analysis::Neighbours> pairs_;
  llvm::DenseSet<const Instruction*> postponed_;
  /// For the first instruction of a loop, the queues that its turns add to.
  llvm::DenseMap<const Instruction*, llvm::SmallSetVector<Destination, 2>> looksBefore_;
};

}  // namespace

Function ownAccumulators(Function function, const analysis::Accumulated& owned) {
  Builder builder(*function.context);
  function.body = builder.block(
      [&] { return AccumulatorOwner(builder, owned).rewriteBody(function.body), Values(); });
  removeDeadCode(function);
  if (const auto fault = verify(function))
    internalError("'own-accumulators' left invalid IR in '" + function.name + "': " + *fault);
  return function;
}

}  // namespace brcc::passes
