#include "lsp/vocabulary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "sema/type.h"

namespace brcc::lsp {
namespace {

using llvm::StringRef;

struct Entry {
  const char* signature;
  const char* description;
};

/// The functions about which the rule of sema/builtins.def says too little, and those of host code.
constexpr Entry kDescribed[] = {
    {"void assert(bool condition)", "Fails the call, with its kernel, line and instance."},
    {"T atan2(T y, T x)", "The angle of the point (x, y)."},
    {"T atomicCompareExchange(T cell, T expected, T value)",
     "Stores the value if the cell holds what is expected. Gives the old value."},
    {"T clamp(T x, T low, T high)", "The number in [low, high] that is nearest to x."},
    {"float3 cross(float3 a, float3 b)", "The cross product."},
    {"S dot(T a, T b)", "The sum of the products of the components."},
    {"int4 extent(gather)", "The extents of a gather or a scatter, x first."},
    {"T frexp(T x, out T exponent)", "Splits x into a fraction and a power of two."},
    {"int4 groupId()", "The position of the work-group."},
    {"int4 groupSize()", "The extents of a work-group."},
    {"float4 indexof(stream)", "The position of the stream's current element, x first."},
    {"int4 instance()", "The position of this instance, x first."},
    {"int4 instanceInGroup()", "The position of this instance in its work-group."},
    {"T lerp(T a, T b, T t)", "Goes from a to b as t goes from 0 to 1."},
    {"T modf(T x, out T whole)", "Splits x into a fraction and a whole number."},
    {"float pack_4ubyte(float4 x)", "Four numbers in [0, 1], as the bytes of a float."},
    {"void printf(format, ...)", "Prints once the call has run, in the order of the instances."},
    {"void push(vout)", "Appends the current value of a vout to its stream."},
    {"T sample(gather, at)", "Interpolates linearly between elements. Edges clamp."},
    {"void sincos(T x, out T sine, out T cosine)", "Both at once."},
    {"T smoothstep(T low, T high, T x)", "Rises smoothly from 0 at low to 1 at high."},
    {"T step(T edge, T x)", "1 where x >= edge, and 0 elsewhere."},
    {"void syncGroup()", "Waits for all the instances of the work-group."},
    {"float4 unpack_4ubyte(float bytes)", "The bytes of a float, as four numbers in [0, 1]."},

    {"size_t streamCount(stream source)", "Host code: the number of elements."},
    {"void streamPrint(stream source)", "Host code: prints the elements."},
    {"void streamRead(stream destination, const void* source)",
     "Host code: copies memory into a stream."},
    {"float4 streamSize(stream source)", "Host code: the extents, x first."},
    {"void streamSwap(stream first, stream second)", "Host code: exchanges two streams."},
    {"void streamWrite(stream source, void* destination)",
     "Host code: copies a stream into memory."},
};

struct Rule {
  llvm::StringLiteral name;
  const char* result;
  const char* description;
};

/// The last stands for all others.
constexpr Rule kRules[] = {
    {"Numeric", "T", "T is any number, or a vector of them."},
    {"Bits", "T", "T is an integer, or a vector of them."},
    {"Predicate", "bool", "Tests each component of a float, a double or a vector of them."},
    {"Quantifier", "bool", "Joins the truth of the components."},
    {"Norm", "S", "T is a vector of floats or doubles, and S is one of its components."},
    {"Atomic", "T", "Updates x, a cell of a scatter or a shared array. Gives the old value."},
    {"Floating", "T", "T is a float, a double, or a vector of them."},
};

constexpr llvm::StringLiteral kKeywords =
    "Attribute GroupSize auto break case const constexpr continue default discard do else enum "
    "false for if iter kernel namespace out reduce return shared sizeof static static_cast struct "
    "switch template true typedef typename unsigned using vout while";

Word function(StringRef signature, StringRef description) {
  const auto [head, rest] = signature.drop_back().split('(');
  llvm::SmallVector<StringRef> parameters;
  rest.split(parameters, ", ", /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return {Word::Kind::Function,
          head.rsplit(' ').second.str(),
          signature.str(),
          {parameters.begin(), parameters.end()},
          description.str()};
}

void addBuiltin(std::vector<Word>& words, StringRef name, unsigned arity, StringRef ruleName) {
  if (llvm::any_of(words, [&](const Word& word) { return word.name == name; })) return;
  const Rule& rule = *std::find_if(std::begin(kRules), std::end(kRules) - 1,
                                   [&](const Rule& each) { return each.name == ruleName; });
  constexpr llvm::StringRef kParameters[] = {"T x", "T y", "T z"};
  const std::string parameters = llvm::join(llvm::ArrayRef(kParameters).take_front(arity), ", ");
  words.push_back(function((llvm::Twine(rule.result) + " " + name + "(" + parameters + ")").str(),
                           rule.description));
}

}  // namespace

std::vector<Word> vocabulary() {
  std::vector<Word> words;
  for (const Entry& entry : kDescribed)
    words.push_back(function(entry.signature, entry.description));
#define BUILTIN(name, spelling, arity, rule) addBuiltin(words, spelling, arity, #rule);
#include "sema/builtins.def"
#undef BUILTIN
  for (const StringRef keyword : llvm::split(kKeywords, ' '))
    words.push_back({Word::Kind::Keyword, keyword.str()});
  sema::TypeTable types;
  types.nameHalves({"half", "half2", "half3", "half4"});
  for (const std::string& name : types.builtinNames()) {
    const sema::Type& type = *types.builtin(name);
    if (name.find(' ') != std::string::npos) continue;
    const std::string description = type.width < 2 ? ""
                                                   : "A vector of " + std::to_string(type.width) +
                                                         ", each of type " +
                                                         types.numeric(type.scalar)->name + '.';
    words.push_back({Word::Kind::Type, name, name, {}, description});
  }
  return words;
}

}  // namespace brcc::lsp
