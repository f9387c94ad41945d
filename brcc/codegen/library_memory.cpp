// Wide loads and stores, gathers, scatters and atomics.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include "codegen/library.h"

namespace brcc::codegen {
namespace {

using ir::AtomicKind;
using ir::Scalar;
using ir::Type;
using llvm::formatv;

std::string pointerTo(Scalar scalar, llvm::StringRef space) {
  return space.str() + " " + typeName(scalar) + "*";
}

/// The address of a lane's element, in a function with the parameters `first` and `stride`.
std::string laneAddress(Scalar scalar, llvm::StringRef space, const std::string& offset) {
  return formatv("({0})(({1} uchar*)first + (ulong){2} * stride)", pointerTo(scalar, space), space,
                 offset);
}

/// The new value, from `old` and the operands `a` and `b`.
std::string atomicResult(AtomicKind kind, Scalar scalar) {
  switch (kind) {
  case AtomicKind::Add:
    return ir::isFloat(scalar) ? "old + a"
                               : formatv("({0})((ulong)old + (ulong)a)", typeName(scalar)).str();
  // Like `min` and `max`, these ignore one NaN.
  case AtomicKind::Min:
    return ir::isFloat(scalar) ? "a < old || old != old ? a : old" : "a < old ? a : old";
  case AtomicKind::Max:
    return ir::isFloat(scalar) ? "a > old || old != old ? a : old" : "a > old ? a : old";
  case AtomicKind::And: return "old & a";
  case AtomicKind::Or: return "old | a";
  case AtomicKind::Exchange: return "a";
  case AtomicKind::CompareExchange: return "old == a ? b : old";
  }
  llvm_unreachable("unknown atomic");
}

std::string nativeAtomic(AtomicKind kind) {
  if (kind == AtomicKind::CompareExchange) return "return __sync_val_compare_and_swap(cell, a, b);";
  return formatv("return __atomic_{0}(cell, a, __ATOMIC_RELAXED);",
                 kind == AtomicKind::Exchange ? "exchange_n" : "fetch_" + ir::spell(kind).str());
}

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

}  // namespace

std::string addressing(Type type, llvm::StringRef space, Type offsets) {
  return formatv("const {0} first, ulong stride, {1} offsets", pointerTo(type.scalar, space),
                 typeName(offsets));
}

std::string nameFor(llvm::StringRef what, Type type, llvm::StringRef space, Type offsets) {
  return formatv("brook_{0}_{1}_{2}_by_{3}", what, space, typeName(type), typeName(offsets.scalar));
}

/// A table holds its numbers' bits, since an infinity has no literal that may initialise one.
std::string Library::table(const ir::Memory& table) {
  const auto hex = [](uint64_t bits) { return llvm::utohexstr(bits, /*LowerCase=*/true); };
  std::string numbers;
  for (const ir::Value* value : table.data) numbers += "0x" + hex(value->payload) + ",";
  const std::string type = typeName(ir::unsignedOf(table.fields[0].scalar));
  const std::string name = "brook_table_" + hex(llvm::xxh3_64bits(type + numbers));
  define(formatv("static constant {0} {1}[] = {{{2}};\n", type, name, numbers));
  return name;
}

std::string Library::loadVector(Type type, llvm::StringRef space, const std::string& pointer) {
  const std::string name = typeName(type);
  return builtin(
      formatv("vload{0}", type.lanes), name,
      "int unused, const " + pointerTo(type.scalar, space) + " first",
      formatv(
          "typedef {0} packed __attribute__((aligned(1)));\n  return *(const {1} packed*)first;",
          name, space),
      {"0", pointer});
}

std::string Library::storeVector(Type type, llvm::StringRef space, const std::string& pointer,
                                 const std::string& value) {
  const std::string name = typeName(type);
  return builtin(
      formatv("vstore{0}", type.lanes), "void",
      name + " a, int unused, " + pointerTo(type.scalar, space) + " first",
      formatv("typedef {0} packed __attribute__((aligned(1)));\n  *({1} packed*)first = a;", name,
              space),
      {value, "0", pointer});
}

std::string Library::streamVector(Type type, const std::string& pointer, const std::string& value,
                                  const std::string& condition) {
  const std::string name = typeName(type);
  const std::string plain = storeVector(type, "global", "first", "a");
  const auto streamIn = [&](unsigned lanes) {
    const std::string piece = typeName({type.scalar, lanes});
    std::string text = formatv("if ((ulong)first % sizeof({0}) == 0) {{\n", piece);
    for (unsigned lane = 0; lane < type.lanes; lane += lanes) {
      text += formatv("    __builtin_nontemporal_store({0}, (global {1}*)(first + {2}));\n",
                      lanes == type.lanes ? "a" : components("a", lane, lanes), piece, lane);
    }
    // The empty asm keeps LLVM from merging these with the plain store, which would drop the hint.
    return text + "    __asm__ volatile(\"\");\n    return;\n  }\n  ";
  };
  // This one keeps it from merging the tests, which would slow the plain store.
  std::string body = "if (bypasses) {\n  __asm__ volatile(\"\");\n  " + streamIn(type.lanes);
  // The program's own memory often has only the alignment that malloc gives.
  if (const unsigned lanes = 16 / ir::bytesOf(type.scalar); lanes < type.lanes)
    body += streamIn(lanes);
  return call("brook_stream", "void",
              name + " a, " + pointerTo(type.scalar, "global") + " first, uint bypasses",
              body + "}\n  " + plain + ";", {value, pointer, condition});
}

std::string Library::gather(Type type, llvm::StringRef space, Type offsets, Inlining inlining,
                            Arguments arguments) {
  const auto element = [&](unsigned lane) {
    return "\n    *" + laneAddress(type.scalar, space, component("offsets", lane));
  };
  return call(nameFor(inlining == Inlining::Never ? "cold_gather" : "gather", type, space, offsets),
              typeName(type), addressing(type, space, offsets),
              "return " + vectorOf(type, element) + ";", arguments, inlining);
}

/// Walks the set bits of `mask`, in order. A test of each lane would be mispredicted half the time.
std::string Library::forEachActiveLane(unsigned lanes, const std::string& statement) {
  const Type word{Scalar::U32, lanes};
  const std::string weights = vectorOf(word, [](unsigned i) { return std::to_string(1U << i); });
  const std::string text =
      foldLanes(word, "bits", formatv("as_{0}(mask) & {1}", typeName(word), weights), '|');
  const std::string lowest =
      bitOperation(ir::Op::Popcount, {Scalar::U32}, std::string("~bits1 & (bits1 - 1)"));
  return text +
         formatv("for (; bits1 != 0; bits1 &= bits1 - 1) {{\n    uint i = {0};\n    {1};\n  }",
                 lowest, statement)
             .str();
}

std::string Library::scatter(Type type, llvm::StringRef space, Type offsets, Inlining inlining,
                             Arguments arguments) {
  const std::string store =
      "*" + laneAddress(type.scalar, space, "offsets_lanes.at[i]") + " = a_lanes.at[i]";
  return call(
      nameFor(inlining == Inlining::Never ? "cold_scatter" : "scatter", type, space, offsets),
      "void",
      formatv("{0}, int{1} mask, {2} a", addressing(type, space, offsets), type.lanes,
              typeName(type)),
      spillLanes(offsets, "offsets") + spillLanes(type, "a") + forEachActiveLane(type.lanes, store),
      arguments, inlining);
}

/// AVX2 packs eight lanes by a permutation from a table, and then stores as many as were on.
std::string Library::storePacked(Type type, llvm::StringRef space, Arguments arguments) {
  std::string body =
      spillLanes(type, "a") + forEachActiveLane(type.lanes, "*next++ = a_lanes.at[i]");
  if (type.lanes >= 8) {
    define("#ifdef __AVX2__\nstatic constant uint brook_packings[] = {" + packings() +
           "};\n#endif\n");
    std::string permuted = "uint bits;\n  int8 order;\n";
    for (const char* half : type.lanes == 8 ? std::vector{""} : std::vector{".lo", ".hi"}) {
      permuted += formatv(
          "  bits = __builtin_ia32_movmskps256(as_float8(mask{0}));\n"
          "  order = (int8)(as_int(brook_packings[bits])) << (int8)(28, 24, 20, 16, 12, 8, 4, 0);\n"
          "  __builtin_ia32_maskstored256((int8*)(ulong)next, order,\n"
          "                               __builtin_ia32_permvarsi256(as_int8(a{0}), order >> "
          "28));\n"
          "  next += __builtin_popcount(bits);\n",
          half);
    }
    body = "#ifdef __AVX2__\n  " + permuted + "  #else\n  " + body + "\n  #endif";
  }
  return call(formatv("brook_store_packed_{0}_{1}", space, typeName(type)), "void",
              formatv("{0} next, int{1} mask, {2} a", pointerTo(type.scalar, space), type.lanes,
                      typeName(type)),
              body, arguments);
}

std::string Library::directAtomic(AtomicKind kind, Scalar scalar, llvm::StringRef space,
                                  Arguments arguments) {
  const std::string name = typeName(scalar);
  return builtin((ir::bitsOf(scalar) == 64 ? "atom_" : "atomic_") + ir::spell(kind).str(), name,
                 pointerTo(scalar, space) + " cell, " + parameterList(name, arguments.size() - 1),
                 nativeAtomic(kind), arguments);
}

std::string Library::atomic(AtomicKind kind, Scalar scalar, llvm::StringRef space,
                            Arguments arguments) {
  const bool isPrivate = space == "private";
  const unsigned bits = ir::bitsOf(scalar);
  if (!isPrivate && ir::isInteger(scalar) && bits >= 32)
    return directAtomic(kind, scalar, space, arguments);

  const std::string name = typeName(scalar);
  const std::string result = atomicResult(kind, scalar);
  std::string body = formatv("{0} old = *cell;\n  *cell = {1};\n  return old;", name, result);
  if (!isPrivate) {
    // OpenCL has no atomics for these types, so they swap the word that holds them.
    const Scalar word = ir::integerOf(std::max(bits, 32U), false);
    body = formatv(
        "uint skipped = (uint)((ulong)cell % sizeof({7})), shift = 8 * skipped;\n"
        "  {0} {7}* word = ({0} {7}*)(({0} uchar*)cell - skipped);\n"
        "  for ({7} seen = {1};;) {{\n"
        "    {2} old = as_{2}(({3})(seen >> shift)), fresh = {4};\n"
        "    {7} wanted = (seen & ~(({7}){5}u << shift)) | ({7})as_{3}(fresh) << shift;\n"
        "    {7} found = wanted == seen ? seen : {6};\n"
        "    if (found == seen) return old;\n"
        "    seen = found;\n  }",
        space, directAtomic(AtomicKind::Or, word, space, {"word", "(" + typeName(word) + ")0"}),
        name, typeName(ir::unsignedOf(scalar)), result, llvm::maxUIntN(bits),
        directAtomic(AtomicKind::CompareExchange, word, space, {"word", "seen", "wanted"}),
        typeName(word));
  }
  // Named like OpenCL's, since that tells `define` which callers need the extension.
  return call(formatv("brook_{0}_{1}_{2}_{3}", bits == 64 && !isPrivate ? "atom" : "atomic",
                      ir::spell(kind), space, name),
              name,
              pointerTo(scalar, space) + " cell, " + parameterList(name, arguments.size() - 1),
              body, arguments);
}

std::string Library::atomicLanes(AtomicKind kind, Type type, llvm::StringRef space, Type offsets,
                                 Arguments arguments) {
  const std::string name = typeName(type);
  std::string body = spillLanes(offsets, "offsets") + spillLanes(type, "a");
  std::vector<std::string> one{laneAddress(type.scalar, space, "offsets_lanes.at[i]"),
                               "a_lanes.at[i]"};
  if (kind == AtomicKind::CompareExchange) {
    body += spillLanes(type, "b");
    one.emplace_back("b_lanes.at[i]");
  }
  body += forEachActiveLane(type.lanes, "a_lanes.at[i] = " + atomic(kind, type.scalar, space, one));
  return call(nameFor("atomic_" + ir::spell(kind).str(), type, space, offsets), name,
              formatv("{0}, int{1} mask, {2}", addressing(type, space, offsets), type.lanes,
                      parameterList(name, one.size() - 1)),
              body + "\n  return a_lanes.whole;", arguments);
}

}  // namespace brcc::codegen
