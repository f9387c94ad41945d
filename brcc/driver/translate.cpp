#include "driver/translate.h"

#include <llvm/Support/Path.h>

#include "driver/input.h"
#include "host/host_program.h"
#include "source/compile_object.h"
#include "source/outline.h"

namespace brcc {
namespace {

namespace path = llvm::sys::path;

/// In any arm, since the C++ compiler may take another one.
bool includesName(const PreprocessedSource& source, llvm::StringRef name) {
  const auto isIncludeOfName = [&](const Directive& directive) {
    if (directive.name() != "include") return false;
    const std::string operand = TokenView(directive.tokens).spell(2, directive.tokens.size());
    return path::filename(llvm::StringRef(operand).trim("\"<>")) == name;
  };
  return kImplicitIncludes.contains(("<" + name + ">").str()) ||
         llvm::any_of(source.files, [&](const SourceFile& file) {
           return llvm::any_of(file.directives, isIncludeOfName);
         });
}

/// Where `x.h` goes, unless the program has a header of that name.
std::optional<std::string> headerPath(const PreprocessedSource& source, const std::string& file,
                                      const std::string& prefix, const Options& options) {
  if (!options.header.empty()) return options.header;
  std::string header = prefix + ".h";
  llvm::SmallString<128> beside = path::parent_path(file);
  path::append(beside, path::filename(header));
  if (isUsersFile(header) || isUsersFile(beside) || includesName(source, path::filename(header))) {
    return std::nullopt;
  }
  return header;
}

bool holdsPrototypes(llvm::StringRef file) { return hasExtension(file, {".brh", ".brhi"}); }

/// The files that the options ask for, still without their text.
Translation nameOutputs(const Input& input, const std::string& prefix, const Options& options) {
  Translation translation;
  if (options.listing || options.onlyParses || options.command == Command::Check)
    return translation;
  if (holdsPrototypes(input.path)) {
    translation.code = {prefix + ".hpp", ""};
    return translation;
  }
  translation.code = {prefix + ".cpp", ""};
  if (const auto header = headerPath(input.source, input.path, prefix, options)) {
    translation.header = {*header, "", "--header"};
  }
  if (options.keepsOpenCl) translation.openCl = {prefix + ".cl", ""};
  return translation;
}

/// Adds what a parse of the input, or of its host code, reads beside the input's own text.
void addSurroundings(const Input& input, const Options& options, CacheKey& key) {
  key.add(input.path);
  for (const std::string& flag : options.translationFlags) key.add(flag);
  for (const std::string& flag : options.language.macroFlags) key.add(flag);
  for (const SourceFile& file : input.source.files) {
    for (const Include& include : file.includes) key.add(include.path);
  }
  // Clang reads these from the disk again. A Brook file is copied into the host code.
  for (const std::string& header : input.dependencies.userHeaders) {
    if (!hasBrookExtension(header)) key.addContents(header);
  }
  for (const std::string& header : input.dependencies.systemHeaders) key.addStamp(header);
}

/// What `__DATE__` and `__has_include` gave is in no file, so keys hold the tokens too.
void addTokens(llvm::ArrayRef<Token> tokens, CacheKey& key) {
  std::string text;
  for (const Token& token : tokens) text.append(token.text).push_back('\n');
  key.add(text);
}

CacheKey keyOfHostCode(const Input& input, const Outline& outline, const Options& options,
                       const Cache& cache) {
  CacheKey key = cache.newKey();
  addSurroundings(input, options, key.add("host code"));
  const llvm::ArrayRef<Token> tokens = input.source.tokens;
  size_t first = 0;
  for (const auto& [index, range] : llvm::enumerate(outline.ranges)) {
    if (!outline.isReplaced(index)) continue;
    addTokens(tokens.slice(first, range.first - first), key);
    first = range.last;
  }
  addTokens(tokens.drop_front(first), key);
  return key;
}

CacheKey keyOfTranslation(const Input& input, const Options& options, const ProgramPart& part) {
  CacheKey key = part.cache->newKey();
  addSurroundings(input, options, key.add("translation"));
  key.add(part.takeHostCode ? "alone" : std::to_string(part.number));
  key.add(options.kernels.isDebuggable ? "debuggable" : "");
  for (const llvm::StringRef level : options.kernels.chosenLevels()) key.add(level);
  for (const SourceFile& file : input.source.files) key.add(file.text);
  addTokens(input.source.tokens, key);
  return key;
}

/// Checks an input, and gives each file of a translation its text.
class Translator {
public:
  Translator(const Input& input, const Options& options, const ProgramPart* part,
             Diagnostics& diagnostics)
      : input_(input),
        options_(options),
        part_(part),
        diagnostics_(diagnostics),
        outline_(outlineSource(input.source, diagnostics)),
        kernels_(outline_.kernelSource, kernelOptions(), diagnostics),
        host_(input.source, outline_, kernels_, options.language, diagnostics) {}

  bool fill(Translation& translation) {
    if (!options_.onlyParses) analyze(translation);
    if (diagnostics_.hasErrors()) return false;
    if (options_.listing) {
      const std::string listing = kernels_.list(*options_.listing);
      if (!diagnostics_.hasErrors()) llvm::outs() << listing;
    } else if (!translation.code) {
      kernels_.check();
    } else if (holdsPrototypes(input_.path)) {
      translation.code->text = banner() + host_.printPrototypes();
    } else {
      printCode(*translation.code, translation);
    }
    return !diagnostics_.hasErrors();
  }

private:
  const Cache* cache() const { return part_ ? part_->cache : nullptr; }
  std::string banner() const { return generatedBanner(input_.path); }

