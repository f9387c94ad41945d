// The host half of the compiler behind one interface: check the calls, then print the C++ files.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/host_parser.h"
#include "host/host_rewriter.h"
#include "host/kernel_objects.h"
#include "host/stubs.h"
#include "kernels/kernel_unit.h"

namespace brcc {

struct HostChecks {
  bool calls = true;
  bool cpp = false;
  Workers* workers = nullptr;
  PassLog* passLog = nullptr;
  /// For what Clang finds in a text. It must cover the headers and the options. May be null.
  const Memo* memo = nullptr;
  /// Is called while Clang parses, if it has to.
  std::function<void()> meanwhile = {};
};

class HostProgram {
public:
  HostProgram(const PreprocessedSource& source, const Outline& outline, KernelUnit& kernels,
              const LanguageOptions& options, Diagnostics& diagnostics);

  /// If not, `analyze` makes no instances, and host code needs it only for the twins of Note [Stubs
  /// and names].
  bool mayNeedDeduction();
  /// Reports what `checks` asks for, and instantiates the templates that host code calls.
  void analyze(HostChecks checks);

  // The rest needs an analysis without errors.

  /// C++ that defines the kernels' descriptors, or only declares them for another object to define.
  std::string printKernels();
  std::string declareKernels() const;
  /// `x.cpp`, which starts with one of those two.
  std::string printImplementation(std::string head);
  /// `x.hpp`, from a file of prototypes and types.
  std::string printPrototypes();
  /// `x.h`.
  std::string printObjects(llvm::StringRef headerPath);

private:
  enum class Stubs : uint8_t { Declared, Defined };

  /// An argument that is wrapped, so that C++ can deduce from its declared element type.
  struct TypedArgument {
    uint32_t end;
    ElementSpelling element;
  };

  HostText rewrite(Stubs stubs);
  StubLinkage linkageOf(const KernelSignature& kernel) const;
  std::string printTags(Stubs stubs) const;
  KernelObjects objects() const;
  std::string prelude(Stubs stubs) const;

  bool mentionsKernel() const;
  RenderedText renderForParsing(HostText::Lines lines);
  HostFacts parse(const RenderedText& text, const HostParseRequest& request,
                  const HostChecks& checks) const;
  bool typeArguments(const HostFacts& facts, const RenderedText& text);
  bool takesIterator(const HostCall& call, size_t index) const;
  void checkCalls(const HostFacts& facts, const RenderedText& text, bool reportsCpp);
  bool explainMissingStub(const RenderedText& text, size_t offset);
  void warnOfMissingHeaders();
  void findOwnCalls(const HostFacts& facts, const RenderedText& text);
  void instantiate(const HostFacts& facts, const RenderedText& text);
  void addInstance(KernelInstance instance);
  Location locate(const RenderedText& text, size_t offset) const;

  const PreprocessedSource& source_;
  const Outline& outline_;
  KernelUnit& kernels_;
  const LanguageOptions& options_;
  Diagnostics& diagnostics_;
  /// Each kernel's definition, or else its first prototype. Instances are apart.
  llvm::StringMap<KernelSignature> byName_;
  std::vector<KernelSignature> declarations_;
  std::vector<KernelInstance> instances_;
  llvm::StringSet<> taggedKernels_;
  /// The tags that stand in instances which files share, so that they must agree on them.
  llvm::StringSet<> sharedTags_;
  /// The names in the calls that can go to a twin. See Note [Stubs and names].
  std::set<Origin> ownCalls_;
  llvm::StringSet<> calledKernels_;
  std::map<Origin, TypedArgument> typedArguments_;
};

}  // namespace brcc
