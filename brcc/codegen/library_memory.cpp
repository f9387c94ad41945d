// Fills in library/memory.cl.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include "codegen/library.h"

namespace brcc::codegen {
namespace {

using ir::Scalar;
using ir::Type;
using llvm::formatv;
using llvm::StringRef;

/// The program's own memory often has only the alignment that malloc gives.
constexpr unsigned kMallocAlignment = 16;

/// For each mask of eight lanes, a word with a nibble for each lane that is on, from the lowest up:
/// its number, and a top bit that marks the nibble as used.
std::string packings() {
  std::string text;
  for (unsigned mask = 0; mask < 256; ++mask) {
    uint32_t nibbles = 0;
    for (unsigned lane = 8; lane-- > 0;) {
      if (mask >> lane & 1) nibbles = nibbles << 4 | 8 | lane;
    }
    text += formatv("{0:x},", nibbles);
  }
  return text;
}

/// Streams a vector in pieces of that many lanes, if the address allows.
std::string streamAttempt(Type type, unsigned lanes) {
  const Type piece{type.scalar, lanes};
  std::vector<std::string> stores;
  for (unsigned lane = 0; lane < type.lanes; lane += lanes) {
    stores.push_back(Snippet("stream_piece", piece)
                         .with("piece", lanes == type.lanes ? "a" : components("a", lane, lanes))
                         .with("lane", lane)
                         .text());
  }
  return Snippet("stream_attempt", piece).with("stores", llvm::join(stores, "\n")).text();
}

}  // namespace

Snippet addressing(StringRef snippet, StringRef what, Type type, StringRef space, Type offsets) {
  const std::string offset = typeName(offsets.scalar);
  const std::string name = formatv("brook_{0}_{1}_{2}_by_{3}", what, space, typeName(type), offset);
  return Snippet(snippet, type)
      .with("name", name)
      .with("space", space)
      .with("offsets", typeName(offsets))
      .with("offset", offset);
}

std::string laneAddress(Scalar scalar, StringRef space, StringRef offset) {
  return Snippet("lane_address", {scalar}).with("space", space).with("offset", offset).text();
}

std::string Library::table(const ir::Memory& table) {
  const auto hex = [](uint64_t bits) { return llvm::utohexstr(bits, /*LowerCase=*/true); };
  std::string numbers;
  for (const ir::Value* value : table.data) numbers += "0x" + hex(value->payload) + ",";
  const Type type{ir::unsignedOf(table.fields[0].scalar)};
  std::string name = "brook_table_" + hex(llvm::xxh3_64bits(typeName(type) + numbers));
  define(Snippet("table", type).with("name", name).with("numbers", numbers).text());
  return name;
}

std::string Library::loadVector(Type type, StringRef space, const std::string& pointer) {
  return callText(builtin(Snippet("load_vector", type).with("space", space)), {"0", pointer});
}

std::string Library::storeVector(Type type, StringRef space, const std::string& pointer,
                                 const std::string& value) {
  return callText(builtin(Snippet("store_vector", type).with("space", space)),
                  {value, "0", pointer});
}

std::string Library::streamVector(Type type, const std::string& pointer, const std::string& value,
                                  const std::string& condition, bool leavesGaps) {
  if (leavesGaps && type.lanes * ir::bytesOf(type.scalar) < ir::kCacheLine)
    return storeVector(type, "global", pointer, value);
  std::string attempts = streamAttempt(type, type.lanes);
  if (const unsigned lanes = kMallocAlignment / ir::bytesOf(type.scalar);
      lanes < type.lanes && !leavesGaps)
    attempts += "\n" + streamAttempt(type, lanes);
  const std::string name =
      function(Snippet("stream", type)
                   .with("name", leavesGaps ? "brook_stream_lines" : "brook_stream")
                   .with("attempts", attempts)
                   .with("plain_store", storeVector(type, "global", "first", "a")));
  return callText(name, {value, pointer, condition});
}

std::string Library::gatherFunction(Type type, StringRef space, Type offsets, Inlining inlining) {
  std::vector<std::string> elements;
  elements.reserve(type.lanes);
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    elements.push_back("*" + laneAddress(type.scalar, space, component("offsets", lane)));
  const StringRef what = inlining == Inlining::Never ? "cold_gather" : "gather";
  return function(addressing("gather", what, type, space, offsets)
                      .with("elements", llvm::join(elements, ",\n")),
                  inlining);
}

std::string Library::gather(Type type, StringRef space, Type offsets, Inlining inlining,
                            Arguments arguments) {
  return callText(gatherFunction(type, space, offsets, inlining), arguments);
}

std::string Library::forEachActiveLane(unsigned lanes, const std::string& statement) {
  const Type word{Scalar::U32, lanes};
  return Snippet("for_each_active_lane", word)
      .with("weights", vectorOf(word, [](unsigned i) { return std::to_string(1U << i); }))
      .with("halvings", halvings(word, "bits", "|"))
      .with("popcount", bitOperation(ir::Op::Popcount, {Scalar::U32}))
      .with("statement", statement)
      .text();
}

std::string Library::scatterFunction(Type type, StringRef space, Type offsets, Inlining inlining) {
  const std::string store =
      "*" + laneAddress(type.scalar, space, "offsets_lanes.at[i]") + " = a_lanes.at[i]";
  const StringRef what = inlining == Inlining::Never ? "cold_scatter" : "scatter";
  return function(addressing("scatter", what, type, space, offsets)
                      .with("stores", forEachActiveLane(type.lanes, store)),
                  inlining);
}

std::string Library::scatter(Type type, StringRef space, Type offsets, Inlining inlining,
                             Arguments arguments) {
  return callText(scatterFunction(type, space, offsets, inlining), arguments);
}

std::string Library::storePacked(Type type, StringRef space, bool maySpill, Arguments arguments) {
  Snippet snippet(type.lanes < 8 ? "store_packed" : "store_packed_by_eights", type);
  snippet.with("verb", maySpill ? "spill" : "store").with("space", space);
  snippet.with("stores", forEachActiveLane(type.lanes, "*next++ = a_lanes.at[i]"));
  if (type.lanes >= 8) {
    define(Snippet("packings").with("numbers", packings()).text());
    // Some processors take ten times as long for a masked store.
    const std::string store =
        maySpill ? storeVector({Scalar::I32, 8}, space, "(" + space.str() + " int*)next", "packed")
                 : "__builtin_ia32_maskstored256((int8*)(ulong)next, order, packed)";
    const auto eight = [&](StringRef half) {
      return Snippet("store_packed_eight").with("half", half).with("store", store).text();
    };
    snippet.with("eights", type.lanes == 8 ? eight("") : eight(".lo") + "\n" + eight(".hi"));
  }
  return callText(function(snippet), arguments);
}

}  // namespace brcc::codegen
