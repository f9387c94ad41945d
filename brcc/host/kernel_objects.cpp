#include "host/kernel_objects.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <set>

#include "host/dialect.h"
#include "host/prelude.h"
#include "host/record_traits.h"
#include "host/shared_copies.h"
#include "host/stubs.h"

namespace brcc {
namespace {

using brook::abi::Role;
using ParameterKind = TemplateParameterSignature::Kind;
/// A plain kernel, or the explicit instances of a template.
using Instances = std::vector<const ExportedKernel*>;

std::string exportName(const ExportedKernel& kernel) {
  return llvm::formatv("{0}_{1:x-16}", unqualified(kernel.name), kernel.digest);
}

brook::abi::Digest digestOf(const Instances& instances) {
  std::string names;
  for (const ExportedKernel* kernel : instances) names += exportName(*kernel);
  return llvm::xxh3_64bits(names);
}

/// Whether a gather is small and has every size given, so that Brook+ takes a host array for it.
bool isTable(const ParameterSignature& parameter) {
  constexpr uint64_t kMaxElements = 4096;
  uint64_t elements = 1;
  for (const uint64_t size : parameter.sizes) elements = llvm::SaturatingMultiply(elements, size);
  return parameter.role == Role::Gather && elements != 0 && elements <= kMaxElements;
}

std::string parameterType(const KernelSignature& kernel, size_t index, Variables variables) {
  const ParameterSignature& parameter = kernel.parameters[index];
  if (parameter.role == Role::Constant) return parameter.type;
  if (parameter.role == Role::Iterator) return "const ::brook::iter&";
  if (isVariable(kernel, index, variables)) return parameter.type + '&';
  if (isTable(parameter)) {
    return llvm::formatv("const ::brook::detail::Table<{0}, {1}>&", parameter.type,
                         llvm::make_range(parameter.sizes.begin(), parameter.sizes.end()));
  }
  if (parameter.role == Role::Vout) return "::brook::detail::Rebound<" + parameter.type + '>';
  // The instances of a template are told apart by their exact types.
  const bool takesAnyWidth =
      kernel.templateArguments.empty() &&
      llvm::is_contained({Role::Input, Role::Gather}, parameter.role) &&
      llvm::is_contained({"float", "float2", "float3", "float4"}, parameter.type);
  return (takesAnyWidth ? "const ::brook::detail::Source<" : "const ::brook::Stream<") +
         parameter.type + ">&";
}

void printCallOperator(const ExportedKernel& kernel, Variables variables, llvm::raw_ostream& out) {
  out << "  void operator()(";
  llvm::ListSeparator comma;
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    out << comma << parameterType(kernel, index, variables) << ' '
        << hostParameterName(kernel, index);
  }
  const std::string descriptor = "::brook::exported::" + exportName(kernel) + "()";
  out << ") const {\n    " << callRuntime(kernel, descriptor, variables, "takeOptions()")
      << "\n  }\n";
}

void printObjectType(const std::string& name, const Instances& instances, llvm::raw_ostream& out) {
  out << llvm::formatv("struct {0} : ::brook::detail::KernelObject<{0}, {1:x}u> {{\n", name,
                       digestOf(instances));
  for (const ExportedKernel* kernel : instances) {
    for (const Variables variables : overloadsOf(*kernel))
      printCallOperator(*kernel, variables, out);
  }
  out << "};\n";
}

/// Whether the arguments of a call tell the instances apart, so that they can be overloads.
bool differInParameters(const Instances& instances) {
  std::set<std::vector<std::string>> overloads;
  return llvm::all_of(instances, [&](const KernelSignature* kernel) {
    std::vector<std::string> types;
    for (const ParameterSignature& parameter : kernel->parameters) types.push_back(parameter.type);
    return overloads.insert(std::move(types)).second;
  });
}

class ObjectPrinter {
public:
  ObjectPrinter(const KernelObjects& objects, const Outline& outline, llvm::raw_ostream& out)
      : objects_(objects), outline_(outline), out_(out) {}

  void print() {
    llvm::MapVector<llvm::StringRef, Instances> byName;
    out_ << "namespace brook::exported {\n";
    for (const ExportedKernel& kernel : objects_.kernels) {
      out_ << "const abi::Kernel& " << exportName(kernel) << "();\n";
      byName[kernel.name].push_back(&kernel);
    }
    out_ << "}\n";
    for (const auto& [name, instances] : byName) {
      differInParameters(instances) ? printPlain(name, instances) : void(templates_.insert(name));
    }
    for (const auto& [name, instances] : byName) {
      if (templates_.contains(name)) printTemplate(name, instances);
    }
  }

private:
  /// Defines an object once in a translation unit, and gives it its name in this file's namespace.
  /// For a kernel in a namespace, that lies inside the kernel's.
  void define(llvm::StringRef name, brook::abi::Digest identity, llvm::StringRef definition) {
    out_ << llvm::formatv(
        "\n#ifndef BROOK_OBJECT_{0:X-16}\n#define BROOK_OBJECT_{0:X-16}\n"
        "namespace brook_object_{0:x-16} {{\n{1}}\n#endif\n",
        identity, definition);
    const std::string text =
        llvm::formatv("inline namespace {0} {{ using ::brook_object_{1:x-16}::{2}; }",
                      objects_.namespaceName, identity, unqualified(name));
    out_ << outline_.nestings.ofSpace(spaceOf(name)).enclose(text) << '\n';
  }

