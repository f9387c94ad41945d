// Arithmetic, and the machinery that defines functions.
#include "codegen/library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

namespace brcc::codegen {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Type;
using llvm::formatv;

constexpr llvm::StringLiteral kCommonPrelude = R"(#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define BROOK_LONG_ATOMICS
#endif
)";

/// The types that a driver's compiler would predefine.
std::string nativePrelude() {
  std::string text;
  for (const char* name : {"char", "short", "int", "long"})
    text += formatv("typedef unsigned {0} u{0};\n", name);
  for (const Scalar scalar : ir::kNumberScalars) {
    for (const unsigned lanes : {1, 2, 4, 8, 16}) {
      const std::string name = typeName({scalar, lanes});
      if (lanes > 1) {
        text += formatv("typedef {0} {1} __attribute__((ext_vector_type({2})));\n",
                        typeName(scalar), name, lanes);
      }
      text += formatv("#define as_{0}(x) __builtin_astype((x), {0})\n", name);
    }
  }
  return text;
}

std::string callText(llvm::StringRef name, Library::Arguments arguments) {
  return name.str() + "(" + llvm::join(arguments, ", ") + ")";
}

/// "a, b", for as many as `count`.
std::string argumentList(size_t count) {
  return llvm::StringRef("a, b, c").take_front(3 * count - 2).str();
}

}  // namespace

std::string parameterList(const std::string& type, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += (i ? ", " : "") + type + " " + "abc"[i];
  return text;
}

std::string spillLanes(Type type, llvm::StringRef name) {
  return formatv("union {{ {0} whole; {1} at[{2}]; } {3}_lanes = {{{3}};\n  ", typeName(type),
                 typeName(type.scalar), type.lanes, name);
}

std::string foldLanes(Type type, llvm::StringRef name, const std::string& value, char operation) {
  std::string text = formatv("{0} {1}{2} = {3};\n  ", typeName(type), name, type.lanes, value);
  for (unsigned width = type.lanes / 2; width >= 1; width /= 2) {
    text += formatv("{0} {1}{2} = {1}{3}.lo {4} {1}{3}.hi;\n  ", typeName({type.scalar, width}),
                    name, width, 2 * width, operation);
  }
  return text;
}

std::string Library::definitions() const {
  return kCommonPrelude.str() + (dialect_.isNative() ? nativePrelude() : "") + "\n" + text_;
}

/// A device that lacks an extension still has to build the kernels that do without it.
void Library::define(const std::string& text) {
  if (!defined_.insert(text).second) return;
  if (dialect_.isNative()) return void(text_ += text);
  std::string needs;
  if (llvm::StringRef(text).contains("double")) needs += " && defined(cl_khr_fp64)";
  if (llvm::StringRef(text).contains("atom_")) needs += " && defined(BROOK_LONG_ATOMICS)";
  // The program of a chain holds the sources of several modules.
  text_ += formatv("#if !defined(BROOK_HAS_{0:x-}){1}\n#define BROOK_HAS_{0:x-}\n{2}#endif\n",
                   llvm::xxh3_64bits(text), needs, text);
}

std::string Library::call(const std::string& name, const std::string& result,
                          const std::string& parameters, const std::string& body,
                          Arguments arguments, Inlining inlining) {
  // Native code has overloads, as the built-ins that it stands in for have.
  const std::string attributes =
      std::string(inlining == Inlining::Always ? "always_inline" : "noinline") +
      (dialect_.isNative() ? ", overloadable" : "");
  define(formatv("static __attribute__(({0}))\n{1} {2}({3}) {{\n  {4}\n}\n", attributes, result,
                 name, parameters, body));
  return callText(name, arguments);
}

std::string Library::builtin(const std::string& name, const std::string& result,
                             const std::string& parameters, const std::string& nativeBody,
                             Arguments arguments) {
  return dialect_.isNative() ? call(name, result, parameters, nativeBody, arguments)
                             : callText(name, arguments);
}

std::string Library::convert(const std::string& value, Type from, Type to) {
  const std::string name = typeName(to);
  if (typeName(from) == name) return value;
  if (to.lanes == 1) return "(" + name + ")" + value;
  return builtin("convert_" + name, name, parameterList(typeName(from), 1),
                 "return __builtin_convertvector(a, " + name + ");", value);
}

