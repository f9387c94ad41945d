// Fills in library/prelude.cl and library/arithmetic.cl, and defines functions.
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
using llvm::StringRef;

std::string nativePrelude() {
  std::string text = Snippet("unsigned_types").text() + "\n";
  for (const Scalar scalar : ir::kNumberScalars) {
    for (const unsigned lanes : {1, 2, 4, 8, 16}) {
      if (lanes > 1) text += Snippet("vector_type", {scalar, lanes}).text() + "\n";
      text += Snippet("as_type", {scalar, lanes}).text() + "\n";
    }
  }
  return text;
}

/// "PREFIXa, PREFIXb", for as many as `count`.
std::string operandList(const std::string& prefix, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += (i ? ", " : "") + prefix + "abc"[i];
  return text;
}

std::string digestOf(StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true);
}

/// For a driver.
std::string guarded(StringRef definition) {
  std::string needs;
  if (definition.contains("double")) needs += " && defined(cl_khr_fp64)";
  if (definition.contains("atom_")) needs += " && defined(BROOK_LONG_ATOMICS)";
  return Snippet("guard")
      .with("digest", digestOf(definition))
      .with("needs", needs)
      .with("definition", definition)
      .text();
}

std::string nameOfFunction(StringRef definition) {
  return definition.split('(').first.rsplit(' ').second.str();
}

/// Whether any or all of the lanes of `a` are on, from the signs of at most `width` lanes.
std::string testOfSigns(Op op, unsigned lanes, unsigned width) {
  std::string halved = "a";
  for (; lanes > width; lanes /= 2)
    halved = formatv("({0}.lo {1} {0}.hi)", halved, op == Op::Any ? "|" : "&");
  return formatv("__builtin_ia32_movmskps{0}(as_float{1}({2})) {3}", width == 8 ? "256" : "", width,
                 halved, op == Op::Any ? "!= 0" : "== " + std::to_string((1U << width) - 1));
}

}  // namespace

std::string callText(StringRef name, Library::Arguments arguments) {
  return name.str() + "(" + llvm::join(arguments, ", ") + ")";
}

std::string parameterList(const std::string& type, size_t count) {
  return operandList(type + " ", count);
}

std::string halvings(Type type, StringRef name, StringRef operation) {
  std::vector<std::string> lines;
  for (unsigned lanes = type.lanes / 2; lanes >= 1; lanes /= 2) {
    lines.push_back(Snippet("halving", {type.scalar, lanes})
                        .with("name", name)
                        .with("whole", uint64_t{2} * lanes)
                        .with("operator", operation)
                        .text());
  }
  return llvm::join(lines, "\n");
}

std::string Library::definitions() const {
  std::string text =
      Snippet("prelude").text() + "\n" + (dialect_.isNative() ? nativePrelude() : "") + "\n";
  for (const std::string& definition : definitions_)
    text += (dialect_.isNative() ? definition : guarded(definition)) + "\n";
  return text;
}

void Library::define(const std::string& text) {
  if (defined_.insert(text).second) definitions_.push_back(text);
}

void Library::absorb(const Library& other) {
  for (const std::string& text : other.definitions_) define(text);
}

std::string Library::outOfLine(StringRef parameters, StringRef statements, Arguments arguments) {
  const Snippet snippet = Snippet("out_of_line")
                              .with("digest", digestOf((parameters + statements).str()))
                              .with("parameters", parameters)
                              .with("statements", statements.rtrim());
  return callText(function(snippet, Inlining::Never), arguments);
}

std::string Library::function(const Snippet& snippet, Inlining inlining) {
  const std::string text = snippet.text();
  // Native code has overloads, as the built-ins that it stands in for have.
  define(formatv("static __attribute__(({0}{1}))\n{2}",
                 inlining == Inlining::Always ? "always_inline" : "noinline",
                 dialect_.isNative() ? ", overloadable" : "", text));
  return nameOfFunction(text);
}

std::string Library::builtin(const Snippet& snippet) {
  return dialect_.isNative() ? function(snippet) : nameOfFunction(snippet.text());
}

std::string Library::convert(const std::string& value, Type from, Type to) {
  const std::string name = typeName(to);
  if (typeName(from) == name) return value;
  if (to.lanes == 1) return "(" + name + ")" + value;
  return callText(builtin(Snippet("convert", from).with("result", name)), value);
}

std::string Library::elementwise(StringRef name, StringRef clangName, Type type, size_t arity) {
  return builtin(Snippet("elementwise", type)
                     .with("name", name)
                     .with("operation", clangName)
                     .with("parameters", parameterList(typeName(type), arity))
                     .with("arguments", operandList("", arity)));
}

