#include "lower/accumulators.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace brcc::lower {
namespace {

using ir::Scalar;
using ir::Value;
using ir::Values;

/// The values of a mark. Joins keep the greater.
enum Mark : uint8_t { kNoTerm, kOnlyNan, kHasTerm };

std::vector<Scalar> cellScalars(const sema::Function& function) {
  std::vector<Scalar> scalars;
  for (const sema::Variable* parameter : function.parameters) {
    if (parameter->role == sema::Role::Accumulator)
      llvm::append_range(scalars, valueScalars(*parameter->type));
  }
  return scalars;
}

bool isExtremumOfFloats(Operation operation, Scalar scalar) {
  return (operation == Operation::Min || operation == Operation::Max) && ir::isFloat(scalar);
}

/// In ascending order. An operator's part has one mark, that of its first cell.
std::vector<unsigned> findMarkedCells(const Updates& updates, llvm::ArrayRef<Scalar> scalars) {
  std::vector<unsigned> cells;
  for (const auto [cell, operation] : llvm::enumerate(updates.operations)) {
    if (isExtremumOfFloats(operation, scalars[cell])) cells.push_back(cell);
  }
  for (const Updates::OperatorPart& part : updates.operatorParts) cells.push_back(part.cells[0]);
  llvm::sort(cells);
  return cells;
}

const Value* identityOf(ir::Builder& b, Operation operation, Scalar scalar) {
  const unsigned bits = ir::bitsOf(scalar);
  const bool isSigned = ir::isSigned(scalar);
  switch (operation) {
  case Operation::Multiply:
  case Operation::All: return b.constant(scalar, 1);
  case Operation::And: return b.constant(scalar, llvm::maxUIntN(bits));
  case Operation::Min:
    if (ir::isFloat(scalar)) return b.constant(scalar, HUGE_VAL);
    return b.constant(scalar, llvm::maxUIntN(bits) >> isSigned);
  case Operation::Max:
    if (ir::isFloat(scalar)) return b.constant(scalar, -HUGE_VAL);
    return b.constant(scalar, isSigned ? llvm::minIntN(bits) : 0);
  default: return b.constant(scalar, 0);
  }
}

const Value* combine(ir::Builder& b, Operation operation, const Value* x, const Value* y) {
  const Scalar scalar = x->scalar();
  const bool isLogical = operation == Operation::Any || operation == Operation::All;
  const Scalar promoted = isLogical ? Scalar::Bool : ir::bitsOf(scalar) < 32 ? Scalar::I32 : scalar;
  const auto apply = [&](ir::Op op) {
    return b.convert(b.binary(op, b.convert(x, promoted), b.convert(y, promoted)), scalar);
  };
  switch (operation) {
  case Operation::Add: return apply(ir::Op::Add);
  case Operation::Multiply: return apply(ir::Op::Mul);
  case Operation::And:
  case Operation::All: return apply(ir::Op::And);
  case Operation::Or:
  case Operation::Any: return apply(ir::Op::Or);
  case Operation::Xor: return apply(ir::Op::Xor);
  case Operation::Min: return apply(ir::Op::Min);
  case Operation::Max: return apply(ir::Op::Max);
  case Operation::None:
  case Operation::Operator: break;
  }
  return x;
}

}  // namespace

std::vector<Scalar> partialScalars(const sema::Function& function, const Updates& updates) {
  std::vector<Scalar> scalars = cellScalars(function);
  scalars.insert(scalars.end(), findMarkedCells(updates, scalars).size(), Scalar::U32);
  return scalars;
}

Accumulators::Accumulators(ir::Builder& builder, BodyLowering& body, const sema::Function& function,
                           const Updates& updates, std::vector<Binding> bindings)
    : b(builder),
      body_(body),
      state_(body.state()),
      function_(function),
      updates_(updates),
      bindings_(std::move(bindings)),
      scalars_(cellScalars(function)),
      markedCells_(findMarkedCells(updates, scalars_)) {
  for (const sema::Variable* parameter : function.parameters) {
    if (parameter->role != sema::Role::Accumulator) continue;
    places_.push_back(state_.allocate(*parameter->type, parameter->name));
    const Place marks = state_.allocate(*parameter->type, parameter->name + "_marks");
    for (const auto [own, mark] :
         llvm::zip(places_.back().choices[0].columns, marks.choices[0].columns)) {
      markColumns_[{own.array, own.number}] = mark;
    }
  }
}

bool Accumulators::owns(const Place& place) const {
  if (place.stream || place.choices.empty()) return false;
  const Column& column = place.choices[0].columns[0];
  return markColumns_.contains({column.array, column.number});
}

Place Accumulators::marksOf(Place place) const {
  for (Place::Choice& choice : place.choices) {
    for (Column& column : choice.columns) column = markColumns_.at({column.array, column.number});
  }
  return place;
}

const Value* Accumulators::hasTerm(const Place& place) {
  return b.convert(state_.read(marksOf(place))[0], Scalar::Bool);
}