std::string Library::elementwise(llvm::StringRef name, llvm::StringRef clangName, Type type,
                                 Arguments arguments) {
  return builtin(
      name.str(), typeName(type), parameterList(typeName(type), arguments.size()),
      formatv("return __builtin_elementwise_{0}({1});", clangName, argumentList(arguments.size())),
      arguments);
}

std::string Library::bitOperation(Op op, Type type, Arguments arguments) {
  const unsigned bits = ir::bitsOf(type.scalar);
  const char* suffix = bits == 64 ? "l" : "";
  const auto one = [&](const std::string& a, const std::string& b) -> std::string {
    const std::string cast = "(" + typeName(type.scalar) + ")";
    if (op == Op::Popcount) return formatv("{0}__builtin_popcount{1}({2})", cast, suffix, a);
    if (op == Op::Clz)
      return formatv("{0}({2} ? __builtin_clz{1}({2}) : {3})", cast, suffix, a, bits);
    return formatv("{0}(({1} {2}){3} * {4} >> {5})", cast,
                   ir::isSigned(type.scalar) ? "signed" : "unsigned",
                   bits == 64 ? "__int128" : "long", a, b, bits);
  };
  const std::string value = type.lanes == 1 ? one("a", "b") : vectorOf(type, [&](unsigned i) {
    return one(component("a", i), component("b", i));
  });
  return builtin(op == Op::MulHi ? "mul_hi" : ir::spell(op).str(), typeName(type),
                 parameterList(typeName(type), arguments.size()), "return " + value + ";",
                 arguments);
}

/// Native code calls libbrook. See Note [Vector math] in brook/abi.h.
std::string Library::math(llvm::StringRef name, Type type, Arguments arguments) {
  // In PoCL 3.1, one huge angle in a vector spoils the results of the other lanes.
  if (!dialect_.isNative() && type.lanes > 1 && (name == "sin" || name == "cos" || name == "tan")) {
    const std::string vector = typeName(type);
    return call(formatv("brook_{0}_{1}", name, vector), vector, parameterList(vector, 1),
                spillLanes(type, "a") + formatv("#pragma nounroll\n  for (int i = 0; i < {0}; ++i) "
                                                "a_lanes.at[i] = {1}(a_lanes.at[i]);\n"
                                                "  return a_lanes.whole;",
                                                type.lanes, name)
                                            .str(),
                arguments, Inlining::Never);
  }
  const std::string symbol = formatv("brook_math_{0}_f{1}", name, ir::bitsOf(type.scalar));
  const std::string pointer = typeName(type.scalar) + "*";
  std::string operands;
  for (size_t i = 0; i < arguments.size(); ++i)
    operands += formatv("({0})&{1}, ", pointer, "abc"[i]);
  if (dialect_.isNative()) {
    define(
        formatv("__attribute__((visibility(\"default\"))) void {0}({1} result, {2}, uint count);\n",
                symbol, pointer, parameterList(pointer, arguments.size())));
  }
  return builtin(name.str(), typeName(type), parameterList(typeName(type), arguments.size()),
                 formatv("{0} result;\n  {1}(({2})&result, {3}{4});\n  return result;",
                         typeName(type), symbol, pointer, operands, type.lanes),
                 arguments);
}

/// LLVM does not reliably find x86's instruction for this, and a masked loop tests in every turn.
std::string Library::quantifier(bool isAny, Type type, Arguments arguments) {
  const auto signs = [&](unsigned lanes) -> std::string {
    std::string halved = "a";
    for (unsigned width = type.lanes; width > lanes; width /= 2) {
      halved = formatv("({0}.lo {1} {0}.hi)", halved, isAny ? "|" : "&");
    }
    return formatv("__builtin_ia32_movmskps{0}(as_float{1}({2})) {3}", lanes == 8 ? "256" : "",
                   lanes, halved, isAny ? "!= 0" : "== " + std::to_string((1U << lanes) - 1));
  };
  const std::string name = isAny ? "any" : "all";
  const std::string portable =
      dialect_.isNative() ? formatv("__builtin_reduce_{0}(a) < 0", isAny ? "or" : "and").str()
                          : name + "(a)";
  return call(formatv("brook_{0}{1}", name, type.lanes), "bool", parameterList(typeName(type), 1),
              formatv("#if defined(__AVX512F__) || !defined(__SSE__)\n  return {0};\n"
                      "  #elif defined(__AVX__)\n  return {1};\n  #else\n  return {2};\n  #endif",
                      portable, signs(std::min(type.lanes, 8U)), signs(4)),
              arguments);
}

