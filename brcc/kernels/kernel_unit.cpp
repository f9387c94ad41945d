#include "kernels/kernel_unit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Parallel.h>
#include <llvm/Support/xxhash.h>

#include "codegen/embed.h"
#include "codegen/native.h"
#include "ir/print.h"
#include "kernels/descriptors.h"
#include "kernels/digest.h"
#include "kernels/reducers.h"
#include "sema/analyzer.h"
#include "syntax/parse.h"

namespace brcc {
namespace {

using codegen::Dialect;
using codegen::EntryPoint;
using Form = Dialect::Form;

/// A driver's machine is not known, so the code is shaped for the commonest: AVX2.
constexpr codegen::Level kDriver{"driver", "", brook::abi::kMaxLanes, 16, 32, true};

std::string digest(llvm::StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true);
}

std::string scopeFor(const KernelSource& source) {
  std::string text;
  for (const SourceDeclaration& declaration : source.declarations) {
    text += declaration.viewpoint.space + declaration.excerpt.text;
    for (const SourceDeclaration& part : declaration.parts) text += part.excerpt.text;
  }
  return "brook_kernels_" + digest(text);
}

}  // namespace

std::vector<llvm::StringRef> levelNames() {
  std::vector<llvm::StringRef> names;
  for (const codegen::Level& level : codegen::hostLevels()) names.emplace_back(level.name);
  return names;
}

struct KernelUnit::State {
  State(const KernelSource& source, KernelOptions options, Diagnostics& diagnostics)
      : options(options),
        diagnostics(diagnostics),
        scope(scopeFor(source)),
        indexedOperators(source.indexedOperators),
        unit(parse(source)),
        analyzer(program, unit, diagnostics),
        classifier(program.types, options, diagnostics) {}

  syntax::Unit parse(const KernelSource& source) {
    program.dropsAssertions = source.dropsAssertions;
    program.types.nameHalves(source.halfTypes);
    return syntax::parse(source, program.types.builtinNames(), diagnostics);
  }

  std::string idOf(const sema::Function& function) const {
    const auto place =
        llvm::find_if(program.functions, [&](auto& each) { return &each == &function; });
    return "k" + std::to_string(place - program.functions.begin()) + "_" +
           codegen::identifier(function.name);
  }

  KernelSignature described(KernelSignature signature, const sema::Function* function) const {
    signature.function = function;
    if (function && function->isEntry && function->body)
      signature.descriptor = "::" + scope + "::" + idOf(*function);
    return signature;
  }

  /// Lowers the entry points that are new since the last call. Says whether all is well.
  bool lower() {
    if (diagnostics.hasErrors()) return false;
    for (const sema::Function& function : program.functions) {
      const auto isThis = [&](const CompiledKernel& kernel) {
        return &kernel.function() == &function;
      };
      if (!function.isEntry || !function.body || llvm::any_of(kernels, isThis)) continue;
      if (!classifier.prepare(function)) continue;
      kernels.emplace_back(function, idOf(function), program.types, classifier.reducers(), options,
                           diagnostics);
      if (function.isReduce) checkUses(function);
    }
    return !diagnostics.hasErrors();
  }

  /// What cannot reduce may still be called by kernels, or be applied in order.
  void checkUses(const sema::Function& function) {
    const auto [first, end] = reductions.equal_range(described({}, &function).descriptor);
    for (auto use = first; use != end; ++use) classifier.requireReduction(function, use->second);
    const auto callsIt = [&](const sema::Function& caller) {
      return llvm::any_of(caller.calls, [&](auto* call) { return call->function == &function; });
    };
    if (first == end && !indexedOperators.contains(unqualified(function.name)) &&
        llvm::none_of(program.functions, callsIt)) {
      classifier.warnIfUnfit(function);
    }
  }

  std::vector<EntryPoint> forGpu() {
    std::vector<EntryPoint> entries;
    const std::string settings = llvm::formatv(
        "{0} {1} {2}", allowsInexactMath(), options.checksBounds,
        options.levels ? llvm::join(*options.levels, ",") : llvm::join(levelNames(), ","));
    for (CompiledKernel& kernel : kernels) {
      const std::vector<EntryPoint> own = kernel.compileForGpu();
      digests[kernel.id()] = brcc::digestOf(kernel, own, settings);
      llvm::append_range(entries, own);
    }
    return entries;
  }

  std::vector<EntryPoint> forCpu(const codegen::Level& level) {
    const passes::Target target{
        level.lanes, level.registers * level.vectorBytes, allowsInexactMath(),
        &level == &kDriver && diagnostics.showsRemarks() ? &diagnostics : nullptr};
    std::vector<EntryPoint> entries;
    for (CompiledKernel& kernel : kernels) {
      llvm::append_range(entries, &level == &kDriver ? kernel.compileForCpuDriver(target)
                                                     : kernel.compileNative(target));
    }
    return entries;
  }

  bool wants(const codegen::Level& level) const {
    return !options.levels || llvm::is_contained(*options.levels, level.name);
  }

  /// Pushes are stored where an earlier run of the body counted room for them. So the two runs must
  /// round alike, which a compiler that is free to rearrange arithmetic does not promise.
  bool allowsInexactMath() const {
    return options.fastMath && llvm::none_of(kernels, [](const CompiledKernel& kernel) {
             return kernel.layout().find(sema::Role::Vout) != nullptr;
           });
  }

