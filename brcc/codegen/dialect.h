// The few ways in which the three forms of OpenCL C differ. See Note [Forms] in brook/abi.h.
#pragma once

#include <string>

#include "ir/ir.h"

namespace brcc::codegen {

struct Dialect {
  enum class Form : uint8_t { Gpu, Lanes, Native };

  Form form;
  /// Whether the target has a fused multiply-add instruction.
  bool hasFma = true;
  /// The size of one vector register, or 0 if the machine is not known.
  unsigned vectorBytes = 0;

  bool isGpu() const { return form == Form::Gpu; }
  bool isNative() const { return form == Form::Native; }

  /// A work-group on a CPU runs on one thread, so what it shares is private to that.
  llvm::StringRef addressSpace(const ir::Memory& memory) const {
    switch (memory.kind) {
    case ir::Memory::Kind::Buffer: return "global";
    case ir::Memory::Kind::Table: return "constant";
    case ir::Memory::Kind::Shared: return isGpu() ? "local" : "private";
    default: return "private";
    }
  }
};

/// The OpenCL C type. A bool with lanes is a vector of int, with all bits set where it is true.
std::string typeName(ir::Type type);
inline std::string typeName(ir::Scalar scalar) { return typeName(ir::Type{scalar}); }
std::string literal(const ir::Value& constant);
/// "v.s3".
std::string component(llvm::StringRef vector, unsigned lane);
/// "v.s4567".
std::string components(llvm::StringRef vector, unsigned first, unsigned count);
/// The same bits as another type of that size.
std::string asType(const std::string& value, ir::Type from, ir::Type to);
/// "(float4)(a, b, c, d)".
std::string vectorOf(ir::Type type, llvm::function_ref<std::string(unsigned lane)> lane);
/// A user's name, with whatever C does not allow in an identifier replaced.
std::string identifier(llvm::StringRef name);

}  // namespace brcc::codegen
