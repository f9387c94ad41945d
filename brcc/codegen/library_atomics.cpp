// Fills in library/atomics.cl.
#include <llvm/Support/FormatVariadic.h>

#include "codegen/library.h"

namespace brcc::codegen {
namespace {

using ir::AtomicKind;
using ir::Scalar;
using ir::Type;
using llvm::formatv;
using llvm::StringRef;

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

}  // namespace

std::string Library::directAtomic(AtomicKind kind, Scalar scalar, StringRef space) {
  const std::string operation = ir::spell(kind).str();
  return builtin(
      Snippet(kind == AtomicKind::CompareExchange ? "native_compare_exchange" : "native_atomic",
              {scalar})
          .with("name", (ir::bitsOf(scalar) == 64 ? "atom_" : "atomic_") + operation)
          .with("space", space)
          .with("operation", kind == AtomicKind::Exchange ? "exchange_n" : "fetch_" + operation));
}

std::string Library::atomicFunction(AtomicKind kind, Scalar scalar, StringRef space) {
  const bool isPrivate = space == "private";
  const unsigned bits = ir::bitsOf(scalar);
  if (!isPrivate && ir::isInteger(scalar) && bits >= 32) return directAtomic(kind, scalar, space);

  // Named like OpenCL's, since that tells `define` which callers need the extension.
  const std::string name =
      formatv("brook_{0}_{1}_{2}_{3}", bits == 64 && !isPrivate ? "atom" : "atomic",
              ir::spell(kind), space, typeName(scalar));
  Snippet snippet(isPrivate ? "private_atomic" : "atomic_in_word", {scalar});
  snippet.with("name", name).with("space", space).with("fresh", atomicResult(kind, scalar));
  snippet.with("parameters",
               parameterList(typeName(scalar), kind == AtomicKind::CompareExchange ? 2 : 1));
  if (!isPrivate) {
    const Scalar word = ir::integerOf(std::max(bits, 32U), false);
    snippet.with("word", typeName(word)).with("ones", llvm::maxUIntN(bits));
    snippet.with("atomic_or", directAtomic(AtomicKind::Or, word, space));
    snippet.with("compare_exchange", directAtomic(AtomicKind::CompareExchange, word, space));
  }
  return function(snippet);
}

std::string Library::atomic(AtomicKind kind, Scalar scalar, StringRef space, Arguments arguments) {
  return callText(atomicFunction(kind, scalar, space), arguments);
}

std::string Library::atomicLanes(AtomicKind kind, Type type, StringRef space, Type offsets,
                                 Arguments arguments) {
  const bool compares = kind == AtomicKind::CompareExchange;
  std::vector<std::string> ofLane{laneAddress(type.scalar, space, "offsets_lanes.at[i]"),
                                  "a_lanes.at[i]"};
  if (compares) ofLane.emplace_back("b_lanes.at[i]");
  const std::string update = "a_lanes.at[i] = " + atomic(kind, type.scalar, space, ofLane);
  Snippet snippet = addressing(compares ? "compare_exchange_lanes" : "atomic_lanes",
                               "atomic_" + ir::spell(kind).str(), type, space, offsets);
  return callText(function(snippet.with("updates", forEachActiveLane(type.lanes, update))),
                  arguments);
}

}  // namespace brcc::codegen
