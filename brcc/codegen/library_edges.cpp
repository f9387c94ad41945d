// The loads and stores of a step that crosses the edge of a stream, or the end of a row.
//
// Its lanes are not consecutive, but most often they lie within one register's worth of memory:
// they repeat the element at a border, mirror it, or cycle through a short table. Then one load and
// one permutation fetch them. Likewise a store is consecutive but for the lanes that are off.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "codegen/library.h"

namespace brcc::codegen {
namespace {

using ir::Scalar;
using ir::Type;
using llvm::formatv;

/// Fewer lanes than this are loaded as quickly one by one.
constexpr unsigned kFewestPermuted = 8;
constexpr unsigned kSmallestPage = 4096;
constexpr unsigned kAvx2Bytes = 32;
constexpr unsigned kAvx512Bytes = 64;

/// The most lanes that one instruction permutes. Before AVX-512, that is only 16 bytes of narrow
/// ones.
unsigned permutedLanes(Type type, unsigned vectorBytes) {
  const unsigned size = ir::bytesOf(type.scalar);
  const unsigned bytes =
      size < 4 && vectorBytes < kAvx512Bytes ? std::min(vectorBytes, 16U) : vectorBytes;
  return std::min(type.lanes, bytes / size);
}

/// A statement that stores the lanes of `value` that are on in `mask`, or nothing if there is no
/// instruction for that.
std::string maskedStore(Type type, unsigned vectorBytes, const std::string& pointer,
                        const std::string& mask, const std::string& value) {
  const unsigned size = ir::bytesOf(type.scalar);
  const unsigned bits = 8 * size * type.lanes;
  if (vectorBytes < kAvx2Bytes || bits < 128 || (vectorBytes == kAvx2Bytes && size < 4)) return "";
  // The built-ins know `long long`, which in OpenCL C has 128 bits, so pairs of words stand in.
  const unsigned unit = std::min(size, 4U);
  const Type units{ir::integerOf(8 * unit, true), bits / 8 / unit};
  const std::string on = formatv("as_{0}(__builtin_convertvector({1}, {2}))", typeName(units), mask,
                                 typeName({ir::integerOf(8 * size, true), type.lanes}));
  const std::string destination = formatv("({0}*)(ulong)({1})", typeName(units), pointer);
  if (vectorBytes == kAvx2Bytes) {
    return formatv("__builtin_ia32_maskstored{0}({1}, {2}, as_{3}({4}));", bits == 256 ? "256" : "",
                   destination, on, typeName(units), value);
  }
  const size_t kind = unit / 2;
  return formatv(
      "__builtin_ia32_storedqu{0}i{1}_mask({2}, as_{3}({4}), __builtin_ia32_cvt{5}2mask{1}({6}));",
      "qhs"[kind], bits, unit == 4 ? "(int*)" + destination : destination, typeName(units), value,
      "bwd"[kind], on);
}

}  // namespace

// The load may take in numbers beyond the last that a lane wants, and even beyond the buffer. It
// stays in the page of one that is wanted, so it cannot fault.
std::string Library::gatherNear(Type type, llvm::StringRef space, Type offsets,
                                Arguments arguments) {
  const unsigned lanes = permutedLanes(type, dialect_.vectorBytes);
  if (lanes < kFewestPermuted) return gather(type, space, offsets, Inlining::Never, arguments);

  const Type window{type.scalar, lanes};
  const std::string order = typeName({offsets.scalar, lanes});
  std::string body;
  std::vector<std::string> tests;
  std::vector<std::string> windows;
  for (unsigned i = 0; i < type.lanes / lanes; ++i) {
    body +=
        formatv("{0} least{1} = __builtin_reduce_min({2});\n  {3} order{1} = {2} - least{1};\n  ",
                typeName(offsets.scalar), i, components("offsets", i * lanes, lanes), order);
    const std::string fits = formatv("__builtin_convertvector(order{0} < {1}, int{1})", i, lanes);
    tests.push_back(quantifier(/*isAny=*/false, {Scalar::Bool, lanes}, fits));
    tests.push_back(formatv("(ulong)(first + least{0}) % {1} <= {2}", i, kSmallestPage,
                            kSmallestPage - lanes * ir::bytesOf(type.scalar)));
    windows.push_back(
        formatv("__builtin_shufflevector({0}, __builtin_convertvector(order{1}, {2}))",
                loadVector(window, space, formatv("first + least{0}", i)), i,
                typeName({ir::integerOf(ir::bitsOf(type.scalar), false), lanes})));
  }
  body +=
      formatv("if ({0})\n    return ({1})({2});\n  return {3};", llvm::join(tests, " &&\n      "),
              typeName(type), llvm::join(windows, ",\n      "),
              gather(type, space, offsets, Inlining::Never, {"first", "stride", "offsets"}));
  return call(nameFor("gather_near", type, space, offsets), typeName(type),
              addressing(type, space, offsets), body, arguments, Inlining::Never);
}

std::string Library::gatherFromTable(Type type, llvm::StringRef space, Type offsets,
                                     Arguments arguments) {
  const unsigned lanes = permutedLanes(type, dialect_.vectorBytes);
  if (lanes < kFewestPermuted) return gatherNear(type, space, offsets, arguments);
  const Type window{type.scalar, lanes};
  std::vector<std::string> parts;
  for (unsigned first = 0; first < type.lanes; first += lanes) {
    parts.push_back(formatv("__builtin_shufflevector(table, __builtin_convertvector({0}, {1}))",
                            components("offsets", first, lanes),
                            typeName({ir::unsignedOf(type.scalar), lanes})));
  }
  const std::string fits =
      formatv("__builtin_convertvector(offsets < {0}, int{1})", lanes, type.lanes);
  return call(
      nameFor("gather_table", type, space, offsets), typeName(type),
      addressing(type, space, offsets),
      formatv("if ((ulong)first % {0} > {1} || !{2})\n    return {3};\n  {4} table = {5};\n  "
              "return ({6})({7});",
              kSmallestPage, kSmallestPage - lanes * ir::bytesOf(type.scalar),
              quantifier(/*isAny=*/false, {Scalar::Bool, type.lanes}, fits),
              gatherNear(type, space, offsets, {"first", "stride", "offsets"}), typeName(window),
              loadVector(window, space, "first"), typeName(type), llvm::join(parts, ", ")),
      arguments);
}

std::string Library::scatterNear(Type type, llvm::StringRef space, Type offsets,
                                 Arguments arguments) {
  const unsigned lanes = std::min(type.lanes, dialect_.vectorBytes / ir::bytesOf(type.scalar));
  std::string stores;
  for (unsigned lane = 0; lanes > 1 && lane < type.lanes; lane += lanes) {
    stores += maskedStore({type.scalar, lanes}, dialect_.vectorBytes,
                          formatv("first + offsets.s0 + {0}", lane),
                          components("mask", lane, lanes), components("a", lane, lanes));
  }
  if (stores.empty()) return scatter(type, space, offsets, Inlining::Never, arguments);

  const Type mask{Scalar::Bool, type.lanes};
  const std::string steps = vectorOf(offsets, [](unsigned i) { return std::to_string(i); });
  const std::string fits = formatv(
      "~mask | __builtin_convertvector(offsets - offsets.s0 == {0}, {1}) & "
      "__builtin_convertvector(offsets >= offsets.s0, {1})",
      steps, typeName(mask));
  return call(nameFor("scatter_near", type, space, offsets), "void",
              formatv("{0}, {1} mask, {2} a", addressing(type, space, offsets), typeName(mask),
                      typeName(type)),
              formatv("if ({0}) {{\n    {1}\n  } else {{\n    {2};\n  }",
                      quantifier(/*isAny=*/false, mask, fits), stores,
                      scatter(type, space, offsets, Inlining::Never,
                              {"first", "stride", "offsets", "mask", "a"})),
              arguments, Inlining::Never);
}

}  // namespace brcc::codegen
