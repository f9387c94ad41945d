// Fills in library/edges.cl.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "codegen/library.h"

namespace brcc::codegen {
namespace {

using ir::Type;
using llvm::StringRef;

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

/// The last place in a page from which such a vector can be loaded.
unsigned lastStart(Type window) {
  return kSmallestPage - window.lanes * ir::bytesOf(window.scalar);
}

/// A statement that stores a piece of `a`, from that lane on, or nothing if there is no instruction
/// for that.
std::string maskedStore(Type piece, unsigned lane, unsigned vectorBytes) {
  const unsigned size = ir::bytesOf(piece.scalar);
  const unsigned bits = 8 * size * piece.lanes;
  if (vectorBytes < kAvx2Bytes || bits < 128 || (vectorBytes == kAvx2Bytes && size < 4)) return "";
  const unsigned unit = std::min(size, 4U);
  const Type units{ir::integerOf(8 * unit, true), bits / 8 / unit};
  Snippet store(vectorBytes == kAvx2Bytes ? "masked_store_avx2" : "masked_store_avx512", units);
  store.with("lane", lane).with("signed", typeName({ir::integerOf(8 * size, true), piece.lanes}));
  store.with("mask", components("mask", lane, piece.lanes));
  store.with("value", components("a", lane, piece.lanes));
  if (vectorBytes == kAvx2Bytes) return store.with("width", bits == 256 ? "256" : "").text();
  store.with("mode", unit == 1 ? "q" : unit == 2 ? "h" : "s");
  store.with("unit", unit == 1 ? "b" : unit == 2 ? "w" : "d");
  return store.with("width", bits).with("target", unit == 4 ? "int" : typeName(units)).text();
}

/// Declares where a window starts, and where its lanes lie in it.
std::string windowOrder(Type window, Type offsets, unsigned i) {
  return Snippet("window_order")
      .with("i", i)
      .with("offset", typeName(offsets.scalar))
      .with("offsets", typeName({offsets.scalar, window.lanes}))
      .with("own_offsets", components("offsets", i * window.lanes, window.lanes))
      .text();
}

}  // namespace

std::string Library::gatherNearFunction(Type type, StringRef space, Type offsets) {
  const Type window{type.scalar, permutedLanes(type, dialect_.vectorBytes)};
  if (window.lanes < kFewestPermuted) return gatherFunction(type, space, offsets, Inlining::Never);

  std::vector<std::string> orders;
  std::vector<std::string> tests;
  std::vector<std::string> windows;
  const std::string all = quantifier(ir::Op::All, window.lanes);
  for (unsigned i = 0; i < type.lanes / window.lanes; ++i) {
    orders.push_back(windowOrder(window, offsets, i));
    tests.push_back(Snippet("window_test", window)
                        .with("i", i)
                        .with("all", all)
                        .with("page", kSmallestPage)
                        .with("last_start", lastStart(window))
                        .text());
    const std::string loaded = loadVector(window, space, "first + least" + std::to_string(i));
    windows.push_back(Snippet("window", window).with("i", i).with("loaded", loaded).text());
  }
  Snippet snippet = addressing("gather_near", "gather_near", type, space, offsets);
  snippet.with("orders", llvm::join(orders, "\n")).with("tests", llvm::join(tests, " &&\n    "));
  snippet.with("windows", llvm::join(windows, ",\n"));
  snippet.with("gather", gatherFunction(type, space, offsets, Inlining::Never));
  return function(snippet, Inlining::Never);
}

std::string Library::gatherNear(Type type, StringRef space, Type offsets, Arguments arguments) {
  return callText(gatherNearFunction(type, space, offsets), arguments);
}

std::string Library::gatherFromTable(Type type, StringRef space, Type offsets,
                                     Arguments arguments) {
  const Type window{type.scalar, permutedLanes(type, dialect_.vectorBytes)};
  if (window.lanes < kFewestPermuted) return gatherNear(type, space, offsets, arguments);
  std::vector<std::string> parts;
  for (unsigned first = 0; first < type.lanes; first += window.lanes) {
    parts.push_back(Snippet("table_part", window)
                        .with("own_offsets", components("offsets", first, window.lanes))
                        .text());
  }
  Snippet snippet = addressing("gather_table", "gather_table", type, space, offsets);
  snippet.with("page", kSmallestPage).with("last_start", lastStart(window));
  snippet.with("length", window.lanes).with("parts", llvm::join(parts, ", "));
  snippet.with("all", quantifier(ir::Op::All, type.lanes));
  snippet.with("gather_near", gatherNearFunction(type, space, offsets));
  snippet.with("loaded", loadVector(window, space, "first"));
  return callText(function(snippet), arguments);
}

std::string Library::gatherSteadily(Type type, StringRef space, Type offsets, Arguments arguments) {
  const unsigned size = ir::bytesOf(type.scalar);
  const Type window{type.scalar, (size < 4 ? kAvx2Bytes / 2 : kAvx2Bytes) / size};
  if (dialect_.vectorBytes < kAvx2Bytes || window.lanes < kFewestPermuted ||
      window.lanes > type.lanes) {
    return gather(type, space, offsets, Inlining::Always, arguments);
  }
  std::vector<std::string> orders;
  std::vector<std::string> unions;
  std::vector<std::string> narrow;
  std::vector<std::string> wide;
  for (unsigned i = 0; i < type.lanes / window.lanes; ++i) {
    const auto permuted = [&](unsigned skipped) {
      const std::string start = llvm::formatv("first + least{0} + {1}", i, skipped);
      return Snippet(size == 4 ? "permuted_words" : "permuted_bytes", window)
          .with("i", i)
          .with("loaded", loadVector(window, space, start))
          .with("spread", size == 1 ? "" : " * (ushort)0x202 + (ushort)0x100")
          .text();
    };
    orders.push_back(windowOrder(window, offsets, i));
    unions.push_back(llvm::formatv("__builtin_reduce_or(order{0})", i));
    narrow.push_back(permuted(0));
    wide.push_back(Snippet("either_register", window)
                       .with("i", i)
                       .with("signed", typeName({ir::integerOf(8 * size, true), window.lanes}))
                       .with("low", permuted(0))
                       .with("high", permuted(window.lanes))
                       .text());
  }
  Snippet snippet = addressing("gather_steadily", "gather_steadily", type, space, offsets);
  snippet.with("orders", llvm::join(orders, "\n")).with("unions", llvm::join(unions, " | "));
  snippet.with("length", window.lanes).with("page", kSmallestPage);
  snippet.with("last_start", lastStart({type.scalar, 2 * window.lanes}));
  snippet.with("narrow", llvm::join(narrow, ",\n")).with("wide", llvm::join(wide, ",\n"));
  snippet.with("gather", gatherFunction(type, space, offsets, Inlining::Never));
  return callText(function(snippet), arguments);
}

std::string Library::scatterNear(Type type, StringRef space, Type offsets, Arguments arguments) {
  const unsigned lanes = std::min(type.lanes, dialect_.vectorBytes / ir::bytesOf(type.scalar));
  std::vector<std::string> stores;
  for (unsigned lane = 0; lanes > 1 && lane < type.lanes; lane += lanes)
    stores.push_back(maskedStore({type.scalar, lanes}, lane, dialect_.vectorBytes));
  if (stores.empty() || stores[0].empty())
    return scatter(type, space, offsets, Inlining::Never, arguments);

  Snippet snippet = addressing("scatter_near", "scatter_near", type, space, offsets);
  snippet.with("steps", vectorOf(offsets, [](unsigned i) { return std::to_string(i); }));
  snippet.with("stores", llvm::join(stores, "\n"));
  snippet.with("all", quantifier(ir::Op::All, type.lanes));
  snippet.with("scatter", scatterFunction(type, space, offsets, Inlining::Never));
  return callText(function(snippet, Inlining::Never), arguments);
}

}  // namespace brcc::codegen
