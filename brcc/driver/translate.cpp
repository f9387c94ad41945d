#include "driver/translate.h"

#include <llvm/Support/Path.h>

#include "driver/input.h"
#include "host/host_program.h"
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

/// Checks the input, and gives each file of `translation` its text.
bool generate(const Input& input, const Options& options, Translation& translation,
              Diagnostics& diagnostics) {
  const Outline outline = outlineSource(input.source, diagnostics);
  KernelUnit kernels(outline.kernelSource, options.kernels, diagnostics);
  HostProgram host(input.source, outline, kernels, options.language, diagnostics);
  if (!options.onlyParses) {
    host.analyze({.calls = options.checksCalls && !options.listing,
                  .cpp = options.command == Command::Check});
  }
  if (diagnostics.hasErrors()) return false;

  const std::string banner = generatedBanner(input.path);
  if (options.listing) {
    const std::string listing = kernels.list(*options.listing);
    if (!diagnostics.hasErrors()) llvm::outs() << listing;
  } else if (!translation.code) {
    kernels.check();
  } else if (holdsPrototypes(input.path)) {
    translation.code->text = banner + host.printPrototypes();
  } else {
    translation.code->text = banner + host.printImplementation();
    if (translation.header) {
      translation.header->text = banner + host.printObjects(translation.header->path);
    }
    if (translation.openCl && !diagnostics.hasErrors()) {
      translation.openCl->text = banner + kernels.list(Listing::OpenCl);
    }
  }
  return !diagnostics.hasErrors();
}

CacheKey keyOf(const Input& input, const Options& options, const Cache& cache) {
  CacheKey key = cache.newKey();
  key.add("translation").add(input.path);
  for (const std::string& flag : options.translationFlags) key.add(flag);
  for (const std::string& flag : options.language.macroFlags) key.add(flag);
  for (const SourceFile& file : input.source.files) {
    key.add(file.text);
    for (const Include& include : file.includes) key.add(include.path);
  }
  // What `__DATE__` and `__has_include` gave is in no file.
  for (const Token& token : input.source.tokens) key.add(token.text);
  // The checks of host code read these from the disk again.
  for (const std::string& header : input.dependencies.userHeaders) key.addContents(header);
  for (const std::string& header : input.dependencies.systemHeaders) key.addStamp(header);
  return key;
}

bool generateOrReuse(const Input& input, const Options& options, const Cache& cache,
                     Translation& translation, Diagnostics& diagnostics) {
  const CacheKey key = keyOf(input, options, cache);
  const auto keyOfFile = [&](const OutputFile& file) { return CacheKey(key).add(file.path); };
  const auto reuse = [&](std::optional<OutputFile>& file) {
    if (!file) return true;
    std::optional<std::string> text = cache.find(keyOfFile(*file));
    if (text) file->text = *std::move(text);
    return text.has_value();
  };
  if (reuse(translation.code) && reuse(translation.header) && reuse(translation.openCl)) {
    if (options.isVerbose) llvm::errs() << "brcc: reused the translation of " << input.path << '\n';
    return true;
  }

  if (!generate(input, options, translation, diagnostics)) return false;
  // A warning would not be seen again, and a header may have been saved in the meantime.
  if (!diagnostics.hasPrinted() && keyOf(input, options, cache).digest() == key.digest()) {
    for (const OutputFile& file : translation.files()) cache.store(keyOfFile(file), file.text);
  }
  return true;
}

}  // namespace

std::vector<OutputFile> Translation::files() const {
  std::vector<OutputFile> files;
  for (const std::optional<OutputFile>* file : {&code, &header, &openCl, &depfile}) {
    if (*file) files.push_back(**file);
  }
  return files;
}

std::string defaultPrefix(llvm::StringRef path) {
  return path.drop_back(path::extension(path).size()).str();
}

std::optional<Translation> translate(const std::string& path, const std::string& prefix,
                                     const Options& options, Diagnostics& diagnostics,
                                     const Cache* cache) {
  const std::optional<Input> input = readInput(path, options, diagnostics);
  if (!input) return std::nullopt;
  Translation translation = nameOutputs(*input, prefix, options);
  const bool isSound = cache && translation.code
                           ? generateOrReuse(*input, options, *cache, translation, diagnostics)
                           : generate(*input, options, translation, diagnostics);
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
