#include "host/stubs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include <bit>
#include <numeric>

#include "host/dialect.h"
#include "support/namespaces.h"

namespace brcc {
namespace {

using brook::abi::Role;

bool isAccumulator(const ParameterSignature& parameter) {
  return parameter.role == Role::Accumulator;
}

bool isTypeParameter(const KernelSignature& kernel, llvm::StringRef type) {
  return llvm::any_of(kernel.templateParameters, [&](const TemplateParameterSignature& parameter) {
    return parameter.name == type;
  });
}

/// A type parameter is deduced from the first stream of that type, so that the other arguments
/// convert as they would in a plain call. Without such a stream, constants deduce it, or else the
/// first accumulator.
std::optional<size_t> deducingStream(const KernelSignature& kernel, llvm::StringRef type) {
  if (!isTypeParameter(kernel, type)) return std::nullopt;
  for (const auto& [index, parameter] : llvm::enumerate(kernel.parameters)) {
    const bool isStream =
        !llvm::is_contained({Role::Constant, Role::Iterator, Role::Accumulator}, parameter.role);
    if (isStream && parameter.type == type) return index;
  }
  const auto find = [&](Role role) {
    return llvm::find_if(kernel.parameters, [&](const ParameterSignature& parameter) {
      return parameter.role == role && parameter.type == type;
    });
  };
  const auto none = kernel.parameters.end();
  if (find(Role::Constant) != none || find(Role::Accumulator) == none) return std::nullopt;
  return find(Role::Accumulator) - kernel.parameters.begin();
}

/// A variable that deduces its type would take a stream too, if this did not rule that out.
std::string returnType(const KernelSignature& kernel, Variables variables) {
  std::vector<std::string> deduced;
  for (const auto& [index, parameter] : llvm::enumerate(kernel.parameters)) {
    if (isVariable(kernel, index, variables) && deducingStream(kernel, parameter.type) == index)
      deduced.push_back(parameter.type);
  }
  return deduced.empty() ? "void"
                         : "::brook::detail::UnlessStream<" + llvm::join(deduced, ", ") + '>';
}

/// `element` is the parameter's type, or what an instance substitutes for it.
std::string parameterType(const KernelSignature& kernel, size_t index, const std::string& element,
                          Variables variables) {
  const ParameterSignature& parameter = kernel.parameters[index];
  const std::optional<size_t> deducing = deducingStream(kernel, parameter.type);
  std::string value = deducing ? "::brook::detail::Exactly<" + element + '>' : element;
  if (parameter.role == Role::Constant) return value;
  if (isVariable(kernel, index, variables)) return (deducing == index ? element : value) + '&';
  if (parameter.role == Role::Iterator) {
    return "const ::brook::detail::DeclaredIter<" + element + ">&";
  }
  const bool isRebound = parameter.role == Role::Vout;
  if (deducing == index) {
    return (isRebound ? "::brook::Stream<" : "const ::brook::Stream<") + element + ">&";
  }
  return "::brook::detail::Declared<" + element + (isRebound ? ">&" : ">");
}

std::string parameterList(const KernelSignature& pattern, const KernelSignature& kernel,
                          Variables variables, bool hasDefaults = false) {
  std::vector<std::string> list;
  for (const auto& [index, parameter] : llvm::enumerate(kernel.parameters)) {
    list.push_back(parameterType(pattern, index, parameter.type, variables) + ' ' +
                   hostParameterName(kernel, index));
  }
  if (isLibraryKernel(kernel)) {
    list.push_back(std::string("const ::brook::detail::CallOptions& brook_options") +
                   (hasDefaults ? " = {}" : ""));
  }
  return '(' + llvm::join(list, ", ") + ')';
}

std::string templateHead(const KernelSignature& kernel) {
  if (!isTemplate(kernel)) return "";
  std::vector<std::string> list;
  for (const TemplateParameterSignature& parameter : kernel.templateParameters) {
    const bool isInteger = parameter.kind == TemplateParameterSignature::Kind::Integer;
    list.push_back((isInteger ? "long long " : "typename ") + parameter.name);
  }
  return "template <" + llvm::join(list, ", ") + "> ";
}

std::string stubHead(const KernelSignature& kernel, llvm::StringRef specifiers, Variables variables,
                     llvm::StringRef prefix = "") {
  return llvm::formatv("{0}{1}{2} {3}{4}{5}", templateHead(kernel), specifiers,
                       returnType(kernel, variables), prefix, unqualified(kernel.name),
                       parameterList(kernel, kernel, variables, kernel.isDefinition));
}

constexpr llvm::StringLiteral kInternal = "__attribute__((unused)) static ";
/// Calls within a shared library stay within it, whatever other libraries have the name.
constexpr llvm::StringLiteral kProtected = "__attribute__((visibility(\"protected\"))) ";

std::string stubBody(const KernelSignature& kernel, llvm::StringRef descriptor,
                     Variables variables) {
  const char* options = isLibraryKernel(kernel) ? "brook_options" : "{}";
  return " { " + callRuntime(kernel, descriptor, variables, options) + " } ";
}

/// What all the files of a program share for one symbol. See Note [Stubs and names].
struct SharedName {
  /// `signature` is a C++ type that tells overloads apart.
  SharedName(const std::string& name, llvm::StringRef signature, llvm::StringRef descriptor) {
    const std::string type = llvm::formatv("::brook::detail::SharedName<{0:x}u, {1}>",
                                           llvm::xxh3_64bits(name), signature);
    claim = llvm::formatv(
        "__attribute__((unused)) static const bool brook_claim_{0:x-} = {1}::claim({2}.digest); ",
        llvm::xxh3_64bits(type), type, descriptor);
    checkedDescriptor = llvm::formatv("{0}::unique({1})", type, descriptor);
  }