std::string Library::bitOperation(Op op, Type type) {
  const unsigned bits = ir::bitsOf(type.scalar);
  if (op == Op::Popcount && type.lanes > 1 && bits >= 32) {
    return builtin(Snippet("popcount_lanes", type)
                       .with("ones", bits == 64 ? "~0ul" : "~0u")
                       .with("bits", bits));
  }
  const std::string wide = std::string(ir::isSigned(type.scalar) ? "signed " : "unsigned ") +
                           (bits == 64 ? "__int128" : "long");
  const auto one = [&](const std::string& a, const std::string& b) {
    return Snippet(ir::spell(op), type)
        .with("a", a)
        .with("b", b)
        .with("bits", bits)
        .with("suffix", bits == 64 ? "l" : "")
        .with("wide", wide)
        .text();
  };
  const std::string value = type.lanes == 1 ? one("a", "b") : vectorOf(type, [&](unsigned i) {
    return one(component("a", i), component("b", i));
  });
  return builtin(Snippet("lane_by_lane", type)
                     .with("name", op == Op::MulHi ? "mul_hi" : ir::spell(op))
                     .with("parameters", parameterList(typeName(type), op == Op::MulHi ? 2 : 1))
                     .with("value", value));
}

std::string Library::math(StringRef name, Type type, size_t arity) {
  if (!dialect_.isNative()) {
    const bool takesAngles = type.lanes > 1 && (name == "sin" || name == "cos" || name == "tan");
    if (!takesAngles) return name.str();
    return function(Snippet("math_by_lanes", type).with("name", name), Inlining::Never);
  }
  const std::string symbol = formatv("brook_math_{0}_f{1}", name, ir::bitsOf(type.scalar));
  const std::string pointer = typeName(type.scalar) + "*";
  define(Snippet("math_declaration", type)
             .with("symbol", symbol)
             .with("pointers", parameterList(pointer, arity))
             .text());
  return function(Snippet("math", type)
                      .with("name", name)
                      .with("symbol", symbol)
                      .with("parameters", parameterList(typeName(type), arity))
                      .with("addresses", operandList("(" + pointer + ")&", arity)));
}

std::string Library::quantifier(Op op, unsigned lanes) {
  const std::string portable =
      dialect_.isNative()
          ? formatv("__builtin_reduce_{0}(a) < 0", op == Op::Any ? "or" : "and").str()
          : ir::spell(op).str() + "(a)";
  return function(Snippet("quantifier", {Scalar::Bool, lanes})
                      .with("name", ir::spell(op))
                      .with("portable", portable)
                      .with("with_avx", testOfSigns(op, lanes, std::min(lanes, 8U)))
                      .with("with_sse", testOfSigns(op, lanes, 4)));
}

std::string Library::resize(Type type) {
  Snippet rescale(type.lanes == 1 ? "rescale" : "rescale_lanes", type);
  rescale.with("quickly", dialect_.isNative() ? Snippet("rescale_quickly", type).text() : "");
  return function(Snippet("resize", type).with("rescale", function(rescale, Inlining::Never)));
}

std::string Library::prefixSum(Type type) {
  std::vector<std::string> additions;
  for (unsigned distance = 1; distance < type.lanes; distance *= 2) {
    const auto earlier = [&](unsigned i) {
      return i < distance ? "0" : component("sum", i - distance);
    };
    additions.push_back("sum += " + vectorOf({ir::unsignedOf(type.scalar), type.lanes}, earlier) +
                        ";");
  }
  return function(Snippet("prefix_sum", type).with("additions", llvm::join(additions, "\n")));
}

std::string Library::functionFor(const ir::Instruction& instruction, Type type) {
  const Op op = instruction.op;
  const size_t arity = instruction.operands.size();
  const std::string name = ir::spell(op).str();
  switch (op) {
  case Op::Min:
  case Op::Max:
  case Op::Abs: return elementwise(ir::isFloat(type.scalar) ? "f" + name : name, name, type, arity);
  case Op::MulAdd:
  case Op::Fma:
    return dialect_.hasFma ? elementwise("fma", "fma", type, arity) : math("fma", type, arity);
  case Op::Popcount:
  case Op::Clz:
  case Op::MulHi: return bitOperation(op, type);
  case Op::Math: return math(ir::spell(instruction.mathFunction()), type, arity);
  case Op::Any:
  case Op::All: return quantifier(op, type.lanes);
  case Op::Resize: return resize(type);
  case Op::Wrap: return function(Snippet("wrap", type).with("shift", ir::kWrapShift));
  case Op::Sum:
    return function(
        Snippet("sum", type)
            .with("halvings", halvings({ir::unsignedOf(type.scalar), type.lanes}, "sum", "+")));
  case Op::PrefixSum: return prefixSum(type);
  default: return elementwise(name, name, type, arity);
  }
}

std::string Library::operation(const ir::Instruction& instruction, Type type, Arguments arguments) {
  if (instruction.op == Op::MulAdd && !dialect_.hasFma)
    return arguments[0] + " * " + arguments[1] + " + " + arguments[2];
  return callText(functionFor(instruction, type), arguments);
}

}  // namespace brcc::codegen
