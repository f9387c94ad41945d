#include "lower/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

#include "ir/abi_scalar.h"
#include "lower/accumulators.h"
#include "lower/halves.h"
#include "lower/state.h"

namespace brcc::lower {
namespace {

using brook::abi::IteratorRange;
using brook::abi::Offsets;
using brook::abi::View;
using ir::Scalar;
using sema::Role;

Scalar storedScalar(sema::Scalar scalar) {
  if (scalar == sema::Scalar::Bool || sema::isPackedFloat(scalar)) {
    return ir::integerOf(8 * sema::sizeOf(scalar), false);
  }
  return valueScalar(scalar);
}

double fixedOne(sema::Scalar scalar) { return scalar == sema::Scalar::Fixed ? 255 : 65535; }

const ir::Value* decode(ir::Builder& b, const ir::Value* stored, sema::Scalar scalar) {
  if (scalar == sema::Scalar::Half) return fromHalf(b, stored);
  const ir::Value* value = b.convert(stored, valueScalar(scalar));
  return sema::isPackedFloat(scalar) ? b.div(value, fixedOne(scalar)) : value;
}

const ir::Value* encode(ir::Builder& b, const ir::Value* value, sema::Scalar scalar) {
  if (!sema::isPackedFloat(scalar)) return b.convert(value, storedScalar(scalar));
  if (scalar == sema::Scalar::Half) return toHalf(b, value);
  return toFixed(b, value, fixedOne(scalar), storedScalar(scalar));
}

bool hasDiscard(const sema::Stmt& stmt) {
  return stmt.kind == sema::Stmt::Kind::Discard ||
         llvm::any_of(stmt.children, [](const sema::Stmt* child) { return hasDiscard(*child); });
}

void addCuts(Slot& slot, ir::Context& context) {
  for (const Leaf& leaf : slot.leaves) {
    const Scalar scalar = storedScalar(leaf.scalar);
    if (slot.cuts.contains(scalar)) continue;
    ir::Memory* cut =
        context.array(slot.buffer ? ir::Memory::Kind::Buffer : ir::Memory::Kind::Arguments,
                      slot.name, scalar, slot.buffer ? 0 : slot.type->size / ir::bytesOf(scalar));
    cut->whole = slot.buffer;
    cut->isReadOnly = !slot.buffer || slot.buffer->isReadOnly;
    if (!slot.buffer) cut->fields[0].offset = slot.offset;
    slot.cuts[scalar] = cut;
  }
}

/// A struct with a member for each number.
sema::Type recordOf(llvm::ArrayRef<Scalar> scalars, const sema::TypeTable& types) {
  sema::Type record;
  record.kind = sema::Type::Kind::Record;
  record.name = "partial result";
  for (const Scalar scalar : scalars) {
    const sema::Type* member = types.numeric(ir::abiScalar(scalar));
    record.size = llvm::alignTo(record.size, member->alignment);
    record.members.push_back({"", member, static_cast<uint32_t>(record.size)});
    record.size += member->size;
    record.alignment = std::max(record.alignment, member->alignment);
  }
  record.size = llvm::alignTo(record.size, record.alignment);
  return record;
}

}  // namespace

bool discards(const sema::Function& function) {
  return sema::reaches(function, [](const sema::Function& each) { return hasDiscard(*each.body); });
}

bool reportsByItself(const sema::Function& function) {
  return sema::reaches(function,
                       [](const sema::Function& each) { return each.prints || each.asserts; });
}

Scalar valueScalar(sema::Scalar scalar) {
  if (scalar == sema::Scalar::Bool) return Scalar::Bool;
  if (sema::isFloating(scalar)) return scalar == sema::Scalar::Double ? Scalar::F64 : Scalar::F32;
  return ir::integerOf(8 * sema::sizeOf(scalar), sema::isSigned(scalar));
}

std::vector<Leaf> leavesOf(const sema::Type& type) {
  std::vector<Leaf> leaves;
  for (const brook::abi::Field& field : sema::fieldsOf(type)) {
    for (unsigned i = 0; i < field.width; ++i) {
      leaves.push_back({field.scalar, field.offset + i * sema::sizeOf(field.scalar)});
    }
  }
  return leaves;
}

std::vector<Scalar> valueScalars(const sema::Type& type) {
  std::vector<Scalar> scalars;
  for (const Leaf& leaf : leavesOf(type)) scalars.push_back(valueScalar(leaf.scalar));
  return scalars;
}

size_t leafCount(const sema::Type& type) {
  size_t count = type.isArray() ? type.count * leafCount(*type.element) : type.width;
  for (const sema::Type::Member& member : type.members) count += leafCount(*member.type);
  return count;
}

bool hasArray(const sema::Type& type) {
  return (type.isArray() && (type.count > 1 || hasArray(*type.element))) ||
         llvm::any_of(type.members, [](const auto& member) { return hasArray(*member.type); });
}

bool isLarge(const sema::Type& type) {
  // An 8 by 8 matrix is still worth the loads that move its fields in all lanes at once.
  constexpr size_t kMostLeaves = 64;
  return type.size > kMostLeaves && leafCount(type) > kMostLeaves && hasArray(type);
}

const ir::Value* toFixed(ir::Builder& b, const ir::Value* value, double most, Scalar to) {
  const ir::Value* scaled = b.mul(b.min(b.max(value, 0), 1), most);
  return b.convert(b.pure(ir::Op::Coordinate, Scalar::U32, scaled), to);
}

const Slot* Layout::find(Role role) const {
  const auto found = llvm::find_if(slots, [&](const Slot& slot) { return slot.role == role; });
  return found == slots.end() ? nullptr : &*found;
}

Layout layOut(const sema::Function& kernel, bool reports, const Updates* updates,
              const sema::TypeTable& types, ir::Context& context) {
  Layout layout;
  uint64_t end = sizeof(brook::abi::Launch) + (updates ? sizeof(brook::abi::Boxes) : 0);
  const auto add = [&](std::string name, Role role, const sema::Type* type,
                       const sema::Variable* variable) -> ir::Memory* {
    const uint64_t size = role == Role::Constant   ? type->size
                          : role == Role::Iterator ? sizeof(IteratorRange)
                                                   : sizeof(View);
    end = llvm::alignTo(end, role == Role::Constant ? type->alignment : alignof(View));
    Slot& slot =
        layout.slots.emplace_back(Slot{std::move(name), role, type, variable,
                                       static_cast<uint32_t>(end), nullptr, leavesOf(*type)});
    end += size;
    if (role == Role::Gather && reports) end += brook::abi::kMaxRank * sizeof(Offsets);
    if (role == Role::Constant || role == Role::Iterator) return nullptr;
    ir::Memory* buffer = context.add(
        ir::Memory{ir::Memory::Kind::Buffer,
                   slot.name,
                   {},
                   static_cast<uint32_t>(type->size),
                   0,
                   role == Role::Input || role == Role::Gather || role == Role::PartialsIn,
                   role == Role::Output,
                   {}});
    for (const Leaf& leaf : slot.leaves)
      buffer->fields.push_back({storedScalar(leaf.scalar), leaf.offset});
    slot.buffer = buffer;
    return buffer;
  };

  uint32_t vouts = 0;
  for (const sema::Variable* parameter : kernel.parameters) {
    add(parameter->name, parameter->role, parameter->type, parameter);
    vouts += parameter->role == Role::Vout;
  }
  if (!kernel.isReduce && discards(kernel)) {
    add("survivors", Role::Survivors, types.numeric(sema::Scalar::UChar), nullptr);
  }
  if (vouts != 0) {
    // An element is a task's cursors, with a field for each vout.
    ir::Memory* cursors =
        add("cursors", Role::Cursors, types.numeric(sema::Scalar::ULong), nullptr);
    for (uint32_t i = 1; i < vouts; ++i) cursors->fields.push_back({Scalar::U64, 8 * i});
    cursors->elementSize = 8 * vouts;
  }
  if (updates) {
    layout.partial =
        std::make_unique<sema::Type>(recordOf(partialScalars(kernel, *updates), types));
    add("partials_in", Role::PartialsIn, layout.partial.get(), nullptr);
    add("partials_out", Role::PartialsOut, layout.partial.get(), nullptr);
    if (updates->mayLackTerms())
      add("vacancies", Role::Vacancies, types.numeric(sema::Scalar::UInt), nullptr);
  }
  if (reports) add("report", Role::Report, types.numeric(sema::Scalar::UInt), nullptr);
  for (Slot& slot : layout.slots) {
    if (isLarge(*slot.type)) addCuts(slot, context);
  }
  layout.blockSize = static_cast<uint32_t>(llvm::alignTo(end, alignof(View)));
  return layout;
}

const ir::Value* SlotAccess::argument(Scalar scalar, size_t offset, const llvm::Twine& suffix) {
  return b.context().argument(scalar, slot_.offset + offset, slot_.name + suffix);
}

const ir::Value* SlotAccess::constant(unsigned field) {
  const Leaf& leaf = slot_.leaves[field];
  const std::string suffix = slot_.leaves.size() > 1 ? "_" + std::to_string(field) : "";
  return decode(b, argument(storedScalar(leaf.scalar), leaf.offset, suffix), leaf.scalar);
}

ir::Values SlotAccess::constant() {
  ir::Values values;
  for (unsigned field = 0; field < slot_.leaves.size(); ++field) values.push_back(constant(field));
  return values;
}

ir::Values SlotAccess::iteratorValue(const Coordinates& at) {
  const ir::Value* isLine = b.eq(argument(Scalar::U32, offsetof(IteratorRange, rank), "_rank"), 1);
  ir::Values values;
  for (size_t c = 0; c < slot_.type->width; ++c) {
    const auto member = [&](size_t offset, const char* name) {
      return argument(Scalar::F32, offset + c * sizeof(float), name + llvm::Twine(c));
    };
    const ir::Value* k = b.convert(b.select(isLine, at[0], at[c]), Scalar::F32);
    values.push_back(b.add(member(offsetof(IteratorRange, low), "_low_"),
                           b.mul(k, member(offsetof(IteratorRange, step), "_step_"))));
  }
  return values;
}

const ir::Value* SlotAccess::extent(unsigned axis) {
  const size_t offset =
      slot_.role == Role::Iterator ? offsetof(IteratorRange, extent) : offsetof(View, extent);
  return argument(Scalar::U32, offset + axis * sizeof(uint32_t),
                  "_extent_" + llvm::Twine("xyzw"[axis]));
}

const ir::Value* SlotAccess::isInFootprint(const ir::Value* coordinate, const ir::Value* position,
                                           unsigned axis) {
  const auto member = [&](Scalar scalar, size_t offset, const char* name) {
    offset += sizeof(View) + axis * sizeof(Offsets);
    return b.convert(argument(scalar, offset, name + llvm::Twine("xyzw"[axis])), Scalar::I64);
  };
  const ir::Value* scale = member(Scalar::U32, offsetof(Offsets, scale), "_scale_");
  const ir::Value* base =
      b.shr(b.mul(b.convert(position, Scalar::I64), scale), llvm::Log2_32(brook::abi::kScaleOne));
  const auto bound = [&](size_t offset, const char* name) {
    return clampIndex(b, b.add(base, member(Scalar::I32, offset, name)), extent(axis)).coordinate;
  };
  const ir::Value* at = clampIndex(b, coordinate, extent(axis)).coordinate;
  return b.bitOr(b.eq(member(Scalar::U32, offsetof(Offsets, isKnown), "_known_"), 0),
                 b.bitAnd(b.le(bound(offsetof(Offsets, low), "_low_"), at),
                          b.le(at, bound(offsetof(Offsets, high), "_high_"))));
}

const ir::Value* SlotAccess::index(const Coordinates& at) {
  // x comes last, so that all before it is shared by a row.
  const ir::Value* index = argument(Scalar::U64, offsetof(View, offset), "_offset");
  for (size_t axis = at.size() - 1; axis > 0; --axis) {
    const ir::Value* pitch =
        argument(Scalar::U64, offsetof(View, pitch) + (axis - 1) * sizeof(uint64_t),
                 "_pitch_" + llvm::Twine("xyzw"[axis]));
    index = b.add(index, b.mul(b.convert(at[axis], Scalar::U64), pitch));
  }
  return b.add(index, b.convert(at[0], Scalar::U64));
}

std::vector<unsigned> SlotAccess::allFields() const {
  std::vector<unsigned> fields(slot_.leaves.size());
  std::iota(fields.begin(), fields.end(), 0);
  return fields;
}

ir::Values SlotAccess::load(const ir::Value* index, llvm::ArrayRef<unsigned> fields) {
  ir::Values values = b.load(slot_.buffer, fields, index);
  for (auto [value, field] : llvm::zip(values, fields))
    value = decode(b, value, slot_.leaves[field].scalar);
  return values;
}

void SlotAccess::store(const ir::Value* index, llvm::ArrayRef<unsigned> fields,
                       llvm::ArrayRef<const ir::Value*> values) {
  ir::Values stored;
  for (const auto [value, field] : llvm::zip(values, fields)) {
    stored.push_back(encode(b, value, slot_.leaves[field].scalar));
  }
  b.store(slot_.buffer, fields, index, stored);
}

SlotAccess::Number SlotAccess::locate(const ir::Value* index, unsigned field,
                                      llvm::ArrayRef<Step> steps) {
  const Leaf& leaf = slot_.leaves[field];
  const ir::Memory* cut = slot_.cuts.at(storedScalar(leaf.scalar));
  // A number's size divides its offset, and the size of all that holds it.
  const uint32_t size = cut->elementSize;
  const ir::Value* inside = b.constant(Scalar::U32, leaf.offset / size);
  for (const Step& step : steps) inside = b.add(inside, b.mul(step.count, step.bytes / size));
  const ir::Value* first = b.mul(b.convert(index, Scalar::U64), slot_.type->size / size);
  return {cut, b.add(first, b.convert(inside, Scalar::U64))};
}

const ir::Value* SlotAccess::load(const ir::Value* index, unsigned field,
                                  llvm::ArrayRef<Step> steps) {
  const Number number = locate(index, field, steps);
  return decode(b, b.load(number.cut, number.index), slot_.leaves[field].scalar);
}

void SlotAccess::store(const ir::Value* index, unsigned field, llvm::ArrayRef<Step> steps,
                       const ir::Value* value) {
  const Number number = locate(index, field, steps);
  b.store(number.cut, number.index, encode(b, value, slot_.leaves[field].scalar));
}

}  // namespace brcc::lower
