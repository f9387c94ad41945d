// Widens loads and stores. An index is uniform, contiguous or arbitrary, in order of cost. Where
// that is known only at run time, the code tests for it.
#include <llvm/ADT/STLExtras.h>

#include "passes/widener.h"

namespace brcc::passes {

using namespace ir;

void Widener::remark(const Instruction& instruction, const char* access) {
  if (remarks_)
    remarks_->report(instruction.location, Diag::GatherRemark, instruction.memory->name, access);
}

const Value* Widener::areAllActive() {
  return active_ == inside_ ? isFull_ : b.unary(Op::All, active_);
}

const Value* Widener::firstIndex(const Affine& fact) {
  return b.convert(b.add(firstPosition_, fact.offset), Scalar::U64);
}

Widener::Address Widener::addressOf(const Value* index) {
  const Value* base = b.constant(Scalar::U64, 0);
  while (const Instruction* sum = index->resultOf(Op::Add)) {
    const bool isFirstUniform = !varying_.holdsFor(sum->operands[0]);
    if (!isFirstUniform && varying_.holdsFor(sum->operands[1])) break;
    base = b.add(base, map(sum->operands[isFirstUniform ? 0 : 1]));
    index = sum->operands[isFirstUniform ? 1 : 0];
  }
  const Instruction* conversion = index->resultOf(Op::Convert);
  if (conversion && conversion->operands[0]->scalar() == Scalar::U32)
    index = conversion->operands[0];
  return {base, b.splat(map(index), lanes_)};
}

void Widener::widenLoad(const Instruction& load) {
  const Value* index = load.operands[0];
  if (!varying_.holdsFor(index)) return copy(load);
  const auto known = facts_.find(index);
  if (known == facts_.end()) return bind(load.results, loadUnknown(load));

  const Affine fact = known->second;
  const auto border = [&] {
    const Address at = addressOf(index);
    return b.access(Op::Gather, load.memory, load.fields, {at.base, at.offsets}, lanes_, kCold);
  };
  bind(load.results, b.branch(
                         affine_.covers(fact, firstPosition_, lanes_),
                         [&] {
                           return b.access(Op::LoadLanes, load.memory, load.fields,
                                           firstIndex(fact), lanes_);
                         },
                         border, kLikely));
}

/// An index that is computed from the position, in a way that the analysis cannot follow, often
/// still turns out contiguous or uniform. Looking costs far less than the gather.
Values Widener::loadUnknown(const Instruction& load) {
  const Address at = addressOf(load.operands[0]);
  const auto gather = [&] {
    return b.access(Op::Gather, load.memory, load.fields, {at.base, at.offsets}, lanes_);
  };
  remark(load, "load");
  if (fromData_.holdsFor(load.operands[0])) return gather();

  const Value* offset = b.lane(at.offsets, 0);
  const Value* first = b.add(at.base, b.convert(offset, Scalar::U64));
  const Value* steps = b.convert(b.laneIndex(lanes_), offset->scalar());
  const auto unlessUniform = [&] {
    return b.branch(
        b.unary(Op::All, b.eq(at.offsets, offset)),
        [&] { return spread(b.load(load.memory, load.fields, first)); }, gather);
  };
  return b.branch(
      b.unary(Op::All, b.eq(at.offsets, b.add(offset, steps))),
      [&] { return b.access(Op::LoadLanes, load.memory, load.fields, first, lanes_); },
      unlessUniform);
}

/// No other thread sees an array, so the lanes that are off can write back what they found.
void Widener::storeBlended(const Memory* array, const Value* index, const Value* value) {
  const Value* old = b.access(Op::LoadLanes, array, 0U, index, lanes_)[0];
  b.access(Op::StoreLanes, array, 0U, {index, b.select(active_, value, old)}, 0);
}

void Widener::widenStore(const Instruction& store) {
  const Value* index = store.operands[0];
  const Values values = spread(mapAll(llvm::ArrayRef(store.operands).drop_front()));
  const auto write = [&](Op op, Values operands, uint64_t immediate) {
    operands.append(values);
    return b.access(op, store.memory, store.fields, operands, 0, immediate);
  };
  const auto scatter = [&](uint64_t immediate) {
    const Address at = addressOf(index);
    return write(Op::Scatter, {at.base, at.offsets, active_}, immediate);
  };
  const auto known = facts_.find(index);
  if (known == facts_.end()) {
    if (varying_.holdsFor(index)) remark(store, "store");
    scatter(0);
    return;
  }
  const Affine fact = known->second;
  const bool isArray = store.memory->kind != Memory::Kind::Buffer;
  const Value* isContiguous = affine_.covers(fact, firstPosition_, lanes_);
  const auto contiguous = [&] {
    if (!isArray) return write(Op::StoreLanes, {firstIndex(fact)}, 0);
    storeBlended(store.memory, firstIndex(fact), values[0]);
    return Values();
  };
  b.branch(
      isArray ? isContiguous : b.bitAnd(isContiguous, areAllActive()), contiguous,
      [&] { return scatter(kCold); }, kLikely);
}

void Widener::widenAtomic(const Instruction& atomic) {
  const Value* index = atomic.operands[0];
  const Values values = spread(mapAll(llvm::ArrayRef(atomic.operands).drop_front()));
  const Scalar scalar = atomic.results[0]->scalar();
  // Lanes that all add to one counter get their shares from a prefix sum, and add just once.
  if (static_cast<AtomicKind>(atomic.immediate) == AtomicKind::Add && !varying_.holdsFor(index) &&
      isInteger(scalar) && bitsOf(scalar) >= 32) {
    const Value* own = b.select(active_, values[0], 0);
    const Value* sums = b.unary(Op::PrefixSum, own);
    const Value* before = b.access(Op::Atomic, atomic.memory, atomic.fields,
                                   {map(index), b.lane(sums, lanes_ - 1)}, 1, atomic.immediate)[0];
    return bind(atomic.results, b.add(before, b.sub(sums, own)));
  }
  const Address at = addressOf(index);
  Values operands{at.base, at.offsets, active_};
  operands.append(values);
  bind(atomic.results,
       b.access(Op::AtomicLanes, atomic.memory, atomic.fields, operands, lanes_, atomic.immediate));
}

/// The lanes' arrays are interleaved, so that a uniform index finds its elements side by side.
void Widener::widenPrivate(const Instruction& access) {
  const Memory& old = *access.memory;
  const Memory*& array = privateArrays_[&old];
  if (!array)
    array = b.context().array(old.kind, old.name, old.fields[0].scalar, old.count * lanes_);
  const bool isLoad = access.op == Op::Load;
  const Value* index = map(access.operands[0]);
  const Value* value = isLoad ? nullptr : b.splat(map(access.operands[1]), lanes_);

  if (index->isVector()) {
    remark(access, isLoad ? "load" : "store");
    const Value* base = b.constant(Scalar::U64, 0);
    const Value* offsets = b.add(b.mul(b.convert(index, Scalar::U32), lanes_), b.laneIndex(lanes_));
    if (isLoad)
      return bind(access.results, b.access(Op::Gather, array, 0U, {base, offsets}, lanes_));
    b.access(Op::Scatter, array, 0U, {base, offsets, active_, value}, 0);
  } else if (isLoad) {
    bind(access.results, b.access(Op::LoadLanes, array, 0U, b.mul(index, lanes_), lanes_));
  } else if (active_ == inside_) {
    b.access(Op::StoreLanes, array, 0U, {b.mul(index, lanes_), value}, 0);
  } else {
    storeBlended(array, b.mul(index, lanes_), value);
  }
}

}  // namespace brcc::passes
