// Note [Modules]
// A module holds the descriptors that x.cpp would, and two symbols that lead to them: a list of
// kernels, and a description in JSON. The Clang in this process compiles that text against abi.h,
// so no C++ compiler is needed, and nothing but abi.h knows the descriptors' layout.
#include "driver/module.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include "driver/compile.h"
#include "driver/input.h"
#include "driver/module_description.h"
#include "driver/output_files.h"
#include "driver/translate.h"
#include "host/host_program.h"
#include "source/outline.h"

namespace brcc {
namespace {

/// What brcc otherwise leaves for the C++ compiler to report. A system header may be missing,
/// since only host code may need it.
void reportPreprocessorErrors(const PreprocessedSource& source, Diagnostics& diagnostics) {
  for (const SourceFile& file : source.files) {
    for (const Include& include : file.includes) {
      if (include.path.empty() && !include.isAngled)
        diagnostics.report(include.location, Diag::CannotRead, include.name, "it was not found");
    }
    for (const Directive& directive : file.directives) {
      if (directive.name() != "error" || directive.tokens.back().isSkipped) continue;
      diagnostics.report(directive.tokens.front().location, Diag::Preprocessor,
                         llvm::StringRef(file.text).slice(directive.begin(), directive.end()));
    }
  }
}

/// `request` is `NAME<ARGUMENT, ...>`.
std::optional<KernelSignature> instantiate(llvm::StringRef request, KernelUnit& kernels,
                                           Diagnostics& diagnostics) {
  auto [name, list] = request.split('<');
  const bool isClosed = list.consume_back(">");
  std::vector<std::string> arguments;
  for (const llvm::StringRef each : llvm::split(list, ',')) arguments.push_back(each.trim().str());
  for (const KernelSignature& pattern : kernels.signatures()) {
    if (!isClosed || pattern.name != name || !pattern.isDefinition ||
        pattern.templateParameters.size() != arguments.size()) {
      continue;
    }
    kernels.dropEntries();
    auto instance = kernels.instantiate(name, arguments, pattern.location);
    if (instance && instance->isReduce) kernels.requireReduction(*instance, pattern.location);
    return instance;
  }
  diagnostics.report({}, Diag::WrongKindOfName, request, "an instance of a template of this file");
  return std::nullopt;
}

std::string printExports(llvm::ArrayRef<KernelSignature> kernels, llvm::StringRef description) {
  constexpr llvm::StringLiteral kExport =
      "\nextern \"C\" __attribute__((visibility(\"default\"))) ";
  std::string text;
  llvm::raw_string_ostream out(text);
  out << kExport << "const ::brook::abi::Kernel* const brook_exported_kernels[] = {";
  for (const KernelSignature& kernel : kernels) {
    if (!kernel.descriptor.empty()) out << '&' << kernel.descriptor << ", ";
  }
  out << "nullptr};" << kExport << "const char brook_exported_description[] = \"";
  // In JSON a question mark can only stand in a string, where it has this other spelling.
  out.write_escaped(llvm::join(llvm::split(description, '?'), "\\u003f")) << "\";\n";
  return text;
}

std::optional<std::string> printModule(const Input& input, const Options& options,
                                       const Cache* cache, Diagnostics& diagnostics) {
  reportPreprocessorErrors(input.source, diagnostics);
  if (diagnostics.hasErrors()) return std::nullopt;
  const Outline outline = outlineSource(input.source, diagnostics);
  KernelOptions kernelOptions = options.kernels;
  std::optional<CachedMemo> memo;
  if (cache) kernelOptions.memo = &memo.emplace(*cache);
  KernelUnit kernels(outline.kernelSource, kernelOptions, diagnostics);
  if (diagnostics.hasErrors()) return std::nullopt;

  std::vector<KernelSignature> exported = kernels.signatures();
  llvm::erase_if(exported, [](const KernelSignature& kernel) {
    return (!kernel.isDefinition && kernel.templateArguments.empty()) || isLibraryKernel(kernel);
  });
  if (!options.module.instance.empty()) {
    const auto instance = instantiate(options.module.instance, kernels, diagnostics);
    if (!instance || diagnostics.hasErrors()) return std::nullopt;
    exported = {*instance};
  }

  std::string text;
  if (options.module.hasHostCode) {
    HostProgram host(input.source, outline, kernels, options.language, diagnostics);
    host.analyze({.calls = options.checksCalls, .workers = options.kernels.workers});
    if (!diagnostics.hasErrors()) text = host.printImplementation(host.printKernels());
  } else {
    text = "#include <brook/abi.h>\n" + kernels.generateDescriptors();
  }
  if (diagnostics.hasErrors()) return std::nullopt;
  return text + printExports(exported,
                             describeModule(input, outline, kernels, exported, options.language));
}

/// The start of a command that makes a shared library of `text`, with the C++ compiler.
std::optional<CommandLine> withCompiler(llvm::StringRef text, const Options& options,
                                        const std::string& folder, Diagnostics& diagnostics) {
  const std::string source = folder + "/module.cpp";
  if (const std::error_code error = writeNewFile(source, text)) {
    diagnostics.report({}, Diag::CannotWrite, source, error.message());
    return std::nullopt;
  }
  CommandLine command = compilerCommand();
  command.insert(command.end(),
                 {"-std=" + options.language.standard, kDefaultOptimisation.str(), "-fPIC",
                  "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections",
                  "-Wl,--gc-sections", "-iquote", folderOf(options.inputs.front()), source});
  llvm::append_range(command, options.compilerFlags);
  llvm::append_range(command, preprocessorFlags(options.language));
  return command;
}

/// The same with only the linker.
std::optional<CommandLine> withLinker(llvm::StringRef text, const Options& options,
                                      const std::string& folder, Diagnostics& diagnostics) {
  const std::string object = folder + "/module.o";
  const std::optional<std::string> bytes = compileKernels(text, object, options, diagnostics);
  if (!bytes || !writeFiles(OutputFile{object, *bytes}, diagnostics)) return std::nullopt;
  const auto linker = llvm::sys::findProgramByName("ld");
  return CommandLine{linker ? *linker : "/usr/bin/ld", "-z", "noexecstack", object};
}

}  // namespace

bool buildModule(const Options& options, const Installation& installation,
                 const std::string& folder, Diagnostics& diagnostics) {
  const std::string& path = options.inputs.front();
  const std::string module = options.output.empty() ? defaultPrefix(path) + ".so" : options.output;
  if (!isReplaceableByProgram(module)) {
    diagnostics.report({}, Diag::WouldOverwrite, module, "-o");
    return false;
  }
  const std::optional<Input> input = readInput(path, options, diagnostics);
  if (!input) return false;
  const std::optional<Cache> cache = options.usesCache && options.kernels.isForThisMachine()
                                         ? Cache::open(installation, folder)
                                         : std::nullopt;
  const auto text = printModule(*input, options, cache ? &*cache : nullptr, diagnostics);
  if (cache) cache->prune();
  if (!text) return false;
  const auto start = options.module.hasHostCode ? withCompiler : withLinker;
  std::optional<CommandLine> command = start(*text, options, folder, diagnostics);
  if (!command) return false;
  command->insert(command->end(), {"-shared", "-L" + installation.libraryDirectory, "-lbrook"});
  return linkTo(module, *std::move(command), options.isVerbose, diagnostics);
}

}  // namespace brcc
