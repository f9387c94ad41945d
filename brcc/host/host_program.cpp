#include "host/host_program.h"

#include <llvm/ADT/StringExtras.h>

#include "host/call_checks.h"
#include "host/dialect.h"
#include "host/kept_facts.h"
#include "host/macro_checks.h"
#include "host/prelude.h"
#include "support/memo.h"
#include "support/pass_log.h"

namespace brcc {
namespace {

bool isKernelParameter(const TemplateParameterSignature& parameter) {
  return parameter.kind == TemplateParameterSignature::Kind::Kernel;
}

/// The template arguments of an instance, as C++ names them.
std::vector<std::string> hostArgumentsOf(const KernelSignature& pattern,
                                         const KernelSignature& instance) {
  std::vector<std::string> arguments = instance.templateArguments;
  for (auto [parameter, argument] : llvm::zip(pattern.templateParameters, arguments)) {
    if (isKernelParameter(parameter))
      argument = llvm::formatv("::{0}::{1}", kKernelTagNamespace, argument);
  }
  return arguments;
}

int rankForHost(const KernelSignature& kernel) {
  return kernel.isHostCallable ? 2 : kernel.isOverloaded ? 1 : 0;
}

/// The last declaration of a struct or an enum that is a template argument, or 0.
size_t lastTypeOf(const KernelInstance& instance, const Outline& outline) {
  size_t last = 0;
  for (const auto& [index, range] : llvm::enumerate(outline.ranges)) {
    for (const llvm::StringRef type : instance.signature.templateArguments) {
      llvm::StringRef name = type.split('[').first;
      const bool isInSpace = name.consume_front(outline.nestingOf(index).space);
      if (isInSpace && llvm::is_contained(range.names, name.split("::").first)) last = index;
    }
  }
  return last;
}

bool asksForLine(const PreprocessedSource& source) {
  return llvm::any_of(source.files, [](const SourceFile& file) {
    return llvm::is_contained(llvm::make_second_range(file.macroUses), "__LINE__") ||
           llvm::StringRef(file.text).contains("__builtin_LINE") ||
           llvm::StringRef(file.text).contains("source_location");
  });
}

/// The descriptors need no library, so they come before every header but this.
constexpr llvm::StringLiteral kAbiInclude = "#include <brook/abi.h>\n";

}  // namespace

HostProgram::HostProgram(const PreprocessedSource& source, const Outline& outline,
                         KernelUnit& kernels, const LanguageOptions& options,
                         Diagnostics& diagnostics)
    : source_(source),
      outline_(outline),
      kernels_(kernels),
      options_(options),
      diagnostics_(diagnostics) {
  bool takesKernels = false;
  for (KernelSignature& kernel : kernels.signatures()) {
    if (!kernel.templateArguments.empty()) {
      std::vector<std::string> arguments = hostArgumentsOf(byName_.lookup(kernel.name), kernel);
      sharedTags_.insert(kernel.templateArguments.begin(), kernel.templateArguments.end());
      addInstance({std::move(kernel), std::move(arguments), /*isExplicit=*/true});
      continue;
    }
    takesKernels |= llvm::any_of(kernel.templateParameters, isKernelParameter);
    KernelSignature& known = byName_.try_emplace(kernel.name, kernel).first->second;
    // Of several overloads, the host knows the one that it can call.
    if (rankForHost(kernel) < rankForHost(known)) continue;
    if (rankForHost(kernel) > rankForHost(known)) known = kernel;
    const bool isStatic = known.isStatic || kernel.isStatic;
    if (kernel.isDefinition) known = kernel;
    known.isStatic = isStatic;
    declarations_.push_back(std::move(kernel));
  }
  if (takesKernels) taggedKernels_.insert(byName_.keys().begin(), byName_.keys().end());
}

void HostProgram::analyze(HostChecks checks) {
  // After an error in a kernel its stub may be missing, and C++ errors would only repeat that.
  checks.cpp &= !diagnostics_.hasErrors();
  // Without its lines, the text stays the same when a kernel gains one.
  const auto lines = checks.memo && !checks.cpp && !asksForLine(source_) ? HostText::Lines::Dropped
                                                                         : HostText::Lines::Kept;
  RenderedText text = renderForParsing(lines);
  const bool deduces = mayNeedDeduction();
  if (!checks.cpp && !deduces && !(checks.calls && mentionsKernel())) return;

  HostParseRequest request;
  request.path = source_.files[PreprocessedSource::kMainFile].path;
  request.kernelNames.insert(byName_.keys().begin(), byName_.keys().end());
  request.needsLibraryBodies = deduces || checks.cpp;
  HostFacts facts;
  Tasks parsing(checks.workers);
  parsing.run([&] { facts = parse(text, request, checks); });
  if (checks.meanwhile) checks.meanwhile();
  parsing.wait();
  // One call's result can be the argument of the next, so this repeats until nothing is new.
  while (deduces && typeArguments(facts, text)) {
    text = renderForParsing(lines);
    facts = parse(text, request, checks);
  }
  if (checks.calls) checkCalls(facts, text, checks.cpp);
  findOwnCalls(facts, text);
  instantiate(facts, text);
}

RenderedText HostProgram::renderForParsing(HostText::Lines lines) {
  return rewrite(Stubs::Declared).render(prelude(Stubs::Declared) + kOldCPragmas.str(), lines);
}

HostFacts HostProgram::parse(const RenderedText& text, const HostParseRequest& request,
                             const HostChecks& checks) const {
  const PassTimer timer(checks.passLog, "parse-host");
  const Memo* memo = checks.memo;
  if (!memo) return parseHost(text, request, options_);
  std::vector<llvm::StringRef> names(request.kernelNames.keys().begin(),
                                     request.kernelNames.keys().end());
  llvm::sort(names);
  std::string question =
      llvm::formatv("{0} {1}\n", request.needsLibraryBodies, llvm::join(names, " "));
  // A stub is told from the user's own declaration by where it came from.
  for (const RenderedText::Segment& segment : text.segments)
    question += (segment.isCopy ? "copied " : "made ") + std::to_string(segment.begin);
  question += '\n' + text.text;
  if (const std::optional<std::string> kept = memo->recall(question)) return readFacts(*kept);
  HostFacts facts = parseHost(text, request, options_);
  memo->keep(question, writeFacts(facts));
  return facts;
}

bool HostProgram::mentionsKernel() const {
  return llvm::any_of(byName_.keys(), [&](llvm::StringRef name) {
    return outline_.hostWords.contains(unqualified(name));
  });
}

bool HostProgram::mayNeedDeduction() {
  const auto isCalledTemplate = [&](const KernelSignature& kernel) {
    return isTemplate(kernel) && outline_.hostWords.contains(unqualified(kernel.name));
  };
  return llvm::any_of(declarations_, isCalledTemplate) ||
         (outline_.hostWords.contains("template") &&
          llvm::StringRef(renderForParsing(HostText::Lines::Kept).text).contains("Stream<"));
}

bool HostProgram::typeArguments(const HostFacts& facts, const RenderedText& text) {
  using Kind = HostArgument::Kind;
  bool isAnyNew = false;
  for (const HostCall& call : facts.calls) {
    if (!call.isTemplate || call.isResolved) continue;
    for (const auto& [index, argument] : llvm::enumerate(call.arguments)) {
      const bool isHandle =
          llvm::is_contained({Kind::Stream, Kind::StreamPointer, Kind::Iterator}, argument.kind);
      if (!isHandle || argument.isTyped || argument.element.host.empty()) continue;
      if (argument.kind == Kind::Iterator && takesIterator(call, index)) continue;
      if (argument.spellingBegin == argument.spellingEnd) continue;
      const auto begin = text.originOf(argument.spellingBegin);
      const auto last = text.originOf(argument.spellingEnd - 1);
      if (!begin || !last || text.isGenerated(argument.spellingBegin)) continue;

      const auto [entry, isNew] =
          typedArguments_.try_emplace(*begin, TypedArgument{last->offset + 1, argument.element});
      isAnyNew |= isNew;
      if (entry->second.element.host != argument.element.host) {
        diagnostics_.report(locate(text, argument.offset), Diag::HostMacroDeduction, argument.text,
                            entry->second.element.written, argument.element.written);
        return false;
      }
    }
  }
  return isAnyNew;
}

bool HostProgram::takesIterator(const HostCall& call, size_t index) const {
  const auto kernel = byName_.find(call.name);
  return kernel != byName_.end() && index < kernel->second.parameters.size() &&
         kernel->second.parameters[index].role == brook::abi::Role::Iterator;
}

void HostProgram::checkCalls(const HostFacts& facts, const RenderedText& text, bool reportsCpp) {
  const auto locateOffset = [&](size_t offset) { return locate(text, offset); };
  const auto lineOf = [&](size_t offset) {
    const Location where = locate(text, offset);
    return std::pair(where.file, where.line);
  };
  std::set<std::pair<uint32_t, uint32_t>> explainedLines;
  for (const HostCall& call : facts.calls) {
    if (!call.isKernel) continue;
    const unsigned errorsBefore = diagnostics_.errorCount();
    const KernelSignature& kernel = byName_.at(call.name);
    checkCall(call, kernel, locateOffset, diagnostics_);
    if (kernel.isReduce) kernels_.requireReduction(kernel, locate(text, call.offset));
    if (diagnostics_.errorCount() == errorsBefore) continue;
    explainedLines.insert(lineOf(call.offset));
    for (const HostArgument& argument : call.arguments)
      explainedLines.insert(lineOf(argument.offset));
  }
  for (const HostError& error : facts.errors) {
    if (explainedLines.contains(lineOf(error.offset))) continue;
    if (explainMissingStub(text, error.offset)) explainedLines.insert(lineOf(error.offset));
  }
  if (!reportsCpp) return;

  bool isFirst = true;
  for (const HostError& error : facts.errors) {
    if (explainedLines.contains(lineOf(error.offset))) continue;
    if (std::exchange(isFirst, false)) warnOfMissingHeaders();
    diagnostics_.report(locate(text, error.offset), Diag::HostCpp, error.message);
  }
}

/// Clang keeps nothing of a call of `sim::f` if there is no stub, and says only where it failed.
bool HostProgram::explainMissingStub(const RenderedText& text, size_t offset) {
  const std::optional<Origin> origin = text.originOf(offset);
  const TokenView tokens(source_.tokens);
  const auto name = llvm::find_if(source_.tokens, [&](const Token& token) {
    return origin && token.file == origin->file && token.begin == origin->offset;
  });
  const size_t last = name - source_.tokens.begin() + 1;
  if (!tokens[last].is("(")) return false;
  size_t first = last - 1;
  while (tokens[first - 1].is("::") && tokens[first - 2].isWord()) first -= 2;
  llvm::StringSet<> names;
  names.insert(byName_.keys().begin(), byName_.keys().end());
  const auto found = KernelNames(source_, outline_, names).find(tokens, first, last);
  if (!found || byName_.at(*found).isHostCallable ||
      outline_.kernelSource.hostNames.contains(*found)) {
    return false;
  }
  HostCall call;
  call.offset = offset;
  checkCall(call, byName_.at(*found), [&](size_t at) { return locate(text, at); }, diagnostics_);
  return true;
}

void HostProgram::warnOfMissingHeaders() {
  for (const SourceFile& file : source_.files) {
    for (const Include& include : file.includes) {
      if (include.path.empty()) {
        diagnostics_.report(include.location, Diag::HeaderNotFound, include.name);
      }
    }
  }
}

void HostProgram::findOwnCalls(const HostFacts& facts, const RenderedText& text) {
  for (const HostCall& call : facts.calls) {
    if (!call.isKernel || !call.nameOffset || text.isGenerated(*call.nameOffset)) continue;
    const KernelSignature& kernel = byName_.at(call.name);
    if (!kernel.isDefinition || isTemplate(kernel) || kernel.isStatic) continue;
    ownCalls_.insert(*text.originOf(*call.nameOffset));
    calledKernels_.insert(call.name);
  }
}

void HostProgram::instantiate(const HostFacts& facts, const RenderedText& text) {
  for (const HostInstantiation& wanted : facts.instantiations) {
    // With only a prototype here, another file's explicit instantiation provides it.
    const KernelSignature& pattern = byName_.at(wanted.name);
    std::vector<std::string> arguments;
    for (const ElementSpelling& argument : wanted.arguments) arguments.push_back(argument.kernel);
    if (!pattern.isDefinition) {
      sharedTags_.insert(arguments.begin(), arguments.end());
      continue;
    }
    auto instance = kernels_.instantiate(wanted.name, arguments, locate(text, wanted.offset));
    if (!instance) continue;
    if (instance->isReduce) kernels_.requireReduction(*instance, locate(text, wanted.offset));

    std::vector<std::string> hostArguments = hostArgumentsOf(pattern, *instance);
    for (auto [host, argument] : llvm::zip(hostArguments, wanted.arguments)) {
      if (!argument.host.starts_with("::")) host = argument.host;
    }
    addInstance({std::move(*instance), std::move(hostArguments), /*isExplicit=*/false});
  }
}

void HostProgram::addInstance(KernelInstance instance) {
  const bool isKnown = llvm::any_of(instances_, [&](const KernelInstance& other) {
    return other.signature.name == instance.signature.name &&
           other.hostArguments == instance.hostArguments;
  });
  if (!isKnown && instance.signature.isHostCallable) instances_.push_back(std::move(instance));
}

Location HostProgram::locate(const RenderedText& text, size_t offset) const {
  const std::optional<Origin> origin = text.originOf(offset);
  return origin ? source_.files[origin->file].locate(origin->offset) : Location();
}

StubLinkage HostProgram::linkageOf(const KernelSignature& kernel) const {
  const KernelSignature& known = byName_.at(kernel.name);
  // Other files can call a template only through an explicit instantiation.
  const bool isPrivateTemplate =
      isTemplate(known) && known.isDefinition &&
      llvm::none_of(instances_, [&](const KernelInstance& instance) {
        return instance.isExplicit && instance.signature.name == kernel.name;
      });
  return known.isStatic || isPrivateTemplate ? StubLinkage::Internal : StubLinkage::External;
}

HostText HostProgram::rewrite(Stubs stubs) {
  HostRewrite rewrite{std::vector<std::string>(outline_.ranges.size()), kernels_.records(),
                      taggedKernels_};
  const auto addAtFileScope = [&](size_t after, const std::string& text) {
    rewrite.stubs[after] +=
        outline_.isReplaced(after) ? outline_.nestingOf(after).escape(text) : text;
  };
  llvm::StringSet<> declared;
  for (const KernelSignature& kernel : declarations_) {
    if (!kernel.isHostCallable) continue;
    rewrite.stubs[kernel.declaration] = stubs == Stubs::Defined && kernel.isDefinition
                                            ? defineStubs(kernel, linkageOf(kernel))
                                            : declareStubs(kernel, linkageOf(kernel));
    if (stubs == Stubs::Defined && calledKernels_.contains(kernel.name))
      rewrite.stubs[kernel.declaration] += printTwins(kernel);
    if (taggedKernels_.contains(kernel.name) && declared.insert(kernel.name).second)
      addAtFileScope(kernel.declaration, declareAccumulatorType(kernel));
  }
  if (stubs == Stubs::Defined) {
    for (const KernelInstance& instance : instances_) {
      const size_t pattern = byName_.at(instance.signature.name).declaration;
      const size_t place = std::max(pattern, lastTypeOf(instance, outline_));
      addAtFileScope(place, outline_.nestingOf(pattern).enclose(defineInstance(instance)));
    }
  }
  HostText text = rewriteHost(source_, outline_, rewrite, diagnostics_);
  if (stubs == Stubs::Defined) {
    for (const Origin name : ownCalls_)
      text.add(name.file, {name.offset, name.offset, kTwinPrefix.str()});
  }
  for (const auto& [origin, argument] : typedArguments_) {
    text.add(origin.file, {origin.offset, origin.offset,
                           "::brook::detail::typed< " + argument.element.host + ">("});
    text.add(origin.file, {argument.end, argument.end, ")"});
  }
  return text;
}

KernelObjects HostProgram::objects() const {
  KernelObjects objects{objectNamespaceName(source_.files[PreprocessedSource::kMainFile].path),
                        {},
                        kernels_.records()};
  const auto isVisible = [&](const KernelSignature& kernel) {
    return kernel.isHostCallable && !byName_.at(kernel.name).isStatic;
  };
  for (const KernelSignature& kernel : declarations_) {
    if (kernel.isDefinition && !isTemplate(kernel) && isVisible(kernel)) {
      objects.kernels.push_back({kernel, kernels_.digestOf(kernel)});
    }
  }
  for (const KernelInstance& instance : instances_) {
    if (instance.isExplicit && isVisible(instance.signature)) {
      objects.kernels.push_back({instance.signature, kernels_.digestOf(instance.signature)});
    }
  }
  return objects;
}

std::string HostProgram::printTags(Stubs stubs) const {
  std::vector<llvm::StringRef> tags(taggedKernels_.keys().begin(), taggedKernels_.keys().end());
  llvm::sort(tags);
  std::string text;
  for (const llvm::StringRef tag : tags) {
    // Host templates that are instantiated with a private tag are private too, so the linker cannot
    // take another file's, for another kernel of that name.
    const bool isPrivate =
        stubs == Stubs::Defined && byName_.at(tag).isDefinition && !sharedTags_.contains(tag);
    text += llvm::formatv(isPrivate ? "namespace {0} {{ namespace {{ struct {1}; } }\n"
                                    : "namespace {0} {{ struct {1}; }\n",
                          spaceOf((kKernelTagNamespace + "::" + tag).str()).drop_back(2),
                          unqualified(tag));
  }
  return text;
}

std::string HostProgram::prelude(Stubs stubs) const {
  std::string text = printPrelude(source_, outline_) + printTags(stubs);
  // The one member of brook::Stream that needs <vector>, which other programs need not parse.
  if (outline_.hostWords.contains("toVector")) text += "#include <brook/Stream.h>\n";
  return text;
}

std::string HostProgram::printKernels() {
  const std::string descriptors = kernels_.generateDescriptors();
  return kAbiInclude.str() + descriptors + '\n' + exportDescriptors(objects());
}

std::string HostProgram::declareKernels() const {
  return kAbiInclude.str() + kernels_.declareDescriptors();
}

std::string HostProgram::printImplementation(std::string head) {
  const MacroChecks macros(source_, outline_);
  head +=
      "#include <brook/spelling.h>\n" + printDefinitions(options_) + macros.checkValues(options_);
  head += prelude(Stubs::Defined) + kOldCPragmas.str();
  HostText host = rewrite(Stubs::Defined);
  macros.checkArms(host, diagnostics_);
  std::string text = host.render(std::move(head)).text;
  for (const KernelInstance& instance : instances_) {
    if (instance.isExplicit) {
      text += instantiateStubs(byName_.at(instance.signature.name), instance) + '\n';
    }
  }
  return text;
}

std::string HostProgram::printPrototypes() {
  return rewrite(Stubs::Declared)
      .render("#pragma once\n" + printDefinitions(options_) + prelude(Stubs::Declared))
      .text;
}

std::string HostProgram::printObjects(llvm::StringRef headerPath) {
  return printObjectHeader(objects(), source_, outline_, rewrite(Stubs::Declared), headerPath);
}

}  // namespace brcc
