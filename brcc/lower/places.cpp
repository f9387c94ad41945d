// Places: naming, reading and writing the parts of variables and of streams' elements.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include "lower/observer.h"
#include "lower/state.h"

namespace brcc::lower {
namespace {

using ir::Scalar;
using Columns = llvm::SmallVector<Column, 4>;

size_t columnCount(const sema::Type& type) {
  size_t count = type.isArray() ? columnCount(*type.element) : type.width;
  for (const sema::Type::Member& member : type.members) count += columnCount(*member.type);
  return count;
}

/// Calls `visit(scalar, length)` for each column of a type.
void forEachColumn(const sema::Type& type, uint64_t length,
                   llvm::function_ref<void(Scalar, uint64_t)> visit) {
  for (unsigned i = 0; i < type.width; ++i) visit(valueScalar(type.scalar), length);
  if (type.isArray()) forEachColumn(*type.element, length * type.count, visit);
  for (const sema::Type::Member& member : type.members) forEachColumn(*member.type, length, visit);
}

using CellVisitor = llvm::function_ref<void(const Column&, const ir::Value* index)>;

/// Visits the numbers of a variable's part in the order of its leaves.
void forEachCell(ir::Builder& b, const sema::Type& type, llvm::ArrayRef<Column> columns,
                 const ir::Value* index, CellVisitor visit) {
  for (unsigned i = 0; i < type.width; ++i) visit(columns[i], index);
  for (uint32_t i = 0; i < type.count; ++i) {
    forEachCell(b, *type.element, columns, b.add(b.mul(index, type.count), i), visit);
  }
  for (const sema::Type::Member& member : type.members) {
    forEachCell(b, *member.type, columns, index, visit);
    columns = columns.drop_front(columnCount(*member.type));
  }
}

std::vector<unsigned> fieldsOf(llvm::ArrayRef<Column> columns) {
  std::vector<unsigned> fields;
  for (const Column& column : columns) fields.push_back(column.number);
  return fields;
}

Place slice(Place place, size_t first, size_t count, const sema::Type& type) {
  for (Place::Choice& choice : place.choices) {
    choice.columns = Columns(llvm::ArrayRef(choice.columns).slice(first, count));
  }
  place.type = &type;
  return place;
}

/// A swizzle may repeat a component, and a load may not repeat a field.
ir::Values loadEachOnce(SlotAccess stream, const ir::Value* index,
                        llvm::ArrayRef<unsigned> fields) {
  const llvm::SmallSetVector<unsigned, 4> distinct(fields.begin(), fields.end());
  const ir::Values loaded = stream.load(index, distinct.getArrayRef());
  ir::Values values;
  for (const unsigned field : fields)
    values.push_back(loaded[llvm::find(distinct, field) - distinct.begin()]);
  return values;
}

}  // namespace

Clamped clampIndex(ir::Builder& b, const ir::Value* index, const ir::Value* length) {
  const ir::Value* isNegative = b.boolean(false);
  if (ir::isFloat(index->scalar())) {
    isNegative = b.lt(index, -0.5);
    index = b.pure(ir::Op::Coordinate, Scalar::U32, index);
  } else if (ir::isSigned(index->scalar())) {
    isNegative = b.lt(index, 0);
    index = b.convert(b.max(index, 0), ir::unsignedOf(index->scalar()));
  }
  const ir::Value* last = b.convert(b.sub(length, 1), index->scalar());
  return {b.convert(b.min(index, last), Scalar::U32),
          b.bitAnd(b.bitNot(isNegative), b.lt(index, b.convert(length, index->scalar())))};
}

Place State::wholeOf(const sema::Type& type, Columns columns) {
  return {&type,
          {{b.boolean(true), std::move(columns)}},
          nullptr,
          b.constant(Scalar::U32, 0),
          b.boolean(true)};
}

/// Its arrays hold nothing definite.
Place State::reserve(const sema::Type& type, const std::string& name, ir::Memory::Kind kind) {
  Columns columns;
  forEachColumn(type, 1, [&](Scalar scalar, uint64_t length) {
    if (length == 1 && kind == ir::Memory::Kind::Private) {
      columns.push_back({scalar, addRegister(b.constant(scalar, 0))});
      return;
    }
    const ir::Memory* array = b.context().array(kind, name, inMemory(scalar), length);
    columns.push_back({scalar, 0, array});
  });
  return wholeOf(type, std::move(columns));
}

Place State::allocate(const sema::Type& type, const std::string& name, ir::Memory::Kind kind) {
  // The rows of a matrix are cleared without a loop, so that all their indices can be constants.
  constexpr uint64_t kMostUnrolled = 4;
  Place place = reserve(type, name, kind);
  for (const Column& column : place.choices.front().columns) {
    if (!column.array || kind != ir::Memory::Kind::Private) continue;
    const auto clear = [&](const ir::Value* i) {
      b.store(column.array, i, b.constant(inMemory(column.scalar), 0));
    };
    const uint64_t length = column.array->count;
    if (length > kMostUnrolled) {
      b.repeat(b.constant(Scalar::U32, 0), b.constant(Scalar::U32, length), clear);
      continue;
    }
    for (uint64_t i = 0; i < length; ++i) clear(b.constant(Scalar::U32, i));
  }
  return place;
}

Place State::temporary(const sema::Type& type, const std::string& name,
                       llvm::ArrayRef<const ir::Value*> values) {
  Place place = reserve(type, name, ir::Memory::Kind::Private);
  write(place, values);
  return place;
}

Place State::table(const sema::Type& type, const std::string& name,
                   llvm::ArrayRef<const ir::Value*> constants) {
  Columns columns;
  std::vector<ir::Memory*> tables;
  forEachColumn(type, 1, [&](Scalar scalar, uint64_t length) {
    tables.push_back(b.context().array(ir::Memory::Kind::Table, name, inMemory(scalar), length));
    columns.push_back({scalar, static_cast<unsigned>(columns.size()), tables.back()});
  });
  Place place = wholeOf(type, columns);
  forEachCell(b, type, columns, place.index, [&](const Column& column, const ir::Value*) {
    tables[column.number]->data.push_back(b.convert(constants.front(), inMemory(column.scalar)));
    constants = constants.drop_front();
  });
  return place;
}

Place State::copyOf(const Place& original, const std::string& name) {
  Place place = reserve(*original.type, name, ir::Memory::Kind::Private);
  copy(place, original);
  return place;
}

Place State::elementAt(const Slot& stream, const ir::Value* index) {
  Columns fields;
  for (const Leaf& leaf : stream.leaves) {
    fields.push_back({valueScalar(leaf.scalar), static_cast<unsigned>(fields.size())});
  }
  Place place = wholeOf(*stream.type, std::move(fields));
  place.stream = &stream;
  place.index = index;
  return place;
}

Place State::element(const Slot& stream, llvm::ArrayRef<const ir::Value*> coordinates) {
  Place place = elementAt(stream, b.constant(Scalar::U32, 0));
  SlotAccess access(b, stream);
  Coordinates at;
  at.fill(place.index);
  for (const auto [axis, coordinate] : llvm::enumerate(coordinates)) {
    const Clamped clamped = clampIndex(b, coordinate, access.extent(axis));
    at[axis] = clamped.coordinate;
    place.isInRange = b.bitAnd(place.isInRange, clamped.isInRange);
  }
  place.index = access.index(at);
  return place;
}

Place State::member(Place place, unsigned member) const {
  const auto width = place.stream ? leafCount : columnCount;
  const auto& members = place.type->members;
  size_t first = 0;
  for (unsigned i = 0; i < member; ++i) first += width(*members[i].type);
  return slice(std::move(place), first, width(*members[member].type), *members[member].type);
}

Place State::swizzle(Place place, llvm::ArrayRef<unsigned> components,
                     const sema::Type& type) const {
  for (Place::Choice& choice : place.choices) {
    Columns picked;
    for (const unsigned component : components) picked.push_back(choice.columns[component]);
    choice.columns = std::move(picked);
  }
  place.type = &type;
  return place;
}

/// Indexes what has no array of its own: a vector, or an array inside a stream's element.
Place State::choose(Place place, const ir::Value* index, unsigned length, const sema::Type& type) {
  const size_t width = leafCount(type);
  if (index->isConstant()) return slice(std::move(place), index->payload * width, width, type);
  const auto wholes = std::exchange(place.choices, {});
  for (unsigned i = 0; i < length; ++i) {
    for (const Place::Choice& whole : wholes) {
      const ir::Value* condition = b.bitAnd(whole.condition, b.eq(index, i));
      if (condition->isConstant(0)) continue;
      place.choices.push_back(
          {condition, Columns(llvm::ArrayRef(whole.columns).slice(i * width, width))});
    }
  }
  place.type = &type;
  return place;
}

Place State::subscript(Place place, const ir::Value* index, const sema::Type& type) {
  const bool isArray = place.type->isArray();
  const unsigned length = isArray ? place.type->count : place.type->width;
  const Clamped at = clampIndex(b, index, b.constant(Scalar::U32, length));
  place.isInRange = b.bitAnd(place.isInRange, at.isInRange);
  if (!isArray) return choose(std::move(place), at.coordinate, length, type);
  return item(std::move(place), at.coordinate);
}

Place State::item(Place array, const ir::Value* index) {
  const sema::Type& type = *array.type->element;
  const unsigned length = array.type->count;
  if (!array.stream) {
    array.index = b.add(b.mul(array.index, length), index);
    array.type = &type;
    return array;
  }
  if (index->isConstant() || array.stream->cuts.empty())
    return choose(std::move(array), index, length, type);
  array.steps.push_back({index, static_cast<uint32_t>(type.size)});
  return slice(std::move(array), 0, leafCount(type), type);
}

void State::copy(const Place& to, const Place& from) {
  if (isLarge(*to.type)) return copyInLoops(to, from);
  write(to, read(from));
}

void State::copyInLoops(const Place& to, const Place& from) {
  constexpr size_t kMostCopiedAtOnce = 8;
  const sema::Type& type = *from.type;
  if (leafCount(*to.type) <= kMostCopiedAtOnce || !hasArray(*to.type)) return write(to, read(from));
  if (type.isArray()) {
    // No register changes, since every column of an array with several items is in memory.
    return b.repeat(b.constant(Scalar::U32, 0), b.constant(Scalar::U32, type.count),
                    [&](const ir::Value* i) { copyInLoops(item(to, i), item(from, i)); });
  }
  for (unsigned i = 0; i < type.members.size(); ++i) copyInLoops(member(to, i), member(from, i));
}

ir::Values State::readStream(const Place& place, llvm::ArrayRef<Column> columns) {
  SlotAccess access(b, *place.stream);
  if (place.steps.empty() && place.stream->buffer)
    return loadEachOnce(access, place.index, fieldsOf(columns));
  ir::Values values;
  for (const Column& column : columns) {
    values.push_back(place.steps.empty() ? access.constant(column.number)
                                         : access.load(place.index, column.number, place.steps));
  }
  return values;
}

void State::writeStream(const Place& place, llvm::ArrayRef<Column> columns,
                        llvm::ArrayRef<const ir::Value*> values) {
  SlotAccess access(b, *place.stream);
  if (place.steps.empty()) return access.store(place.index, fieldsOf(columns), values);
  for (const auto [column, value] : llvm::zip(columns, values))
    access.store(place.index, column.number, place.steps, value);
}

ir::Values State::read(const Place& place) {
  ir::Values result;
  for (const Place::Choice& choice : place.choices) {
    ir::Values values;
    if (place.stream) {
      values = readStream(place, choice.columns);
    } else {
      forEachCell(
          b, *place.type, choice.columns, place.index, [&](const Column& column, auto* index) {
            values.push_back(column.array ? b.convert(b.load(column.array, index), column.scalar)
                                          : registers_[column.number]);
          });
    }
    for (auto [value, otherwise] : llvm::zip(values, result)) {
      value = b.select(choice.condition, value, otherwise);
    }
    result = std::move(values);
  }
  return result;
}

void State::write(const Place& place, llvm::ArrayRef<const ir::Value*> values) {
  for (const Place::Choice& choice : place.choices) {
    when(b.bitAnd(choice.condition, place.isInRange), [&] {
      if (place.stream) return writeStream(place, choice.columns, values);
      const ir::Value* const* next = values.begin();
      forEachCell(
          b, *place.type, choice.columns, place.index, [&](const Column& column, auto* index) {
            showWrite(b, column, index, *next);
            if (column.array)
              return b.store(column.array, index, b.convert(*next++, inMemory(column.scalar)));
            registers_[column.number] = *next++;
          });
    });
  }
}

const ir::Value* State::atomic(ir::AtomicKind kind, const Place& place,
                               llvm::ArrayRef<const ir::Value*> operands) {
  ir::Values all{b.convert(place.index, Scalar::U64)};
  llvm::append_range(all, operands);
  ir::Values old{b.constant(operands[0]->type, 0)};
  for (const Place::Choice& choice : place.choices) {
    const Column& column = choice.columns[0];
    const ir::Memory* memory = place.stream ? place.stream->buffer : column.array;
    unsigned field = column.number;
    if (place.stream && !place.steps.empty()) {
      const auto number = SlotAccess(b, *place.stream).locate(place.index, field, place.steps);
      memory = number.cut;
      all[0] = number.index;
      field = 0;
    }
    old = b.branch(
        b.bitAnd(choice.condition, place.isInRange),
        [&] { return b.access(ir::Op::Atomic, memory, field, all, 1, kind); }, [&] { return old; });
    if (column.mirror) showWrite(b, column, place.index, b.load(memory, place.index));
  }
  return old[0];
}

}  // namespace brcc::lower
