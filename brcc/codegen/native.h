// Runs Clang on OpenCL C, in this process. Only native.cpp includes Clang's headers for this.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace llvm {
class Module;
}

namespace brcc {
class PassLog;
}  // namespace brcc

namespace brcc::codegen {

/// An instruction set that machine code is generated for. The runtime picks one when it starts.
struct Level {
  const char* name;
  const char* cpu;
  unsigned lanes;
  /// How many vector registers it has, and the size of each.
  unsigned registers;
  unsigned vectorBytes;
  bool hasFma;

  bool hasMaskRegisters() const { return vectorBytes == 64; }
};

/// The levels of the host's architecture, in the order of brook::abi::Entry::native.
llvm::ArrayRef<Level> hostLevels();

/// The one that the runtime would pick here: the best, or a lower one that BRT_ISA names.
const Level& levelOfThisMachine();

enum class NativeOutput : uint8_t { Object, Assembly };

/// An error in the source is an internal error. These may run on several threads at once.
std::string compileNative(llvm::StringRef source, const Level& level, NativeOutput output,
                          bool fastMath, PassLog* log = nullptr);
/// An object with the instructions of the source, in their order. `describe` adds debug
/// information, once the helper functions are inlined.
std::string compileUnoptimized(llvm::StringRef source, const Level& level, bool fastMath,
                               llvm::function_ref<void(llvm::Module&)> describe);
/// Checks a program as OpenCL C 1.2, so that no driver is the first to meet an error in it.
void checkOpenCl(llvm::StringRef source);

}  // namespace brcc::codegen