  /// A declaration that says what this file means by it.
  std::string claim;
  std::string checkedDescriptor;
};

std::string instanceFinder(const KernelSignature& kernel) {
  return "brook_instance_" + unqualified(kernel.name).str();
}

}  // namespace

std::vector<Variables> overloadsOf(const KernelSignature& kernel) {
  constexpr size_t kMostMixedAccumulators = 4;
  const size_t count = llvm::count_if(kernel.parameters, isAccumulator);
  if (count > kMostMixedAccumulators) return {0, ~Variables()};
  std::vector<Variables> overloads(size_t{1} << count);
  std::iota(overloads.begin(), overloads.end(), 0);
  return overloads;
}

bool isVariable(const KernelSignature& kernel, size_t index, Variables variables) {
  const auto before = llvm::ArrayRef(kernel.parameters).take_front(index);
  return isAccumulator(kernel.parameters[index]) &&
         (std::rotr(variables, static_cast<int>(llvm::count_if(before, isAccumulator))) & 1) != 0;
}

std::string hostParameterName(const KernelSignature& kernel, size_t index) {
  const std::string& name = kernel.parameters[index].name;
  return name.empty() ? llvm::formatv("argument{0}", index + 1) : name + '_';
}

std::string callRuntime(const KernelSignature& kernel, llvm::StringRef descriptor,
                        Variables variables, llvm::StringRef options) {
  std::string pointers;
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    pointers += '&' + hostParameterName(kernel, index) + ", ";
  }
  return llvm::formatv(
      "const void* const brook_arguments[] = {{{0}nullptr}; ::brook::detail::{1}({{{2}, "
      "brook_arguments, {3}u, {4}});",
      pointers, isLibraryKernel(kernel) ? "submit" : "call", descriptor, variables, options);
}

std::string declareStubs(const KernelSignature& kernel, StubLinkage linkage) {
  std::string text;
  for (const Variables variables : overloadsOf(kernel)) {
    text += stubHead(kernel, linkage == StubLinkage::Internal ? kInternal : "", variables) + "; ";
  }
  return text;
}

std::string defineStubs(const KernelSignature& kernel, StubLinkage linkage) {
  std::string text;
  std::string descriptor = kernel.descriptor;
  if (isTemplate(kernel)) {
    std::vector<std::string> names;
    for (const auto& parameter : kernel.templateParameters) names.push_back(parameter.name);
    const std::string arguments = llvm::join(names, ", ");
    descriptor = instanceFinder(kernel) + '<' + arguments + ">()";
    text = llvm::formatv(
        "{0}static const ::brook::abi::Kernel& {1}() {{ "
        "static_assert(::brook::detail::kNever<decltype(&{1}<{2}>)>, \"brcc saw no such call of "
        "'{3}'; give it the same -I and -D as the C++ compiler\"); __builtin_trap(); } ",
        templateHead(kernel), instanceFinder(kernel), arguments, kernel.name);
  }
  for (const Variables variables : overloadsOf(kernel)) {
    if (linkage == StubLinkage::Internal || isTemplate(kernel)) {
      text +=
          stubHead(kernel, linkage == StubLinkage::Internal ? kInternal : kProtected, variables) +
          stubBody(kernel, descriptor, variables);
      continue;
    }
    const SharedName name(kernel.name, "void" + parameterList(kernel, kernel, variables),
                          descriptor);
    text += name.claim + stubHead(kernel, "__attribute__((weak)) " + kProtected.str(), variables) +
            stubBody(kernel, name.checkedDescriptor, variables);
  }
  return text;
}

std::string printTwins(const KernelSignature& kernel) {
  std::string text;
  for (const Variables variables : overloadsOf(kernel)) {
    text += stubHead(kernel, kInternal, variables, kTwinPrefix) +
            (kernel.isDefinition ? stubBody(kernel, kernel.descriptor, variables) : "; ");
  }
  return text;
}

std::string declareAccumulatorType(const KernelSignature& kernel) {
  const auto& parameters = kernel.parameters;
  if (parameters.size() != 2 || llvm::count_if(parameters, isAccumulator) != 1) return "";
  const std::string& type = llvm::find_if(parameters, isAccumulator)->type;
  if (parameters[0].type == parameters[1].type || isTypeParameter(kernel, type)) return "";
  // The type is named out here, where the library's own names cannot hide it.
  return llvm::formatv(
      "using brook_result_of_{0:x-} = {1}; extern \"C++\" {{ template <class T> struct "
      "brook::detail::ResultOf<::{2}::{3}, T> {{ using Type = ::brook_result_of_{0:x-}; }; } ",
      llvm::xxh3_64bits(kernel.name), type, kKernelTagNamespace, kernel.name);
}

std::string defineInstance(const KernelInstance& instance) {
  const KernelSignature& kernel = instance.signature;
  const std::string arguments = llvm::join(instance.hostArguments, ", ");
  const SharedName name(kernel.name + '<' + arguments + '>', "void", kernel.descriptor);
  return llvm::formatv(
      "{3}extern \"C++\" {{ template <> __attribute__((unused)) const ::brook::abi::Kernel& "
      "{0}<{1}>() {{ return {2}; } } ",
      instanceFinder(kernel), arguments,
      instance.isExplicit ? name.checkedDescriptor : kernel.descriptor,
      instance.isExplicit ? name.claim : "");
}

std::string instantiateStubs(const KernelSignature& pattern, const KernelInstance& instance) {
  std::string text;
  for (const Variables variables : overloadsOf(pattern)) {
    text += "template void " + pattern.name + '<' + llvm::join(instance.hostArguments, ", ") + '>' +
            parameterList(pattern, instance.signature, variables) + "; ";
  }
  return text;
}

}  // namespace brcc
