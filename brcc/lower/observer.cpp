#include "lower/observer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

#include "sema/analyzer.h"

namespace brcc::lower {
namespace {

using ir::Scalar;
using ir::Value;
using Dimensions = llvm::SmallVector<Mirror::Dimension, 2>;

/// The variable through which a condition chooses an element.
constexpr llvm::StringLiteral kInstance = "instance";

using ColumnVisitor = llvm::function_ref<void(sema::Scalar, uint64_t offset, const Dimensions&)>;

void forEachColumn(const sema::Type& type, uint64_t offset, Dimensions around,
                   ColumnVisitor visit) {
  for (uint64_t i = 0; i < type.width; ++i)
    visit(type.scalar, offset + i * sema::sizeOf(type.scalar), around);
  for (const sema::Type::Member& member : type.members)
    forEachColumn(*member.type, offset + member.offset, around, visit);
  if (!type.isArray()) return;
  around.push_back({type.count, type.element->size});
  forEachColumn(*type.element, offset, around, visit);
}

uint32_t lengthOf(const Dimensions& dimensions) {
  uint32_t length = 1;
  for (const Mirror::Dimension& dimension : dimensions) length *= dimension.count;
  return length;
}

/// The offset of a column's number from its first.
uint64_t offsetOf(const Dimensions& dimensions, uint64_t index) {
  uint64_t offset = 0;
  for (const auto [count, stride] : llvm::reverse(dimensions))
    offset += std::exchange(index, index / count) % count * stride;
  return offset;
}

void store(ir::Builder& b, const Value* event, ir::Operand offset, const Value* value) {
  if (ir::isFloat(value->scalar())) value = b.bitcast(value, ir::unsignedOf(value->scalar()));
  b.observe({event, b.constant(Scalar::U64, offset), b.convert(value, Scalar::U64)});
}

bool declaresVariables(const sema::Stmt& block) {
  return llvm::any_of(block.children,
                      [](auto* child) { return child->kind == sema::Stmt::Kind::Declare; });
}

}  // namespace

void Mirror::show(ir::Builder& b, const Value* index, const Value* value) const {
  const Value* rest = b.sub(index, firstIndex);
  const Value* at = b.constant(Scalar::U32, offset);
  for (const auto [count, stride] : llvm::reverse(dimensions)) {
    at = b.add(at, b.mul(b.rem(rest, count), stride));
    rest = b.div(rest, count);
  }
  store(b, b.constant(Scalar::U32, event), b.convert(at, Scalar::U64), value);
}

void showWrite(ir::Builder& b, const Column& column, const Value* index, const Value* value) {
  for (const Mirror* mirror = column.mirror; mirror; mirror = mirror->next)
    mirror->show(b, index, value);
}

Observer::Observer(ir::Builder& builder, State& state, const sema::Function& entry,
                   debug::Annotations* annotations)
    : b(builder), state_(state), entry_(entry), annotations_(annotations) {
  if (!annotations) return;
  // A reduction has the body many times over, so there each is a call.
  const std::string name = entry.isReduce ? "brook::reduction" : sema::displayName(entry);
  const debug::Scope* whole =
      &annotations->scopes.emplace_back(debug::Scope{nullptr, entry.location, name});
  levels_.push_back({whole, 0});
  calls_.push_back({whole, entry.location});
}

const Value* Observer::addEvent(debug::Event event) {
  annotations_->events.push_back(event);
  return b.constant(Scalar::U32, annotations_->events.size() - 1);
}

void Observer::enterCall(const sema::Function& function) {
  if (!isActive()) return;
  const debug::Scope* scope = levels_.back().scope;
  const bool isEntry = calls_.size() == 1 && !entry_.isReduce;
  if (!isEntry) {
    scope = &annotations_->scopes.emplace_back(debug::Scope{
        scope, function.location, sema::displayName(function), calls_.back().statement});
  }
  levels_.push_back({scope, places_.size()});
  calls_.push_back({scope, function.location});
  if (isEntry) {
    instance_ = &annotations_->copies.emplace_back(
        debug::Copy{annotations_->types.numeric(sema::Scalar::Int, brook::abi::kMaxRank)});
    showInstance();
  }
  const auto hidesInstance = [](const sema::Variable* each) { return each->name == kInstance; };
  if (instance_ && llvm::none_of(function.parameters, hidesInstance))
    annotations_->variables.push_back({kInstance.str(), function.location, scope, instance_});
}

void Observer::leaveCall(const sema::Function& function) {
  if (!isActive()) return;
  const Call& call = calls_.back();
  mark(function.body->end, call.body ? *call.body : *call.scope);
  places_.resize(levels_.back().outerPlaces);
  levels_.pop_back();
  calls_.pop_back();
  if (calls_.size() > 1 || entry_.isReduce) step(calls_.back().statement);
}

void Observer::enterStatement(const sema::Stmt& stmt) {
  using Kind = sema::Stmt::Kind;
  if (!llvm::is_contained({Kind::Block, Kind::Declare, Kind::Loop, Kind::Case}, stmt.kind))
    step(stmt.location);
  if (!isActive() || !declaresVariables(stmt)) return;
  const debug::Scope* parent = levels_.back().scope;
  const debug::Scope* scope =
      &annotations_->scopes.emplace_back(debug::Scope{parent, stmt.location});
  levels_.push_back({scope, places_.size()});
  Call& call = calls_.back();
  if (parent == call.scope && call.statement == call.scope->location) call.body = scope;
}

void Observer::leaveBlock(const sema::Stmt& block) {
  if (!isActive() || !declaresVariables(block)) return;
  places_.resize(levels_.back().outerPlaces);
  levels_.pop_back();
}

void Observer::step(Location where) {
  if (!isActive() || !where.isValid()) return;
  calls_.back().statement = where;
  mark(where, *levels_.back().scope);
}

void Observer::mark(Location where, const debug::Scope& scope) {
  // The instances of a group share the copies, and take turns wherever a barrier is near.
  if (entry_.groupSize) {
    showInstance();
    for (const Place& place : places_) fill(place);
  }
  if (where.isValid()) b.observe(addEvent({.scope = &scope, .location = where}));
}

void Observer::showInstance() {
  const Value* event = addEvent({.copy = instance_, .bytes = sizeof(int32_t)});
  for (const auto [axis, coordinate] : llvm::enumerate(state_.position()))
    store(b, event, axis * sizeof(int32_t), coordinate);
}

void Observer::declare(const sema::Variable& variable, Place& place, const Slot* stream) {
  if (!isActive() || variable.name.empty()) return;
  const debug::Copy* copy = nullptr;
  if (variable.isIndexed() && stream) {
    const auto rank = static_cast<unsigned>(variable.sizes.size());
    copy = &annotations_->copies.emplace_back(debug::Copy{stream->type, rank});
    showStream(*stream, *copy);
  } else if (place.choices.size() == 1 && !place.stream) {
    copy = &mirror(place);
    if (variable.storage != sema::Variable::Storage::Shared) places_.push_back(place);
  } else if (place.stream && place.stream->role != sema::Role::Scatter) {
    // A large parameter that stays where it was given, and so does not change.
    places_.push_back(state_.copyOf(place, variable.name));
    copy = &mirror(places_.back());
  } else {
    return;
  }
  Call& call = calls_.back();
  const debug::Scope* scope = levels_.back().scope;
  annotations_->variables.push_back({variable.name, variable.location, scope, copy,
                                     scope == call.scope ? ++call.parameterCount : 0});
}

Place Observer::declareTable(const sema::Variable& variable, Place place) {
  // The C++ compiler describes those at file scope.
  if (!isActive() || variable.isAtFileScope) return place;
  const ir::Memory* first = place.choices.front().columns.front().array;
  const bool isKnown = first && first->kind == ir::Memory::Kind::Table;
  if (!isKnown || !calls_.back().tables.insert(&variable).second) return place;
  debug::Copy& copy =
      annotations_->copies.emplace_back(debug::Copy{&annotations_->typeOfCopy(*place.type)});
  copy.contents.resize(copy.type->size);
  const Column* column = place.choices.front().columns.begin();
  forEachColumn(
      *copy.type, 0, {}, [&](sema::Scalar scalar, uint64_t offset, const Dimensions& around) {
        for (const auto [index, number] : llvm::enumerate((column++)->array->data)) {
          std::array<char, sizeof(uint64_t)> bytes{};
          llvm::support::endian::write64le(bytes.data(), number->payload);
          const size_t size = sema::sizeOf(scalar);
          copy.contents.replace(offset + offsetOf(around, index), size, bytes.data(), size);
        }
      });
  annotations_->variables.push_back({variable.name, variable.location, calls_.back().scope, &copy});
  return place;
}

const debug::Copy& Observer::mirror(Place& place) {
  const debug::Copy& copy =
      annotations_->copies.emplace_back(debug::Copy{&annotations_->typeOfCopy(*place.type)});
  Column* column = place.choices.front().columns.begin();
  forEachColumn(
      *copy.type, 0, {}, [&](sema::Scalar scalar, uint64_t offset, const Dimensions& around) {
        const Value* event = addEvent({.copy = &copy, .bytes = sema::sizeOf(scalar)});
        column->mirror =
            &mirrors_.emplace_back(Mirror{static_cast<unsigned>(event->payload), offset, around,
                                          b.mul(place.index, lengthOf(around)), column->mirror});
        ++column;
      });
  fill(place);
  return copy;
}

void Observer::fill(const Place& place) {
  for (const Column& column : place.choices.front().columns) {
    const Mirror& mirror = *column.mirror;
    const Value* first = mirror.firstIndex;
    b.repeat(first, b.add(first, lengthOf(mirror.dimensions)), [&](const Value* index) {
      mirror.show(b, index, column.array ? b.load(column.array, index) : state_[column.number]);
    });
  }
}

/// A row is shown as long as its pitch, which is how C finds the next one.
void Observer::showStream(const Slot& stream, const debug::Copy& copy) {
  SlotAccess access(b, stream);
  const Value* event = addEvent({.copy = &copy, .bytes = sizeof(uint64_t)});
  const auto indexOfStep = [&](unsigned axis) {
    Coordinates at;
    for (unsigned each = 0; each < at.size(); ++each)
      at[each] = b.constant(Scalar::U32, each == axis ? 1 : 0);
    return access.index(at);
  };
  const Value* first = indexOfStep(brook::abi::kMaxRank);
  b.observe({event, first}, stream.buffer);
  const auto pitch = [&](unsigned axis) { return b.sub(indexOfStep(axis), first); };
  for (unsigned axis = 0; axis < copy.rank; ++axis) {
    const Value* extent = b.convert(access.extent(axis), Scalar::U64);
    const Value* count =
        axis + 1 == copy.rank ? extent : b.max(extent, b.div(pitch(axis + 1), pitch(axis)));
    store(b, event, offsetof(debug::StreamCopy, counts) + (copy.rank - 1 - axis) * sizeof(uint64_t),
          count);
  }
}

}  // namespace brcc::lower
