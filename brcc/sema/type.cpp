#include "sema/type.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace brcc::sema {
namespace {

struct ScalarInfo {
  const char* name;
  const char* hostName;
  unsigned size;
};

/// In the order of abi::Scalar.
constexpr ScalarInfo kScalars[] = {
    {"bool", "bool", 1},
    {"char", "char", 1},
    {"uchar", "unsigned char", 1},
    {"short", "short", 2},
    {"ushort", "unsigned short", 2},
    {"int", "int", 4},
    {"uint", "unsigned int", 4},
    {"long", "long", 8},
    {"ulong", "unsigned long", 8},
    {"float", "float", 4},
    {"double", "double", 8},
    {"fixed", "fixed", 1},
    {"shortfixed", "shortfixed", 2},
    {"half", "half", 2},
};

/// The names of <stdint.h>, which kernels know without reading system headers.
constexpr std::pair<const char*, const char*> kAliases[] = {
    {"int8_t", "char"},  {"uint8_t", "uchar"}, {"int16_t", "short"}, {"uint16_t", "ushort"},
    {"int32_t", "int"},  {"uint32_t", "uint"}, {"int64_t", "long"},  {"uint64_t", "ulong"},
    {"size_t", "ulong"}, {"float1", "float"},
};

constexpr unsigned kMaxWidth = 4;
constexpr size_t kFirstNumeric = 2;

void appendFields(const Type& type, uint64_t offset, std::vector<brook::abi::Field>& fields) {
  if (type.isNumeric()) {
    fields.push_back(
        {type.scalar, static_cast<uint8_t>(type.width), static_cast<uint32_t>(offset)});
  }
  for (const Type::Member& member : type.members) {
    appendFields(*member.type, offset + member.offset, fields);
  }
  for (uint32_t i = 0; i < type.count; ++i) {
    appendFields(*type.element, offset + i * type.element->size, fields);
  }
}

}  // namespace

unsigned sizeOf(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].size; }
bool isInteger(Scalar scalar) { return scalar != Scalar::Bool && !isFloating(scalar); }

bool isFloating(Scalar scalar) {
  return scalar == Scalar::Float || scalar == Scalar::Double || isPackedFloat(scalar);
}

bool isPackedFloat(Scalar scalar) {
  return llvm::is_contained({Scalar::Fixed, Scalar::ShortFixed, Scalar::Half}, scalar);
}

bool isSigned(Scalar scalar) {
  return llvm::is_contained({Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long}, scalar);
}

Scalar promote(Scalar scalar) { return std::max(scalar, Scalar::Int); }

// From int upwards, abi::Scalar lists the types in the order of their rank.
Scalar commonScalar(Scalar a, Scalar b) { return promote(std::max(a, b)); }

std::vector<brook::abi::Field> fieldsOf(const Type& type) {
  std::vector<brook::abi::Field> fields;
  appendFields(type, 0, fields);
  return fields;
}

std::string hostSpelling(const Type& type) {
  return type.isScalar() && !type.isEnum ? kScalars[static_cast<size_t>(type.scalar)].hostName
                                         : type.name;
}

TypeTable::TypeTable() {
  types_.emplace_back().name = "<error>";
  Type& nothing = types_.emplace_back();
  nothing.kind = Type::Kind::Void;
  nothing.name = "void";
  builtins_[nothing.name] = &nothing;
  for (const auto& [index, info] : llvm::enumerate(kScalars)) {
    for (unsigned width = 1; width <= kMaxWidth; ++width) {
      Type& type = types_.emplace_back();
      type.kind = Type::Kind::Numeric;
      type.name = info.name + (width > 1 ? std::to_string(width) : "");
      type.size = uint64_t{info.size} * width;
      type.alignment = info.size;
      type.scalar = static_cast<Scalar>(index);
      type.width = width;
      if (type.scalar != Scalar::Half) builtins_[type.name] = &type;
    }
  }
  for (const auto& [alias, name] : kAliases) builtins_.try_emplace(alias, builtin(name));
}

void TypeTable::nameHalves(llvm::ArrayRef<std::string> names) {
  for (unsigned width = 1; width <= kMaxWidth; ++width) {
    const Type* type = numeric(Scalar::Half, width);
    if (llvm::is_contained(names, type->name)) builtins_[type->name] = type;
  }
}

const Type* TypeTable::numeric(Scalar scalar, unsigned width) const {
  return &types_[kFirstNumeric + static_cast<size_t>(scalar) * kMaxWidth + width - 1];
}

const Type* TypeTable::array(const Type* element, uint32_t count) {
  const Type*& known = arrays_[{element, count}];
  if (known) return known;
  Type& type = types_.emplace_back();
  type.kind = Type::Kind::Array;
  type.name = element->name;
  type.name.insert(std::min(type.name.find('['), type.name.size()),
                   "[" + (count ? std::to_string(count) : "") + "]");
  type.size = element->size * count;
  type.alignment = element->alignment;
  type.element = element;
  type.count = count;
  return known = &type;
}

const Type* TypeTable::enumeration(std::string name, Scalar scalar) {
  Type& type = types_.emplace_back(*numeric(scalar));
  type.name = std::move(name);
  type.isEnum = true;
  return &type;
}

const Type* TypeTable::record(std::string name, std::vector<Type::Member> members,
                              uint32_t alignment) {
  Type& type = types_.emplace_back();
  type.kind = Type::Kind::Record;
  type.name = std::move(name);
  type.alignment = alignment;
  for (Type::Member& member : members) {
    member.alignment = std::max(member.alignment, member.type->alignment);
    member.offset = static_cast<uint32_t>(llvm::alignTo(type.size, member.alignment));
    type.size = member.offset + member.type->size;
    type.alignment = std::max(type.alignment, member.alignment);
  }
  type.size = llvm::alignTo(type.size, type.alignment);
  type.members = std::move(members);
  return &type;
}

const Type* TypeTable::valueType(const Type* type) const {
  const bool isFixed = type->isNumeric() && isPackedFloat(type->scalar);
  return isFixed ? numeric(Scalar::Float, type->width) : type;
}

bool TypeTable::areAlike(const Type* a, const Type* b) const {
  if (a->isArray() && b->isArray()) return a->count == b->count && areAlike(a->element, b->element);
  const auto plain = [&](const Type* type) {
    return type->isEnum ? numeric(type->scalar) : valueType(type);
  };
  return plain(a) == plain(b);
}

std::vector<std::string> TypeTable::builtinNames() const {
  return {builtins_.keys().begin(), builtins_.keys().end()};
}

}  // namespace brcc::sema