  void printPlain(llvm::StringRef name, const Instances& instances) {
    plain_.insert(name);
    std::string text;
    llvm::raw_string_ostream out(text);
    printObjectType(unqualified(name).str() + "_kernel", instances, out);
    out << llvm::formatv("BROOK_LOCAL inline constexpr {0}_kernel {0}{{};\n", unqualified(name));
    define(name, digestOf(instances), text);
  }

  /// A kernel whose callers must give template arguments is a variable template.
  void printTemplate(llvm::StringRef name, const Instances& instances) {
    std::vector<std::string> parameters;
    std::vector<std::string> names;
    for (const TemplateParameterSignature& parameter : instances.front()->templateParameters) {
      const char* kind = parameter.kind == ParameterKind::Type      ? "class "
                         : parameter.kind == ParameterKind::Integer ? "long long "
                                                                    : "const auto& ";
      names.push_back(parameter.name + '_');
      parameters.push_back(kind + names.back());
    }
    std::string text;
    llvm::raw_string_ostream out(text);
    out << llvm::formatv(
        "template <{1}> struct {0}_kernel {{\n"
        "  static_assert(::brook::detail::kNever<{0}_kernel>, "
        "\"the .br file has no such explicit instantiation of '{0}'\");\n};\n"
        "template <{1}> BROOK_LOCAL inline constexpr {0}_kernel<{2}> {0}{{};\n",
        unqualified(name), llvm::join(parameters, ", "), llvm::join(names, ", "));
    for (const ExportedKernel* instance : instances) {
      std::vector<std::string> arguments = instance->templateArguments;
      for (auto [parameter, argument] : llvm::zip(instance->templateParameters, arguments)) {
        if (parameter.kind == ParameterKind::Kernel) argument = objectFor(argument);
      }
      out << "template <> ";
      printObjectType(unqualified(name).str() + "_kernel<" + llvm::join(arguments, ", ") + ">",
                      {instance}, out);
    }
    define(name, digestOf(instances), text);
  }

  /// A kernel that is an argument is named by its object, and gets an empty one if it has none.
  std::string objectFor(const std::string& kernel) {
    const std::string name = templates_.contains(kernel) ? kernel + "_template" : kernel;
    if (plain_.insert(name).second) {
      define(name, llvm::xxh3_64bits(name),
             llvm::formatv("BROOK_LOCAL inline constexpr struct {0}_kernel {{} {0}{{};\n",
                           unqualified(name))
                 .str());
    }
    return (spaceOf(name) + objects_.namespaceName + "::" + unqualified(name)).str();
  }

  const KernelObjects& objects_;
  const Outline& outline_;
  llvm::raw_ostream& out_;
  /// The names of objects: those that take no template arguments, and those that do.
  llvm::StringSet<> plain_;
  llvm::StringSet<> templates_;
};

}  // namespace

std::string objectNamespaceName(llvm::StringRef sourcePath) {
  std::string name = llvm::sys::path::stem(sourcePath).str() + "_br";
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return llvm::isDigit(name.front()) ? '_' + name : name;
}

std::string exportDescriptors(const KernelObjects& objects) {
  std::string text = "namespace brook::exported {\n";
  // Weak, since several files can include the same kernel.
  for (const ExportedKernel& kernel : objects.kernels) {
    text += llvm::formatv("__attribute__((weak)) const abi::Kernel& {0}() {{ return {1}; }\n",
                          exportName(kernel), kernel.descriptor);
  }
  return text + "}\n";
}

std::string printObjectHeader(const KernelObjects& objects, const PreprocessedSource& source,
                              const Outline& outline, const HostText& text,
                              llvm::StringRef headerPath) {
  std::string body;
  llvm::raw_string_ostream out(body);
  out << "#include <brook/Stream.h>\n#include <brook/generated.h>\n\n";
  out << printOptionalTypes(source, outline);
  printSharedCopies(objects, source, outline, text, headerPath, out);
  ObjectPrinter(objects, outline, out).print();
  return llvm::formatv("#ifndef {0}\n#define {0}\n\n{1}\n#endif\n", guardName("HEADER", body),
                       body);
}

}  // namespace brcc