void Accumulators::markTerm(const Place& place) {
  Values marks = state_.read(marksOf(place));
  marks[0] = b.convert(b.constant(Scalar::U32, +kHasTerm), marks[0]->scalar());
  state_.write(marksOf(place), marks);
}

void Accumulators::markExtremes(const Place& place, unsigned firstLeaf,
                                llvm::ArrayRef<const Value*> terms) {
  Values marks = state_.read(marksOf(place));
  for (auto [mark, term] : llvm::zip(llvm::drop_begin(marks, firstLeaf), terms)) {
    const Value* atLeastNan = b.select(b.eq(mark, +kHasTerm), mark, +kOnlyNan);
    mark = b.select(b.eq(term, term), +kHasTerm, atLeastNan);
  }
  state_.write(marksOf(place), marks);
}

Values Accumulators::identity() {
  Values partial;
  for (const auto [operation, scalar] : llvm::zip(updates_.operations, scalars_))
    partial.push_back(identityOf(b, operation, scalar));
  partial.append(markedCells_.size(), b.constant(Scalar::U32, +kNoTerm));
  return partial;
}

void Accumulators::write(const Values& partial) {
  Values marks;
  for (const Scalar scalar : scalars_) marks.push_back(b.constant(scalar, +kNoTerm));
  for (const unsigned cell : markedCells_)
    marks[cell] = b.convert(markOf(partial, cell), scalars_[cell]);
  size_t first = 0;
  for (const Place& place : places_) {
    const size_t count = leafCount(*place.type);
    state_.write(place, llvm::ArrayRef(partial).slice(first, count));
    state_.write(marksOf(place), llvm::ArrayRef(marks).slice(first, count));
    first += count;
  }
}

Values Accumulators::read() {
  Values partial;
  Values marks;
  for (const Place& place : places_) {
    partial.append(state_.read(place));
    marks.append(state_.read(marksOf(place)));
  }
  for (const unsigned cell : markedCells_) partial.push_back(b.convert(marks[cell], Scalar::U32));
  return partial;
}

const Value* Accumulators::markOf(const Values& partial, unsigned cell) const {
  return partial[scalars_.size() + (llvm::lower_bound(markedCells_, cell) - markedCells_.begin())];
}

Values Accumulators::joinByOperator(const Updates::OperatorPart& part, const Values& earlier,
                                    const Values& later) {
  Values first;
  Values second;
  for (const unsigned cell : part.cells) {
    first.push_back(earlier[cell]);
    second.push_back(later[cell]);
  }
  const Value* hasFirst = b.ne(markOf(earlier, part.cells[0]), +kNoTerm);
  const Value* hasSecond = b.ne(markOf(later, part.cells[0]), +kNoTerm);
  return state_.branch(
      b.bitAnd(hasFirst, hasSecond),
      [&] { return body_.applyOperator(function_, bindings_, *part.call, first, second); },
      [&] {
        Values only;
        for (const auto [x, y] : llvm::zip(first, second)) only.push_back(b.select(hasFirst, x, y));
        return only;
      });
}

Values Accumulators::join(const Values& earlier, const Values& later) {
  Values joined;
  for (const auto [i, x, y] : llvm::enumerate(earlier, later))
    joined.push_back(
        combine(b, i < scalars_.size() ? updates_.operations[i] : Operation::Max, x, y));
  for (const Updates::OperatorPart& part : updates_.operatorParts) {
    const Values values = joinByOperator(part, earlier, later);
    for (const auto [cell, value] : llvm::zip(part.cells, values)) joined[cell] = value;
  }
  return joined;
}

Values Accumulators::finish(const Values& partial) {
  Values cells(partial.begin(), partial.begin() + scalars_.size());
  for (const unsigned cell : markedCells_) {
    if (updates_.operations[cell] == Operation::Operator) continue;
    cells[cell] = b.select(b.eq(markOf(partial, cell), +kOnlyNan), double{NAN}, cells[cell]);
  }
  return cells;
}

Values Accumulators::resume(Values cells) {
  for (const unsigned cell : markedCells_) {
    const Value* isNan = b.boolean(false);
    if (updates_.operations[cell] != Operation::Operator) isNan = b.ne(cells[cell], cells[cell]);
    cells.push_back(b.select(isNan, b.constant(Scalar::U32, +kOnlyNan), +kHasTerm));
  }
  return cells;
}

const Value* Accumulators::isVacant(const Values& partial, unsigned first, unsigned end) {
  const Value* isVacant = b.boolean(false);
  for (const Updates::OperatorPart& part : updates_.operatorParts) {
    if (part.isCertain || part.cells[0] < first || part.cells[0] >= end) continue;
    isVacant = b.bitOr(isVacant, b.eq(markOf(partial, part.cells[0]), +kNoTerm));
  }
  return isVacant;
}

}  // namespace brcc::lower