/// Most inputs are not resized, so only the test is inlined.
std::string Library::resize(Type type, Arguments arguments) {
  const std::string name = typeName(type);
  const std::string parameters = name + " at, uint input, uint output";
  std::string body = formatv("if (input == 1) return ({0})(0);\n  ", name);
  if (type.lanes == 1) {
    body += "return (uint)((ulong)at * input / output);";
  } else {
    // Below this size a product is exact, and the half carries it past the reciprocal's error.
    if (dialect_.isNative()) {
      const Type whole{Scalar::I32, type.lanes};
      const Type real{Scalar::F64, type.lanes};
      const std::string quotient = formatv("({0} * (double)input + 0.5) * (1.0 / output)",
                                           convert(asType("at", type, whole), whole, real));
      body += formatv("if ((input | output) < 1u << 24) return {0};\n  ",
                      asType(convert(quotient, real, whole), whole, type));
    }
    body += formatv(
        "{0}#pragma nounroll\n  for (int i = 0; i < {1}; ++i)\n"
        "    at_lanes.at[i] = (uint)((ulong)at_lanes.at[i] * input / output);\n"
        "  return at_lanes.whole;",
        spillLanes(type, "at"), type.lanes);
  }
  const std::string rescale = call("brook_rescale_" + name, name, parameters, body,
                                   {"at", "input", "output"}, Inlining::Never);
  return call("brook_resize_" + name, name, parameters,
              "return __builtin_expect(input == output, 1) ? at : " + rescale + ";", arguments);
}

std::string Library::wrap(Type type, Arguments arguments) {
  const std::string name = typeName(type);
  return call("brook_wrap_" + name, name, name + " at, uint reciprocal, uint step, uint jump",
              formatv("if (__builtin_expect(reciprocal == 0, 1)) return at;\n"
                      "  return at * step + (at * reciprocal >> {0}) * jump;",
                      ir::kWrapShift),
              arguments);
}

std::string Library::sum(Type type, Arguments arguments) {
  const Scalar bits = ir::unsignedOf(type.scalar);
  const std::string name = typeName(type.scalar);
  return call(
      "brook_sum_" + typeName(type), name, parameterList(typeName(type), 1),
      foldLanes({bits, type.lanes}, "sum", "as_" + typeName({bits, type.lanes}) + "(a)", '+') +
          "return as_" + name + "(sum1);",
      arguments);
}

std::string Library::prefixSum(Type type, Arguments arguments) {
  const Type bits{ir::unsignedOf(type.scalar), type.lanes};
  std::string body = formatv("{0} sum = as_{0}(a);\n  ", typeName(bits));
  for (unsigned distance = 1; distance < type.lanes; distance *= 2) {
    const auto earlier = [&](unsigned i) {
      return i < distance ? "0" : component("sum", i - distance);
    };
    body += "sum += " + vectorOf(bits, earlier) + ";\n  ";
  }
  const std::string name = typeName(type);
  return call("brook_prefix_sum_" + name, name, parameterList(name, 1),
              body + "return as_" + name + "(sum);", arguments);
}

std::string Library::operation(const ir::Instruction& instruction, Type type, Arguments arguments) {
  const Op op = instruction.op;
  const std::string name = ir::spell(op).str();
  switch (op) {
  case Op::Min:
  case Op::Max:
  case Op::Abs:
    return elementwise(ir::isFloat(type.scalar) ? "f" + name : name, name, type, arguments);
  case Op::MulAdd:
    if (!dialect_.hasFma)
      return formatv("{0} * {1} + {2}", arguments[0], arguments[1], arguments[2]);
    [[fallthrough]];
  case Op::Fma:
    return dialect_.hasFma ? elementwise("fma", "fma", type, arguments)
                           : math("fma", type, arguments);
  case Op::Popcount:
  case Op::Clz:
  case Op::MulHi: return bitOperation(op, type, arguments);
  case Op::Math: return math(ir::spell(instruction.mathFunction()), type, arguments);
  case Op::Any:
  case Op::All: return quantifier(op == Op::Any, type, arguments);
  case Op::Resize: return resize(type, arguments);
  case Op::Wrap: return wrap(type, arguments);
  case Op::Sum: return sum(type, arguments);
  case Op::PrefixSum: return prefixSum(type, arguments);
  default: return elementwise(name, name, type, arguments);
  }
}

}  // namespace brcc::codegen
