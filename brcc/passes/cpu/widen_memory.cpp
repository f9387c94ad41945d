// Widens loads and stores. An index is uniform, contiguous or arbitrary, in order of cost. Where
// that is known only at run time, the code tests for it.
#include <llvm/ADT/STLExtras.h>

#include "passes/cpu/widener.h"

namespace brcc::passes {

using namespace ir;

namespace {

/// The next strip. More lines would not fit in the few sets that a pitch of a power of two leaves.
constexpr unsigned kPrefetchedRowsAhead = 16;
constexpr size_t kMostRepeatedFields = 4;
/// With fewer, as on SSE, the code for ratios of two is not worth its compile time.
constexpr unsigned kFewestHalvedLanes = 16;

bool holdsWords(const Memory& memory) {
  return memory.elementSize == 4 && bitsOf(memory.fields[0].scalar) == 32;
}

/// Looks only so deep, since choices may share their operands.
bool isZeroOrOne(const Value* value, unsigned depth = 8) {
  if (value->isConstant()) return value->payload <= 1;
  if (depth == 0) return false;
  if (const Instruction* choice = value->resultOf(Op::Select))
    return isZeroOrOne(choice->operands[1], depth - 1) &&
           isZeroOrOne(choice->operands[2], depth - 1);
  const Instruction* branch = value->resultOf(Op::If);
  return branch && llvm::all_of(branch->blocks, [&](const Block& arm) {
           return isZeroOrOne(
               arm.yields[llvm::find(branch->results, value) - branch->results.begin()], depth - 1);
         });
}

}  // namespace

void Widener::remark(const Instruction& instruction, const char* access) {
  if (remarks_)
    remarks_->report(instruction.location, Diag::GatherRemark, instruction.memory->name, access);
}

const Value* Widener::areAllActive() {
  return active_ == inside_ ? isFull_ : b.unary(Op::All, active_);
}

const Value* Widener::firstIndex(const Affine& fact) {
  return b.convert(b.add(b.mul(firstPosition_, fact.stride), fact.offset), Scalar::U64);
}

/// The offsets are still an old value.
Widener::Address Widener::splitIndex(const Value* index) {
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
  return {base, index};
}

Widener::Address Widener::addressOf(const Value* index) {
  const Address at = splitIndex(index);
  return {at.base, b.splat(map(at.offsets), lanes_)};
}

void Widener::widenLoad(const Instruction& load) {
  const Value* index = load.operands[0];
  if (!varying_.holdsFor(index)) return copy(load);
  if (load.has(Hint::Near)) return bind(load.results, gather(load, Hint::Near));
  const auto known = facts_.find(index);
  const std::optional<Column> column = asColumn(index);
  if (known == facts_.end() && !column) return bind(load.results, loadUnknown(load));

  const Affine fact = column ? column->row : known->second;
  const Value* isCovered = affine_.covers(fact, firstPosition_, lanes_);
  const auto wide = [&] {
    return column ? loadColumn(load, *column) : loadStrided(load, firstIndex(fact), fact.stride);
  };
  if (fact.isGuess && !isCold_)
    return bind(load.results, b.branch(isCovered, wide, [&] { return gather(load); }));
  bind(load.results, b.branch(isCovered, wide, [&] { return loadAtBorder(load); }, Hint::Likely));
}

Values Widener::gather(const Instruction& load, const Attribute& hint) {
  const Address at = addressOf(load.operands[0]);
  return b.access(Op::Gather, load.memory, load.fields, {at.base, at.offsets}, lanes_, hint);
}

/// A resized input is all border, but the usual ratios need no gather.
Values Widener::loadAtBorder(const Instruction& load) {
  // Each step of an affine value has one operand that varies.
  llvm::SmallVector<const Instruction*, 8> steps;
  const Value* value = load.operands[0];
  while (!value->resultOf(Op::Resize)) {
    if (isCold_ || load.fields.size() > kMostRepeatedFields || value->kind != Value::Kind::Result ||
        !facts_.contains(value) || value->resultOf(Op::Select)) {
      return gather(load, Hint::Cold);
    }
    steps.insert(steps.begin(), value->definer);
    value = *llvm::find_if(value->definer->operands,
                           [&](const Value* each) { return varying_.holdsFor(each); });
  }
  const auto repeated = [&] {
    const Value* index = b.constant(Scalar::U32, 0);
    for (const Instruction* step : steps)
      index =
          b.pure(step->op, step->results[0]->scalar(), operandsOf(*step, index), step->attribute);
    return spread(b.load(load.memory, load.fields, index));
  };
  const Values& resizing = value->definer->operands;
  return b.branch(b.bitAnd(b.eq(map(resizing[1]), 1), b.ne(map(resizing[2]), 1)), repeated,
                  [&] { return loadResizedByTwo(load, resizing, steps); });
}

/// `steps` lead from the resized position to the index.
Values Widener::loadResizedByTwo(const Instruction& load, const Values& resizing,
                                 llvm::ArrayRef<const Instruction*> steps) {
  const auto anyIndex = [&] { return gather(load, Hint::Cold); };
  const bool isOfPosition = resizing[0]->kind != Value::Kind::Result;
  if (!isOfPosition || load.fields.size() > 1 || lanes_ < kFewestHalvedLanes) return anyIndex();
  std::optional<Affine> fact = affine_.position();
  for (const Instruction* step : steps) {
    if (fact) fact = affine_.derive(*step, *fact, operandsOf(*step, nullptr));
  }
  if (!fact || fact->stride != 1) return anyIndex();

  const Value* from = b.convert(map(resizing[1]), Scalar::I64);
  const Value* to = b.convert(map(resizing[2]), Scalar::I64);
  const Value* half = b.shr(firstPosition_, 1);
  const Value* twice = b.shl(firstPosition_, 1);
  const auto indexAt = [&](const Value* x) {
    return b.convert(b.add(x, fact->offset), Scalar::U64);
  };
  const auto inPairs = [&] {
    llvm::SmallVector<unsigned, 16> picks;
    for (unsigned lane = 0; lane < lanes_; ++lane) picks.push_back(lane / 2);
    const Values loaded =
        b.access(Op::LoadLanes, load.memory, load.fields, indexAt(half), lanes_ / 2);
    return Values{b.shuffle(loaded, picks)};
  };
  const auto unlessInPairs = [&] {
    return b.branch(
        b.bitAnd(b.eq(from, b.shl(to, 1)), affine_.covers(*fact, twice, 2 * lanes_ - 1)),
        [&] { return loadStrided(load, indexAt(twice), 2); }, anyIndex);
  };
  const Value* startsAPair =
      b.bitAnd(b.eq(to, b.shl(from, 1)), b.eq(b.bitAnd(firstPosition_, 1), 0));
  return b.branch(b.bitAnd(startsAPair, affine_.covers(*fact, half, lanes_ / 2)), inPairs,
                  unlessInPairs);
}

std::optional<Widener::Column> Widener::asColumn(const Value* index) {
  const Address at = splitIndex(index);
  const Instruction* product = at.offsets->resultOf(Op::Mul);
  for (size_t i = 0; product && at.offsets->scalar() == Scalar::U64 && i < 2; ++i) {
    const auto row = facts_.find(product->operands[i]);
    const Value* pitch = product->operands[1 - i];
    if (row != facts_.end() && !varying_.holdsFor(pitch) && !pitch->isConstant())
      return Column{at.base, map(pitch), row->second};
  }
  return std::nullopt;
}

/// The lanes lie at the same distances from the first in every step, so those are found only once.
Values Widener::loadColumn(const Instruction& load, const Column& column) {
  remark(load, "load");
  const Value* first = b.add(column.base, b.mul(firstIndex(column.row), column.pitch));
  const Value* step = b.mul(column.pitch, column.row.stride);
  if (!isInLoop_) prefetchColumn(*load.memory, column.base, first, step);
  const Value* offsets = b.mul(b.convert(b.laneIndex(lanes_), Scalar::U64), step);
  return b.access(Op::Gather, load.memory, load.fields, {first, offsets}, lanes_);
}

/// No processor foresees the lines that a later strip will read down a column. The neighbouring
/// columns that share those lines each ask for a part of them.
void Widener::prefetchColumn(const Memory& memory, const Value* base, const Value* first,
                             const Value* step) {
  if (memory.elementSize > kCacheLine / 4) return;
  const unsigned sharers = llvm::bit_floor(kCacheLine / memory.elementSize);
  const unsigned share = std::max(lanes_ / sharers, 1U);
  const Value* lane = b.bitAnd(b.mul(base, share), lanes_ - 1);
  for (unsigned i = 0; i < share; ++i) {
    const Value* rows = b.add(lane, std::max(kPrefetchedRowsAhead, sharers) + i);
    b.access(Op::Prefetch, &memory, 0U, b.add(first, b.mul(rows, step)), 0);
  }
}

/// Loads from the first element that a lane wants to the last, and picks from those.
Values Widener::loadStrided(const Instruction& load, const Value* first, int64_t stride) {
  const auto step = static_cast<unsigned>(std::abs(stride));
  const unsigned reach = step * (lanes_ - 1);
  const auto startOf = [&](unsigned chunk) { return std::min(chunk * lanes_, reach + 1 - lanes_); };
  const Value* lowest = b.sub(first, stride < 0 ? reach : 0);
  std::vector<Values> chunks(load.fields.size());
  for (unsigned chunk = 0; chunk < step; ++chunk) {
    const Values loaded =
        b.access(Op::LoadLanes, load.memory, load.fields, b.add(lowest, startOf(chunk)), lanes_);
    for (auto [field, value] : llvm::zip(chunks, loaded)) field.push_back(value);
  }
  llvm::SmallVector<unsigned, 16> picks;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const unsigned at = stride < 0 ? reach - lane * step : lane * step;
    picks.push_back(at / lanes_ * lanes_ + at - startOf(at / lanes_));
  }
  return Values(
      llvm::map_range(chunks, [&](const Values& field) { return b.shuffle(field, picks); }));
}

