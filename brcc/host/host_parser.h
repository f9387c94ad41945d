// Parses the rewritten host text with Clang, and gathers what it does with kernels and templates.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <optional>
#include <string>
#include <vector>

#include "host/host_text.h"
#include "source/clang_invocation.h"

namespace brcc {

struct ElementSpelling {
  /// As a kernel would write it. Equal types have equal spellings, and an unknown one has none.
  std::string kernel;
  /// As the user wrote it.
  std::string written;
  /// Valid C++ wherever the type is visible.
  std::string host;
};

/// Offsets are into the rendered text.
struct HostArgument {
  enum class Kind : uint8_t { Stream, Iterator, StreamPointer, Number, Pointer, Other };

  Kind kind = Kind::Other;
  ElementSpelling element;
  /// Whether C++ knows the element type, as it does for a `brook::Stream<T>`.
  bool isTyped = false;
  std::string text;
  size_t offset = 0;
  /// Where it is written, which can be in a macro. Empty if that is not one piece of the text.
  size_t spellingBegin = 0;
  size_t spellingEnd = 0;
};

/// A direct call of a kernel, or an unresolved call of one of the user's templates.
struct HostCall {
  std::string name;
  size_t offset = 0;
  bool isKernel = false;
  bool isTemplate = false;
  bool isResolved = false;
  /// Whether C++ will try again when it instantiates the template around the call.
  bool isDependent = false;
  bool hasTemplateArguments = false;
  /// Where the name is written, if the call is resolved and lies in no macro.
  std::optional<size_t> nameOffset;
  std::vector<HostArgument> arguments;
  /// For each parameter of a kernel, the element type that it takes, where that is known.
  std::vector<ElementSpelling> expected;
};

struct HostInstantiation {
  std::string name;
  std::vector<ElementSpelling> arguments;
  size_t offset = 0;
};

struct HostError {
  size_t offset = 0;
  std::string message;
};

struct HostFacts {
  std::vector<HostCall> calls;
  std::vector<HostInstantiation> instantiations;
  std::vector<HostError> errors;
};

struct HostParseRequest {
  std::string path;
  llvm::StringSet<> kernelNames;
  /// Skipping the bodies in system headers saves time, but hides what they instantiate.
  bool needsLibraryBodies = false;
};

HostFacts parseHost(const RenderedText& text, const HostParseRequest& request,
                    const LanguageOptions& options);

}  // namespace brcc
