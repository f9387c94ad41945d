#include "compat/stream_types.h"

#include <algorithm>
#include <map>
#include <vector>

#include "api/context.h"
#include "api/handle.h"
#include "base/element_type.h"
#include "base/fail.h"

namespace brook::detail {
namespace {

using abi::Scalar;
using FieldList = std::vector<StreamType>;

/// A StreamType is kWidths times the scalar's place in kScalars, plus the width.
constexpr int kWidths = 4;
constexpr Scalar kScalars[] = {Scalar::Float,  Scalar::Double, Scalar::Fixed, Scalar::ShortFixed,
                               Scalar::Bool,   Scalar::Char,   Scalar::UChar, Scalar::Short,
                               Scalar::UShort, Scalar::Int,    Scalar::UInt,  Scalar::Long,
                               Scalar::ULong,  Scalar::Half};

struct Record {
  std::vector<abi::Field> fields;
  abi::ElementType type = {};
};

/// Streams and programs keep pointers into these maps, so nothing is ever removed.
struct Registry {
  std::map<const abi::ElementType*, FieldList> lists;
  /// Remembers what a list cannot say: the name, the padding, and the size of an opaque type.
  std::map<const StreamType*, const abi::ElementType*> origins;
  std::map<FieldList, Record> records;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

const abi::ElementType* recordOf(const FieldList& list) {
  std::vector<abi::Field> fields;
  uint64_t end = 0;
  uint64_t alignment = 1;
  for (const StreamType member : list) {
    const abi::ElementType& type = *builtinType(member);
    abi::Field& field = fields.emplace_back(type.fields[0]);
    alignment = std::max<uint64_t>(alignment, sizeOf(field.scalar));
    field.offset = static_cast<uint32_t>(roundUp(end, sizeOf(field.scalar)));
    end = field.offset + type.size;
  }
  const auto [entry, isNew] = registry().records.try_emplace(list, Record{std::move(fields)});
  Record& record = entry->second;
  if (isNew) {
    record.type = {"struct", static_cast<uint32_t>(roundUp(end, alignment)),
                   static_cast<uint32_t>(list.size()), record.fields.data()};
  }
  return &record.type;
}

}  // namespace

StreamType streamTypeOf(const abi::Field& field) {
  const auto place = std::ranges::find(kScalars, field.scalar) - kScalars;
  return static_cast<StreamType>(place * kWidths + field.width);
}

const abi::ElementType* builtinType(StreamType type) {
  const int code = type;
  if (code < 1 || code > kWidths * std::ssize(kScalars)) fail(code, " is not the type of a field");
  return builtinType(kScalars[(code - 1) / kWidths], (code - 1) % kWidths + 1);
}

const StreamType* fieldListOf(const abi::ElementType* described) {
  const abi::ElementType* type = &keepType(*described);
  const Turn turn = takeTurn();
  FieldList& list = registry().lists[type];
  if (list.empty()) {
    for (const abi::Field& field : fieldsOf(*type)) list.push_back(streamTypeOf(field));
    list.push_back(__BRTNONE);
    registry().origins[list.data()] = type;
  }
  return list.data();
}

const abi::ElementType* elementTypeOf(const StreamType* fields) {
  const Turn turn = takeTurn();
  const auto& origins = registry().origins;
  if (const auto origin = origins.find(fields); origin != origins.end()) return origin->second;

  FieldList list;
  for (; fields && *fields != __BRTNONE; ++fields) list.push_back(*fields);
  if (list.empty()) fail("a stream needs an element type, but the list of fields is empty");
  return list.size() == 1 ? builtinType(list[0]) : recordOf(list);
}

}  // namespace brook::detail