  std::string gpuSource() { return codegen::printProgram(forGpu(), {Form::Gpu}); }
  std::string lanesSource() { return codegen::printProgram(forCpu(kDriver), {Form::Lanes}); }
  std::string nativeSource(const codegen::Level& level) {
    return codegen::printProgram(forCpu(level), {Form::Native, level.hasFma, level.vectorBytes});
  }

  KernelOptions options;
  Diagnostics& diagnostics;
  std::string scope;
  llvm::StringSet<> indexedOperators;
  sema::Program program;
  syntax::Unit unit;
  sema::Analyzer analyzer;
  ReducerClassifier classifier;
  /// Where host code calls each reduce function, by its descriptor.
  std::multimap<std::string, Location> reductions;
  std::deque<CompiledKernel> kernels;
  /// By id, once the GPU form is compiled.
  llvm::StringMap<brook::abi::Digest> digests;
};

KernelUnit::KernelUnit(const KernelSource& source, KernelOptions options, Diagnostics& diagnostics)
    : state_(std::make_unique<State>(source, options, diagnostics)) {}

KernelUnit::~KernelUnit() = default;

std::vector<KernelSignature> KernelUnit::signatures() const {
  const sema::Analyzer& analyzer = state_->analyzer;
  std::vector<KernelSignature> signatures;
  for (const auto [signature, function] :
       llvm::zip(analyzer.signatures(), analyzer.declaredFunctions())) {
    signatures.push_back(state_->described(signature, signature.isDefinition ? function : nullptr));
  }
  llvm::stable_sort(signatures,
                    [](const auto& a, const auto& b) { return a.declaration < b.declaration; });
  return signatures;
}

std::vector<RecordSignature> KernelUnit::records() const { return state_->analyzer.records(); }

const sema::Program& KernelUnit::program() const { return state_->program; }

std::optional<KernelSignature> KernelUnit::instantiate(llvm::StringRef name,
                                                       llvm::ArrayRef<std::string> arguments,
                                                       Location where) {
  const auto instance = state_->analyzer.instantiateForHost(name, arguments, where);
  if (!instance) return std::nullopt;
  return state_->described(instance->second, instance->first);
}

void KernelUnit::dropEntries() {
  for (sema::Function& function : state_->program.functions) function.isEntry = false;
}

void KernelUnit::requireReduction(const KernelSignature& kernel, Location where) {
  state_->reductions.emplace(kernel.descriptor, where);
}

void KernelUnit::check() {
  if (state_->lower() && state_->diagnostics.showsRemarks()) state_->forCpu(kDriver);
}

std::string KernelUnit::list(Listing listing) {
  State& state = *state_;
  std::string text;
  llvm::raw_string_ostream out(text);
  if (listing == Listing::Ast) {
    syntax::print(state.unit, out);
  } else if (!state.lower()) {
    return text;
  } else if (listing == Listing::Ir) {
    for (const EntryPoint& entry : state.forGpu())
      if (entry.shape == EntryPoint::Shape::Whole) ir::print(entry.function, "gpu", out);
    for (const EntryPoint& entry : state.forCpu(kDriver)) ir::print(entry.function, "cpu", out);
  } else if (listing == Listing::OpenCl) {
    out << "#ifndef BROOK_LANES\n// The GPU form: one element for each work-item.\n"
        << state.gpuSource() << "#else\n// The form for CPU drivers: many elements in lanes.\n"
        << state.lanesSource() << "#endif\n";
  } else {
    for (const codegen::Level& level : codegen::hostLevels()) {
      if (!state.wants(level)) continue;
      out << "# level " << level.name << '\n'
          << codegen::compileNative(state.nativeSource(level), level,
                                    codegen::NativeOutput::Assembly, state.allowsInexactMath());
    }
  }
  return text;
}

std::string KernelUnit::generateDescriptors() {
  State& state = *state_;
  if (!state.lower() || state.kernels.empty()) return "";
  const llvm::ArrayRef<codegen::Level> levels = codegen::hostLevels();
  CompiledModule module{state.gpuSource(),         state.lanesSource(),        {},
                        state.allowsInexactMath(), state.options.checksBounds, state.digests};
  std::vector<std::string> sources;
  for (const codegen::Level& level : levels)
    sources.push_back(state.wants(level) ? state.nativeSource(level) : "");

  module.levels.resize(levels.size());
  llvm::parallelFor(0, levels.size() + 1, [&](size_t i) {
    if (i == levels.size()) {
      codegen::checkOpenCl(module.gpuSource);
      codegen::checkOpenCl(module.lanesSource);
      return;
    }
    if (!state.wants(levels[i])) return;
    const std::string object = codegen::compileNative(
        sources[i], levels[i], codegen::NativeOutput::Object, module.fastMath);
    const std::string prefix = std::string("brook_") + levels[i].name + "_" + digest(object);
    module.levels[i] = {prefix, codegen::embedObject(object, prefix)};
  });

  if (state.options.isDebuggable) {
    std::vector<const codegen::Level*> wanted;
    for (const codegen::Level& level : levels)
      if (state.wants(level)) wanted.push_back(&level);
    module.debug = compileDebugForms(state.kernels, wanted, module.fastMath, state.diagnostics);
  }

  std::vector<const CompiledKernel*> kernels;
  for (const CompiledKernel& kernel : state.kernels) kernels.push_back(&kernel);
  return printDescriptors(state.scope, module, kernels, state.diagnostics);
}

brook::abi::Digest KernelUnit::digestOf(const KernelSignature& kernel) const {
  return state_->digests.lookup(llvm::StringRef(kernel.descriptor).rsplit("::").second);
}

}  // namespace brcc
