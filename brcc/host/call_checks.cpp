#include "host/call_checks.h"

#include "host/stubs.h"

namespace brcc {
namespace {

using brook::abi::Role;
using Kind = HostArgument::Kind;

std::string countArguments(size_t count) {
  return llvm::formatv("{0} argument{1}", count, count == 1 ? "" : "s");
}

const char* whyNotCallable(const KernelSignature& kernel) {
  if (kernel.isOverloaded) return "it is overloaded";
  return kernel.returnType != "void" ? "it returns a value"
                                     : "it has no stream to run over, or takes a shared array";
}

const char* describe(Kind kind) {
  switch (kind) {
  case Kind::Stream: return "a stream";
  case Kind::Iterator: return "an iterator";
  case Kind::StreamPointer: return "a pointer to a stream";
  case Kind::Number: return "a number";
  case Kind::Pointer: return "host memory";
  case Kind::Other: break;
  }
  return "a value";
}

std::string describe(const ParameterSignature& parameter) {
  switch (parameter.role) {
  case Role::Constant: return "a constant " + parameter.type;
  case Role::Iterator: return "an iterator of " + parameter.type;
  case Role::Accumulator: return "a stream or a variable of " + parameter.type;
  default: return "a stream of " + parameter.type;
  }
}

bool accepts(Role role, Kind kind) {
  if (kind == Kind::Other) return true;
  switch (role) {
  case Role::Constant: return kind != Kind::Stream && kind != Kind::Iterator;
  case Role::Iterator: return kind == Kind::Iterator;
  case Role::Input:
  case Role::Gather: return kind == Kind::Stream || kind == Kind::Iterator;
  case Role::Accumulator: return kind == Kind::Stream || kind == Kind::Number;
  default: return kind == Kind::Stream;
  }
}

void checkArguments(const HostCall& call, const KernelSignature& kernel,
                    llvm::function_ref<Location(size_t)> locate, Diagnostics& diagnostics) {
  for (const auto& [index, parameter] : llvm::enumerate(kernel.parameters)) {
    const HostArgument& argument = call.arguments[index];
    const std::string name = parameter.name.empty() ? std::to_string(index + 1) : parameter.name;
    if (!accepts(parameter.role, argument.kind)) {
      diagnostics.report(locate(argument.offset), Diag::HostArgumentKind, argument.text,
                         describe(argument.kind), name, kernel.name, describe(parameter));
      continue;
    }
    // A vout is rebound, so what it held plays no part.
    const bool hasElements = argument.kind == Kind::Stream || argument.kind == Kind::Iterator;
    if (!hasElements || parameter.role == Role::Vout || index >= call.expected.size()) continue;
    const ElementSpelling& expected = call.expected[index];
    if (!argument.element.kernel.empty() && !expected.kernel.empty() &&
        argument.element.kernel != expected.kernel) {
      diagnostics.report(locate(argument.offset), Diag::HostElementType, argument.text,
                         argument.element.written, name, kernel.name, expected.written);
    }
  }
}

}  // namespace

void checkCall(const HostCall& call, const KernelSignature& kernel,
               llvm::function_ref<Location(size_t)> locate, Diagnostics& diagnostics) {
  const Location where = locate(call.offset);
  const unsigned errorsBefore = diagnostics.errorCount();
  const bool passesOptions =
      isLibraryKernel(kernel) && call.arguments.size() == kernel.parameters.size() + 1;
  if (!kernel.isHostCallable) {
    diagnostics.report(where, Diag::HostCannotCall, kernel.name, whyNotCallable(kernel));
  } else if (call.arguments.size() != kernel.parameters.size() && !passesOptions) {
    diagnostics.report(where, Diag::HostArgumentCount, kernel.name,
                       countArguments(kernel.parameters.size()), call.arguments.size());
  } else {
    checkArguments(call, kernel, locate, diagnostics);
  }
  const bool isExplained = diagnostics.errorCount() != errorsBefore;
  if (!isExplained && isTemplate(kernel) && !call.isResolved && !call.isDependent &&
      !call.hasTemplateArguments) {
    diagnostics.report(where, Diag::HostCannotDeduce, kernel.name);
  }
  if (diagnostics.errorCount() != errorsBefore) {
    diagnostics.report(kernel.location, Diag::HostKernelDeclaredHere, kernel.name);
  }
}

}  // namespace brcc
