// A locked instruction takes twenty cycles, and hundreds if another core wants the same line.
#include "passes/cpu/own_accumulators.h"

#include "ir/rewriter.h"
#include "ir/verify.h"
#include "support/diagnostics.h"

namespace brcc::passes {
namespace {

using namespace ir;

Op operationOf(AtomicKind kind) {
  switch (kind) {
  case AtomicKind::Min: return Op::Min;
  case AtomicKind::Max: return Op::Max;
  case AtomicKind::And: return Op::And;
  case AtomicKind::Or: return Op::Or;
  default: return Op::Add;
  }
}

class AccumulatorOwner : public Rewriter {
public:
  AccumulatorOwner(Builder& builder, const analysis::Accumulated& owned)
      : Rewriter(builder), owned_(owned) {}

private:
  void rewrite(const Instruction& instruction) override {
    if (!owned_.contains(instruction.memory)) return copy(instruction);
    const Values operands = mapAll(instruction.operands);
    if (instruction.op == Op::Atomic) return update(instruction, operands[0], operands[1]);

    // Lanes may meet in one element, so they take turns.
    const Value* offsets = spill(operands[1]);
    const Value* terms = spill(operands[3]);
    const Value* mask = operands[2];
    const auto eachLane = [&](const Value* isOn) {
      b.repeat(b.constant(Scalar::U64, 0), b.constant(Scalar::U64, mask->type.lanes),
               [&](const Value* lane) {
                 b.when(isOn ? b.ne(laneOf(isOn, lane), 0) : b.boolean(true), [&] {
                   const Value* offset = b.convert(laneOf(offsets, lane), Scalar::U64);
                   update(instruction, b.add(operands[0], offset), laneOf(terms, lane));
                 });
               });
      return Values();
    };
    b.branch(
        b.unary(Op::All, mask), [&] { return eachLane(nullptr); },
        [&] { return eachLane(spill(b.convert(mask, Scalar::U32))); });
  }

  void update(const Instruction& atomic, const Value* index, const Value* term) {
    const Scalar stored = term->scalar();
    // There is no arithmetic on narrower types.
    const Scalar wide = bitsOf(stored) >= 32 ? stored
                        : isSigned(stored)   ? Scalar::I32
                                             : Scalar::U32;
    const Value* old = b.load(atomic.memory, atomic.fields, index)[0];
    const Value* fresh = b.binary(operationOf(owned_.at(atomic.memory)), b.convert(old, wide),
                                  b.convert(term, wide));
    b.store(atomic.memory, atomic.fields, index, b.convert(fresh, stored));
  }

  /// Puts the lanes of a vector where `laneOf` can index them.
  const Value* spill(const Value* vector) {
    const Memory*& array = arrays_[vector];
    if (!array)
      array =
          b.context().array(Memory::Kind::Shared, "lanes", vector->scalar(), vector->type.lanes);
    const bool isUniform = vector->isConstant() || vector->resultOf(Op::Splat);
    b.access(Op::StoreLanes, array, 0U, {b.constant(Scalar::U64, 0), vector}, 0,
             isUniform ? Attribute() : Hint::Spill);
    return vector;
  }

  const Value* laneOf(const Value* vector, const Value* lane) {
    return b.load(arrays_.at(vector), lane);
  }

  const analysis::Accumulated& owned_;
  llvm::DenseMap<const Value*, const Memory*> arrays_;
};

}  // namespace

Function ownAccumulators(Function function, const analysis::Accumulated& owned) {
  Builder builder(*function.context);
  AccumulatorOwner(builder, owned).run(function);
  if (const auto fault = verify(function))
    internalError("'own-accumulators' left invalid IR in '" + function.name + "': " + *fault);
  return function;
}

}  // namespace brcc::passes
