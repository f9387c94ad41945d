#include "kernels/kernel_unit.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "ir/print.h"
#include "kernels/generator.h"
#include "kernels/reducers.h"
#include "sema/analyzer.h"
#include "support/limits.h"
#include "syntax/parse.h"

namespace brcc {
namespace {

using codegen::Dialect;
using codegen::EntryPoint;
using Form = Dialect::Form;

std::string scopeFor(const KernelSource& source) {
  std::string text;
  for (const SourceDeclaration& declaration : source.declarations) {
    text += declaration.viewpoint.space + declaration.excerpt.text;
    for (const SourceDeclaration& part : declaration.parts) text += part.excerpt.text;
  }
  return "brook_kernels_" + llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true);
}

}  // namespace

std::vector<llvm::StringRef> levelNames() {
  std::vector<llvm::StringRef> names;
  for (const codegen::Level& level : codegen::hostLevels()) names.emplace_back(level.name);
  names.push_back(kNativeLevel);
  return names;
}

std::vector<llvm::StringRef> KernelOptions::chosenLevels() const {
  std::vector<llvm::StringRef> names;
  for (const codegen::Level& level : codegen::hostLevels()) {
    if (!levels || llvm::is_contained(*levels, level.name) ||
        (llvm::is_contained(*levels, kNativeLevel) && &level == &codegen::levelOfThisMachine()))
      names.emplace_back(level.name);
  }
  return names;
}

struct KernelUnit::State {
  State(const KernelSource& source, KernelOptions given, Diagnostics& diagnostics)
      : options(std::move(given)),
        diagnostics(diagnostics),
        scope(options.sharedScope.empty() ? scopeFor(source) : options.sharedScope),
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
  bool lowerEntries() {
    if (diagnostics.hasErrors()) return false;
    for (const sema::Function& function : program.functions) {
      if (!function.isEntry || !function.body || !lowered.insert(&function).second) continue;
      if (!classifier.prepare(function)) continue;
      kernels.emplace_back(function, idOf(function), program.types, classifier.reducers(), options,
                           diagnostics);
      // The next kernel may well call the same helpers, and take as long to be refused.
      if (diagnostics.hasErrors() &&
          kernels.back().context().instructionCount() > limits::kInstructions)
        break;
    }
    return !diagnostics.hasErrors();
  }

  /// The same, once host code has said which reductions it makes.
  bool lower() {
    if (diagnostics.hasErrors()) return false;
    lowerEntries();
    for (; usesChecked < kernels.size(); ++usesChecked) {
      if (kernels[usesChecked].function().isReduce) checkUses(kernels[usesChecked].function());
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
    for (CompiledKernel& kernel : kernels) llvm::append_range(entries, kernel.compileForGpu());
    return entries;
  }

  std::vector<EntryPoint> forCpu(const codegen::Level& level) {
    const passes::Target target = settings().targetFor(level);
    std::vector<EntryPoint> entries;
    for (CompiledKernel& kernel : kernels) {
      llvm::append_range(entries, &level == &kDriverLevel ? kernel.compileForCpuDriver(target)
                                                          : kernel.compileNative(target));
    }
    return entries;
  }

  CodeSettings settings() const {
    CodeSettings settings{allowsInexactMath(),
                          options.checksBounds,
                          {},
                          diagnostics.showsRemarks() ? &diagnostics : nullptr,
                          options.passLog};
    for (const codegen::Level& level : codegen::hostLevels()) {
      if (llvm::is_contained(options.chosenLevels(), level.name)) settings.levels.push_back(&level);
    }
    return settings;
  }

  void startGenerating() {
    if (generator || kernels.empty()) return;
    // A log shows the passes in order.
    generator.emplace(kernels, settings(), options.passLog ? nullptr : options.workers,
                      options.memo);
  }

  /// Pushes are stored where an earlier run of the body counted room for them. So the two runs must
  /// round alike, which a compiler that is free to rearrange arithmetic does not promise.
  bool allowsInexactMath() const {
    return options.fastMath && llvm::none_of(kernels, [](const CompiledKernel& kernel) {
             return kernel.layout().find(sema::Role::Vout) != nullptr;
           });
  }

  std::string gpuSource() { return codegen::printProgram(forGpu(), {Form::Gpu}); }
  std::string lanesSource() { return codegen::printProgram(forCpu(kDriverLevel), {Form::Lanes}); }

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
  llvm::DenseSet<const sema::Function*> lowered;
  /// How many of the kernels have been through `checkUses`.
  size_t usesChecked = 0;
  std::optional<Generator> generator;
  /// By id, once the descriptors are generated.
  llvm::StringMap<CompiledModule::Kernel> generated;
};

KernelUnit::KernelUnit(const KernelSource& source, KernelOptions options, Diagnostics& diagnostics)
    : state_(std::make_unique<State>(source, std::move(options), diagnostics)) {}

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
  if (state_->lower() && state_->diagnostics.showsRemarks()) state_->forCpu(kDriverLevel);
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
    for (const EntryPoint& entry : state.forCpu(kDriverLevel))
      ir::print(entry.function, "cpu", out);
  } else if (listing == Listing::OpenCl) {
    const std::string forGpu = state.gpuSource();
    const std::string inLanes = state.lanesSource();
    codegen::checkOpenCl(forGpu);
    codegen::checkOpenCl(inLanes);
    out << "#ifndef BROOK_LANES\n// The GPU form: one element for each work-item.\n"
        << forGpu << "#else\n// The form for CPU drivers: many elements in lanes.\n"
        << inLanes << "#endif\n";
  } else {
    const CodeSettings settings = state.settings();
    for (const codegen::Level* level : settings.levels) {
      const std::string source = codegen::printProgram(state.forCpu(*level), nativeDialect(*level));
      out << "# level " << level->name << '\n'
          << codegen::compileNative(source, *level, codegen::NativeOutput::Assembly,
                                    settings.fastMath);
    }
  }
  return text;
}

void KernelUnit::startGenerating() {
  // Remarks would come before the errors of host code.
  if (!state_->diagnostics.showsRemarks() && state_->lowerEntries()) state_->startGenerating();
}

std::string KernelUnit::generateDescriptors() {
  State& state = *state_;
  if (!state.lower()) return "";
  state.startGenerating();
  if (!state.generator) return "";
  CompiledModule module = state.generator->finish();
  state.generator.reset();
  state.generated = module.kernels;

  if (state.options.isDebuggable) {
    module.debug = compileDebugForms(state.kernels, state.settings().levels, module.fastMath,
                                     state.diagnostics);
  }

  std::vector<const CompiledKernel*> kernels;
  for (const CompiledKernel& kernel : state.kernels) kernels.push_back(&kernel);
  return (state.options.sharedScope.empty() ? "" : declareDescriptors()) +
         printDescriptors(state.scope, module, kernels, state.diagnostics);
}

std::string KernelUnit::declareDescriptors() const {
  std::string text = "namespace " + state_->scope + " {\n";
  for (const sema::Function& function : state_->program.functions) {
    if (!function.isEntry || !function.body) continue;
    text += "extern __attribute__((visibility(\"hidden\"))) const ::brook::abi::Kernel " +
            state_->idOf(function) + ";\n";
  }
  return text + "}\n";
}

brook::abi::Digest KernelUnit::digestOf(const KernelSignature& kernel) const {
  return state_->generated.lookup(llvm::StringRef(kernel.descriptor).rsplit("::").second).digest;
}

}  // namespace brcc
