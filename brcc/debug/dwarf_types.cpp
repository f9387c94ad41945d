#include "debug/dwarf_types.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <climits>

namespace brcc::debug {
namespace {

namespace dwarf = llvm::dwarf;
using sema::Scalar;

std::pair<const char*, unsigned> nameAndEncodingOf(Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool: return {"bool", dwarf::DW_ATE_boolean};
  case Scalar::Char: return {"char", dwarf::DW_ATE_signed};
  case Scalar::UChar: return {"uchar", dwarf::DW_ATE_unsigned};
  case Scalar::Short: return {"short", dwarf::DW_ATE_signed};
  case Scalar::UShort: return {"unsigned short", dwarf::DW_ATE_unsigned};
  case Scalar::Int: return {"int", dwarf::DW_ATE_signed};
  case Scalar::UInt: return {"unsigned int", dwarf::DW_ATE_unsigned};
  case Scalar::Long: return {"long", dwarf::DW_ATE_signed};
  case Scalar::ULong: return {"unsigned long", dwarf::DW_ATE_unsigned};
  case Scalar::Float: return {"float", dwarf::DW_ATE_float};
  case Scalar::Double: return {"double", dwarf::DW_ATE_float};
  case Scalar::Fixed: return {"fixed", dwarf::DW_ATE_unsigned};
  case Scalar::ShortFixed: return {"shortfixed", dwarf::DW_ATE_unsigned};
  case Scalar::Half: return {"_Float16", dwarf::DW_ATE_float};
  }
  llvm_unreachable("unknown scalar");
}

}  // namespace

/// A stream is an array whose place and lengths the debugger reads from the StreamCopy.
llvm::DIType* DwarfTypes::of(const Copy& copy) {
  if (copy.rank == 0) return of(*copy.type);
  const auto wordAt = [&](uint64_t offset) {
    return builder_.createExpression(
        {dwarf::DW_OP_push_object_address, dwarf::DW_OP_plus_uconst, offset, dwarf::DW_OP_deref});
  };
  llvm::SmallVector<llvm::Metadata*> ranges;
  for (unsigned bracket = 0; bracket < copy.rank; ++bracket) {
    ranges.push_back(builder_.getOrCreateSubrange(
        wordAt(offsetof(StreamCopy, counts) + bracket * sizeof(uint64_t)), nullptr, nullptr,
        nullptr));
  }
  return builder_.createArrayType(0, 0, of(*copy.type), builder_.getOrCreateArray(ranges),
                                  wordAt(offsetof(StreamCopy, address)));
}

llvm::DIType* DwarfTypes::of(const sema::Type& type) {
  if (llvm::DIType* known = known_.lookup(&type)) return known;
  llvm::DIType* made = type.isScalar()  ? scalar(type.scalar)
                       : type.isArray() ? array(type)
                                        : record(type);
  return known_[&type] = made;
}

llvm::DIType* DwarfTypes::scalar(Scalar scalar) {
  const auto [name, encoding] = nameAndEncodingOf(scalar);
  return builder_.createBasicType(name, uint64_t{CHAR_BIT} * sema::sizeOf(scalar), encoding);
}

llvm::DIType* DwarfTypes::array(const sema::Type& type) {
  llvm::Metadata* range = builder_.getOrCreateSubrange(0, type.count);
  return builder_.createArrayType(CHAR_BIT * type.size, 0, of(*type.element),
                                  builder_.getOrCreateArray(range));
}

llvm::DIType* DwarfTypes::record(const sema::Type& type) {
  llvm::DICompositeType* whole = builder_.createStructType(
      nullptr, type.name, nullptr, 0, CHAR_BIT * type.size, 0, llvm::DINode::FlagZero, nullptr, {});
  // Equal descriptions are one node, and this one is about to gain members.
  whole = llvm::MDNode::replaceWithDistinct(whole->clone());
  llvm::SmallVector<llvm::Metadata*> members;
  const auto add = [&](llvm::StringRef name, llvm::DIType* part, uint64_t offset) {
    members.push_back(builder_.createMemberType(whole, name, nullptr, 0, part->getSizeInBits(), 0,
                                                CHAR_BIT * offset, llvm::DINode::FlagZero, part));
  };
  for (uint64_t i = 0; i < type.width; ++i)
    add(llvm::StringRef("xyzw").substr(i, 1), scalar(type.scalar), i * sema::sizeOf(type.scalar));
  for (const sema::Type::Member& member : type.members)
    add(member.name, of(*member.type), member.offset);
  builder_.replaceArrays(whole, builder_.getOrCreateArray(members));
  return whole;
}

}  // namespace brcc::debug