/// An index that is computed from the position, in a way that the analysis cannot follow, often
/// still turns out contiguous or uniform. Looking costs far less than the gather.
Values Widener::loadUnknown(const Instruction& load) {
  const Address at = addressOf(load.operands[0]);
  remark(load, "load");
  if (fromData_.holdsFor(load.operands[0]) || load.memory->whole) return gather(load);
  if (isCold_) return gather(load, Hint::Cold);

  const Value* offset = b.lane(at.offsets, 0);
  const Value* first = b.add(at.base, b.convert(offset, Scalar::U64));
  const Value* steps = b.convert(b.laneIndex(lanes_), offset->scalar());
  const auto unlessUniform = [&] {
    return b.branch(
        b.unary(Op::All, b.eq(at.offsets, offset)),
        [&] { return spread(b.load(load.memory, load.fields, first)); },
        [&] { return gather(load); });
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
  const auto write = [&](Op op, Values operands, const Attribute& hint = {}) {
    operands.append(values);
    return b.access(op, store.memory, store.fields, operands, 0, hint);
  };
  const auto scatter = [&](const Attribute& hint = {}) {
    const Address at = addressOf(index);
    return write(Op::Scatter, {at.base, at.offsets, active_}, hint);
  };
  const auto known = facts_.find(index);
  if (known == facts_.end() || known->second.stride != 1) {
    const Address at = splitIndex(index);
    const auto tickets = tickets_.find(at.offsets);
    if (tickets != tickets_.end() && holdsWords(*store.memory)) {
      // If the lanes that store are those that took a ticket, their places are consecutive. That is
      // the usual push, and mostly the test folds away.
      const Value* first = b.add(at.base, b.convert(tickets->second.first, Scalar::U64));
      const Value* differs = b.binary(Op::Xor, tickets->second.takers, active_);
      b.branch(
          b.bitNot(b.unary(Op::Any, differs)),
          [&] { return write(Op::StorePacked, {first, active_}); },
          [&] { return scatter(Hint::Cold); }, Hint::Likely);
      return;
    }
    if (varying_.holdsFor(index)) remark(store, "store");
    scatter();
    return;
  }
  const Affine fact = known->second;
  const bool isArray = store.memory->kind != Memory::Kind::Buffer;
  const Value* isContiguous = affine_.covers(fact, firstPosition_, lanes_);
  const auto contiguous = [&] {
    if (!isArray) return write(Op::StoreLanes, {firstIndex(fact)}, store.attribute);
    storeBlended(store.memory, firstIndex(fact), values[0]);
    return Values();
  };
  b.branch(
      isArray ? isContiguous : b.bitAnd(isContiguous, areAllActive()), contiguous,
      [&] { return scatter(Hint::Cold); }, Hint::Likely);
}

/// The conditions under which the value is 0 anyway join the mask, as they would in nested
/// branches. So the count of a push and its store come out with the very same mask.
const Value* Widener::zeroWhereOff(const Value* old) {
  const Value* mask = active_;
  while (const Instruction* choice = old->resultOf(Op::Select)) {
    const bool isFirstZero = choice->operands[1]->isConstant(0);
    if (!isFirstZero && !choice->operands[2]->isConstant(0)) break;
    const Value* condition = map(choice->operands[0]);
    mask = b.bitAnd(mask, isFirstZero ? b.bitNot(condition) : condition);
    old = choice->operands[isFirstZero ? 2 : 1];
  }
  return b.select(mask, map(old), 0);
}

void Widener::widenAtomic(const Instruction& atomic) {
  const Value* index = atomic.operands[0];
  const Scalar scalar = atomic.results[0]->scalar();
  // Lanes that all add to one counter get their shares from a prefix sum, and add just once.
  if (atomic.atomicKind() == AtomicKind::Add && !varying_.holdsFor(index) && isInteger(scalar) &&
      bitsOf(scalar) >= 32) {
    const Value* own = zeroWhereOff(atomic.operands[1]);
    const Value* before = b.access(Op::Atomic, atomic.memory, atomic.fields,
                                   {map(index), b.unary(Op::Sum, own)}, 1, atomic.attribute)[0];
    if (isZeroOrOne(atomic.operands[1])) tickets_[atomic.results[0]] = {before, b.ne(own, 0)};
    return bind(atomic.results, b.add(before, b.sub(b.unary(Op::PrefixSum, own), own)));
  }
  const Address at = addressOf(index);
  Values operands{at.base, at.offsets, active_};
  operands.append(spread(mapAll(llvm::ArrayRef(atomic.operands).drop_front())));
  bind(atomic.results,
       b.access(Op::AtomicLanes, atomic.memory, atomic.fields, operands, lanes_, atomic.attribute));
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
