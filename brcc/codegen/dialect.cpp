#include "codegen/dialect.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace brcc::codegen {
namespace {

using ir::Scalar;

const char* scalarName(Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool: return "bool";
  case Scalar::I8: return "char";
  case Scalar::U8: return "uchar";
  case Scalar::I16: return "short";
  case Scalar::U16: return "ushort";
  case Scalar::I32: return "int";
  case Scalar::U32: return "uint";
  case Scalar::I64: return "long";
  case Scalar::U64: return "ulong";
  case Scalar::F32: return "float";
  case Scalar::F64: return "double";
  }
  llvm_unreachable("unknown scalar");
}

std::string realLiteral(const ir::Value& constant) {
  const double value = constant.asDouble();
  const bool isSingle = constant.scalar() == Scalar::F32;
  if (!std::isfinite(value)) {
    return llvm::formatv("as_{0}({1:x}{2})", typeName(constant.scalar()), constant.payload,
                         isSingle ? "u" : "ul");
  }
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format(isSingle ? "%.9g" : "%.17g", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return isSingle ? text + "f" : text;
}

std::string scalarLiteral(const ir::Value& constant) {
  const Scalar scalar = constant.scalar();
  if (ir::isFloat(scalar)) return realLiteral(constant);
  const std::string suffix =
      std::string(ir::isSigned(scalar) ? "" : "u") + (ir::bitsOf(scalar) == 64 ? "l" : "");
  const int64_t value = constant.asSigned();
  if (ir::bitsOf(scalar) < 32) return llvm::formatv("({0}){1}", typeName(scalar), value);
  // The least value has no literal, since its negation does not fit.
  if (ir::isSigned(scalar) && value == llvm::minIntN(ir::bitsOf(scalar))) {
    return llvm::formatv("({0}{1} - 1)", value + 1, suffix);
  }
  return (ir::isSigned(scalar) ? std::to_string(value) : std::to_string(constant.payload)) + suffix;
}

}  // namespace

std::string typeName(ir::Type type) {
  const std::string name = scalarName(type.scalar);
  if (type.lanes == 1) return name;
  return (type.scalar == Scalar::Bool ? "int" : name) + std::to_string(type.lanes);
}

std::string literal(const ir::Value& constant) {
  if (constant.type == ir::Type{Scalar::Bool}) return constant.payload ? "true" : "false";
  const std::string text =
      constant.scalar() == Scalar::Bool ? (constant.payload ? "-1" : "0") : scalarLiteral(constant);
  if (constant.isVector()) return "((" + typeName(constant.type) + ")(" + text + "))";
  return text.front() == '-' ? "(" + text + ")" : text;
}

std::string component(llvm::StringRef vector, unsigned lane) {
  return vector.str() + ".s" + llvm::hexdigit(lane, /*LowerCase=*/true);
}

std::string components(llvm::StringRef vector, unsigned first, unsigned count) {
  std::string text = component(vector, first);
  for (unsigned i = 1; i < count; ++i) text += llvm::hexdigit(first + i, /*LowerCase=*/true);
  return text;
}

std::string asType(const std::string& value, ir::Type from, ir::Type to) {
  return from == to ? value : "as_" + typeName(to) + "(" + value + ")";
}

std::string vectorOf(ir::Type type, llvm::function_ref<std::string(unsigned)> lane) {
  std::string text = "(" + typeName(type) + ")(";
  for (unsigned i = 0; i < type.lanes; ++i) text += (i ? ", " : "") + lane(i);
  return text + ")";
}

std::string identifier(llvm::StringRef name) {
  std::string text = name.str();
  for (char& each : text) {
    if (!llvm::isAlnum(each)) each = '_';
  }
  return text;
}

}  // namespace brcc::codegen
