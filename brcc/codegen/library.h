// The functions that printed code calls. Each method gives the text of a call, and defines the
// function the first time, so a program holds only what it uses.
//
// A driver brings OpenCL's built-ins. Native code is compiled without them, so there they are
// defined as well, in terms of Clang's.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "codegen/dialect.h"

namespace brcc::codegen {

class Library {
public:
  explicit Library(Dialect dialect) : dialect_(dialect) {}

  /// What must stand before the code that was printed with this library.
  std::string definitions() const;

  using Arguments = llvm::ArrayRef<std::string>;
  enum class Inlining : uint8_t { Always, Never };

  // library.cpp
  /// An operation that is a function in OpenCL C. `type` is that of its first operand.
  std::string operation(const ir::Instruction& instruction, ir::Type type, Arguments arguments);
  std::string convert(const std::string& value, ir::Type from, ir::Type to);

  // library_memory.cpp. A pointer is to a field of the first element, and `stride` is in bytes.
  /// The name of a constant table. Kernels share it, since a GPU has little constant memory.
  std::string table(const ir::Memory& table);
  std::string loadVector(ir::Type type, llvm::StringRef space, const std::string& pointer);
  std::string storeVector(ir::Type type, llvm::StringRef space, const std::string& pointer,
                          const std::string& value);
  /// Bypasses the cache if `condition` holds and the pointer is aligned. Native code only.
  std::string streamVector(ir::Type type, const std::string& pointer, const std::string& value,
                           const std::string& condition);
  /// Arguments: pointer, stride, offsets.
  std::string gather(ir::Type type, llvm::StringRef space, ir::Type offsets, Inlining inlining,
                     Arguments arguments);
  /// Arguments: pointer, stride, offsets, mask, values.
  std::string scatter(ir::Type type, llvm::StringRef space, ir::Type offsets, Inlining inlining,
                      Arguments arguments);
  /// Arguments: pointer, mask, values.
  std::string storePacked(ir::Type type, llvm::StringRef space, Arguments arguments);
  /// Arguments: pointer, operands.
  std::string atomic(ir::AtomicKind kind, ir::Scalar scalar, llvm::StringRef space,
                     Arguments arguments);
  /// Arguments: pointer, stride, offsets, mask, operands.
  std::string atomicLanes(ir::AtomicKind kind, ir::Type type, llvm::StringRef space,
                          ir::Type offsets, Arguments arguments);

  // library_edges.cpp. As gather and scatter, for elements that are single numbers and whose lanes
  // mostly lie near each other, as they do at the ends of a row. They are never inlined.
  std::string gatherNear(ir::Type type, llvm::StringRef space, ir::Type offsets,
                         Arguments arguments);
  /// The same where the first element starts a gather, which may be a short table. That is inlined.
  std::string gatherFromTable(ir::Type type, llvm::StringRef space, ir::Type offsets,
                              Arguments arguments);
  std::string scatterNear(ir::Type type, llvm::StringRef space, ir::Type offsets,
                          Arguments arguments);

private:
  /// Defines `result name(parameters) { body }` once, and gives the call.
  std::string call(const std::string& name, const std::string& result,
                   const std::string& parameters, const std::string& body, Arguments arguments,
                   Inlining inlining = Inlining::Always);
  /// Calls one of OpenCL's built-ins, which `nativeBody` stands in for.
  std::string builtin(const std::string& name, const std::string& result,
                      const std::string& parameters, const std::string& nativeBody,
                      Arguments arguments);
  void define(const std::string& text);

  std::string elementwise(llvm::StringRef name, llvm::StringRef clangName, ir::Type type,
                          Arguments arguments);
  std::string bitOperation(ir::Op op, ir::Type type, Arguments arguments);
  std::string math(llvm::StringRef name, ir::Type type, Arguments arguments);
  std::string quantifier(bool isAny, ir::Type type, Arguments arguments);
  std::string resize(ir::Type type, Arguments arguments);
  std::string wrap(ir::Type type, Arguments arguments);
  std::string sum(ir::Type type, Arguments arguments);
  std::string prefixSum(ir::Type type, Arguments arguments);
  std::string forEachActiveLane(unsigned lanes, const std::string& statement);
  std::string directAtomic(ir::AtomicKind kind, ir::Scalar scalar, llvm::StringRef space,
                           Arguments arguments);

  Dialect dialect_;
  llvm::StringSet<> defined_;
  std::string text_;
};

/// "float a, float b", for as many as `count`.
std::string parameterList(const std::string& type, size_t count);
/// The first parameters of a function that gathers or scatters: `first`, `stride` and `offsets`.
std::string addressing(ir::Type type, llvm::StringRef space, ir::Type offsets);
/// The name of such a function.
std::string nameFor(llvm::StringRef what, ir::Type type, llvm::StringRef space, ir::Type offsets);
/// Statements that copy the lanes of a vector into an array called NAME_lanes.
std::string spillLanes(ir::Type type, llvm::StringRef name);
/// Statements that combine the lanes of `value` by an infix operator, into a variable called NAME1.
std::string foldLanes(ir::Type type, llvm::StringRef name, const std::string& value,
                      char operation);

}  // namespace brcc::codegen
