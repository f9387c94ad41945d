#include "lower/group_tree.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::lower {

using ir::Scalar;
using ir::Value;
using ir::Values;

// Note [Ordered tree]
// Neighbours are joined first, and the distance doubles. Halving it instead would pair item 0
// with item n/2, which only an operation that commutes allows.
Values joinGroup(ir::Builder& b, Values own, const Value* count, uint32_t groupSize, Join join) {
  if (groupSize == 1) return own;
  const Value* item = b.id(ir::Op::LocalId, 0);
  std::vector<const ir::Memory*> arrays;
  for (const Value* value : own) {
    // The padding lets the items that have no partner load without a clamp.
    arrays.push_back(b.context().array(ir::Memory::Kind::Shared, "parts", inMemory(value->scalar()),
                                       groupSize + groupSize / 2));
  }
  own.push_back(b.constant(Scalar::U32, 1));
  return b.loop(own, [&](Values carried) {
    const Value* distance = carried.pop_back_val();
    b.breakIf(b.le(count, distance), carried);
    for (const auto [array, value] : llvm::zip(arrays, carried)) {
      b.store(array, item, b.convert(value, inMemory(value->scalar())));
    }
    b.barrier();
    const Value* twice = b.add(distance, distance);
    const Value* hasPartner =
        b.bitAnd(b.eq(b.bitAnd(item, b.sub(twice, 1)), 0), b.lt(b.add(item, distance), count));
    const auto joinPartner = [&] {
      const Value* cell = b.add(b.convert(item, Scalar::U64), b.convert(distance, Scalar::U64));
      Values partner;
      for (const auto [array, value] : llvm::zip(arrays, carried))
        partner.push_back(b.convert(b.load(array, cell), value->scalar()));
      return join(carried, partner);
    };
    carried = b.branch(hasPartner, joinPartner, [&] { return carried; });
    b.barrier();
    carried.push_back(twice);
    return carried;
  });
}

bool commutes(ir::Builder& b, llvm::ArrayRef<Scalar> scalars, Join join) {
  bool isSymmetric = false;
  b.block([&] {
    const Values x = unknownValues(b, scalars);
    const Values y = unknownValues(b, scalars);
    isSymmetric = join(x, y) == join(y, x);
    return Values();
  });
  return isSymmetric;
}

Values unknownValues(ir::Builder& b, llvm::ArrayRef<Scalar> scalars) {
  Values values;
  for (const Scalar scalar : scalars)
    values.push_back(b.context().define(Value::Kind::Parameter, {scalar}, nullptr));
  return values;
}

}  // namespace brcc::lower