  KernelOptions kernelOptions() {
    KernelOptions options = options_.kernels;
    if (part_) options.sharedScope = "brook_kernels_" + std::to_string(part_->number);
    if (cache() && options.isForThisMachine()) options.memo = &kernelMemo_.emplace(*cache());
    return options;
  }

  void analyze(Translation& translation) {
    std::optional<CachedMemo> memo;
    if (cache())
      memo.emplace(*cache(), [&] { return keyOfHostCode(input_, outline_, options_, *cache()); });
    HostChecks checks{.calls = options_.checksCalls && !options_.listing,
                      .cpp = options_.command == Command::Check,
                      .workers = options_.kernels.workers,
                      .passLog = options_.kernels.passLog,
                      .memo = memo ? &*memo : nullptr};
    // Unless the calls can ask for instances, all that is to be compiled is known already.
    if (translation.code && !holdsPrototypes(input_.path) && !diagnostics_.hasErrors() &&
        !host_.mayNeedDeduction()) {
      if (part_ && part_->takeHostCode) {
        printHostHalf(*translation.code);
        if (!diagnostics_.hasErrors()) part_->takeHostCode(*translation.code);
      }
      checks.meanwhile = [&] { kernels_.startGenerating(); };
    }
    host_.analyze(checks);
  }

  void printHostHalf(OutputFile& code) {
    if (std::exchange(hasHostHalf_, true)) return;
    code.text = banner() + host_.printImplementation(host_.declareKernels());
  }

  void printCode(OutputFile& code, Translation& translation) {
    const std::string kernels = host_.printKernels();
    if (diagnostics_.hasErrors()) return;
    if (std::optional<OutputFile>& object = translation.kernels) {
      object->text = compileKernels(kernels, object->path, options_, diagnostics_).value_or("");
      printHostHalf(code);
    } else {
      code.text = banner() + host_.printImplementation(kernels);
    }
    if (translation.header)
      translation.header->text = banner() + host_.printObjects(translation.header->path);
    if (translation.openCl && !diagnostics_.hasErrors())
      translation.openCl->text = banner() + kernels_.list(Listing::OpenCl);
  }

  const Input& input_;
  const Options& options_;
  const ProgramPart* part_;
  Diagnostics& diagnostics_;
  std::optional<CachedMemo> kernelMemo_;
  Outline outline_;
  KernelUnit kernels_;
  HostProgram host_;
  bool hasHostHalf_ = false;
};

bool reuseOrFill(const Input& input, const Options& options, const ProgramPart& part,
                 Translation& translation, Diagnostics& diagnostics) {
  const CachedMemo memo(*part.cache, [&] { return keyOfTranslation(input, options, part); });
  const auto reuse = [&](std::optional<OutputFile>& file) {
    if (!file) return true;
    std::optional<std::string> text = memo.recall(file->path);
    if (!text) return false;
    file->text = *std::move(text);
    return true;
  };
  if (reuse(translation.code) && reuse(translation.header) && reuse(translation.openCl) &&
      reuse(translation.kernels)) {
    if (options.isVerbose) llvm::errs() << "brcc: reused the translation of " << input.path << '\n';
    return true;
  }

  if (!Translator(input, options, &part, diagnostics).fill(translation)) return false;
  // A warning would not be seen again.
  if (!diagnostics.hasPrinted()) {
    for (const OutputFile& file : translation.files()) memo.keep(file.path, file.text);
  }
  return true;
}

}  // namespace

std::vector<OutputFile> Translation::files() const {
  std::vector<OutputFile> files;
  for (const std::optional<OutputFile>* file : {&code, &header, &openCl, &depfile, &kernels}) {
    if (*file) files.push_back(**file);
  }
  return files;
}

std::string defaultPrefix(llvm::StringRef path) {
  return path.drop_back(path::extension(path).size()).str();
}

std::optional<std::string> compileKernels(llvm::StringRef text, llvm::StringRef name,
                                          const Options& options, Diagnostics& diagnostics) {
  llvm::Expected<std::string> object =
      compileObject(text, options.language.runtimeIncludeDirectory);
  if (object) return *std::move(object);
  diagnostics.report({}, Diag::CannotWrite, name, llvm::toString(object.takeError()));
  return std::nullopt;
}

std::optional<Translation> translate(const std::string& path, const std::string& prefix,
                                     const Options& options, Diagnostics& diagnostics,
                                     const ProgramPart* part) {
  const std::optional<Input> input = readInput(path, options, diagnostics);
  if (!input) return std::nullopt;
  Translation translation = nameOutputs(*input, prefix, options);
  if (part && translation.code && !holdsPrototypes(path))
    translation.kernels = {prefix + ".kernels.o", ""};
  const bool mayReuse = part && part->cache && translation.code;
  const bool isSound = mayReuse ? reuseOrFill(*input, options, *part, translation, diagnostics)
                                : Translator(*input, options, part, diagnostics).fill(translation);
  if (!isSound) return std::nullopt;

  if (translation.code && options.depfile.isWanted) {
    const std::string& target = translation.code->path;
    translation.depfile = {
        .path = options.depfile.path.empty() ? target + ".d" : options.depfile.path,
        .text = printDepfile(target, input->dependencies, options.depfile),
        .flag = "-MF",
        .isDepfile = true};
  }
  return translation;
}

}  // namespace brcc
