// The functions that printed code calls. Each method gives the text of a call, and defines the
// function the first time, so a program holds only what it uses. Their text is in library/*.cl.
//
// A driver brings OpenCL's built-ins. Native code is compiled without them, so there they are
// defined as well, in terms of Clang's.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "codegen/dialect.h"
#include "codegen/snippets.h"

namespace brcc::codegen {

class Library {
public:
  explicit Library(Dialect dialect) : dialect_(dialect) {}

  /// What must stand before the code that was printed with this library.
  std::string definitions() const;
  /// Defines all that another library of this dialect has.
  void absorb(const Library& other);

  using Arguments = llvm::ArrayRef<std::string>;
  enum class Inlining : uint8_t { Always, Never };

  // library.cpp
  /// An operation that is a function in OpenCL C. `type` is that of its first operand.
  std::string operation(const ir::Instruction& instruction, ir::Type type, Arguments arguments);
  std::string convert(const std::string& value, ir::Type from, ir::Type to);
  /// Calls a function of these statements, which is never inlined.
  std::string outOfLine(llvm::StringRef parameters, llvm::StringRef statements,
                        Arguments arguments);

  // library_memory.cpp. A pointer is to a field of the first element, and `stride` is in bytes.
  /// The name of a constant table. Kernels share it, since a GPU has little constant memory.
  std::string table(const ir::Memory& table);
  std::string loadVector(ir::Type type, llvm::StringRef space, const std::string& pointer);
  std::string storeVector(ir::Type type, llvm::StringRef space, const std::string& pointer,
                          const std::string& value);
  /// Bypasses the cache if `condition` holds and the pointer is aligned. Native code only. A store
  /// that leaves gaps does so only with whole cache lines.
  std::string streamVector(ir::Type type, const std::string& pointer, const std::string& value,
                           const std::string& condition, bool leavesGaps);
  /// Arguments: pointer, stride, offsets.
  std::string gather(ir::Type type, llvm::StringRef space, ir::Type offsets, Inlining inlining,
                     Arguments arguments);
  /// Arguments: pointer, stride, offsets, mask, values.
  std::string scatter(ir::Type type, llvm::StringRef space, ir::Type offsets, Inlining inlining,
                      Arguments arguments);
  /// Arguments: pointer, mask, values. See ir::Hint::Spill.
  std::string storePacked(ir::Type type, llvm::StringRef space, bool maySpill, Arguments arguments);

  // library_atomics.cpp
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
  /// The same where the offsets stay as they are in a loop. That is inlined too, so all but the
  /// loads and the permutations leave the loop.
  std::string gatherSteadily(ir::Type type, llvm::StringRef space, ir::Type offsets,
                             Arguments arguments);
  std::string scatterNear(ir::Type type, llvm::StringRef space, ir::Type offsets,
                          Arguments arguments);

private:
  void define(const std::string& text);
  /// Defines the function that a snippet is, once, and gives its name.
  std::string function(const Snippet& snippet, Inlining inlining = Inlining::Always);
  /// The same for a snippet that stands in for one of OpenCL's built-ins in native code.
  std::string builtin(const Snippet& snippet);

  // Each of these gives the name of a function.
  std::string elementwise(llvm::StringRef name, llvm::StringRef clangName, ir::Type type,
                          size_t arity);
  std::string bitOperation(ir::Op op, ir::Type type);
  std::string math(llvm::StringRef name, ir::Type type, size_t arity);
  std::string quantifier(ir::Op op, unsigned lanes);
  std::string resize(ir::Type type);
  std::string prefixSum(ir::Type type);
  std::string functionFor(const ir::Instruction& instruction, ir::Type type);
  std::string gatherFunction(ir::Type type, llvm::StringRef space, ir::Type offsets,
                             Inlining inlining);
  std::string scatterFunction(ir::Type type, llvm::StringRef space, ir::Type offsets,
                              Inlining inlining);
  std::string gatherNearFunction(ir::Type type, llvm::StringRef space, ir::Type offsets);
  std::string directAtomic(ir::AtomicKind kind, ir::Scalar scalar, llvm::StringRef space);
  std::string atomicFunction(ir::AtomicKind kind, ir::Scalar scalar, llvm::StringRef space);

  std::string forEachActiveLane(unsigned lanes, const std::string& statement);

  Dialect dialect_;
  llvm::StringSet<> defined_;
  /// Each comes after those that it needs.
  std::vector<std::string> definitions_;
};

std::string callText(llvm::StringRef name, Library::Arguments arguments);
/// "float a, float b", for as many as `count`.
std::string parameterList(const std::string& type, size_t count);
/// The snippet of a function that gathers or scatters, with `$space`, the type `$offsets` and its
/// scalar `$offset` filled, and a `$name` that starts with `what`.
Snippet addressing(llvm::StringRef snippet, llvm::StringRef what, ir::Type type,
                   llvm::StringRef space, ir::Type offsets);
/// The address of a lane's element, in such a function.
std::string laneAddress(ir::Scalar scalar, llvm::StringRef space, llvm::StringRef offset);
/// Statements that combine the lanes of a variable such as `sum8` by an operator, into `sum1`.
std::string halvings(ir::Type type, llvm::StringRef name, llvm::StringRef operation);

}  // namespace brcc::codegen
