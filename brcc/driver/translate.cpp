#include "driver/translate.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "host/host_program.h"
#include "source/late_directives.h"
#include "source/outline.h"
#include "source/preprocessor.h"

namespace brcc {
namespace {

namespace path = llvm::sys::path;

bool hasExtension(llvm::StringRef file, std::initializer_list<llvm::StringRef> extensions) {
  return llvm::is_contained(extensions, path::extension(file));
}

std::optional<PreprocessedSource> read(const std::string& file, const LanguageOptions& language,
                                       Diagnostics& diagnostics) {
  if (hasExtension(file, {".cpp", ".cc", ".cxx", ".c", ".h", ".hpp", ".o", ".a", ".so"})) {
    diagnostics.report({}, Diag::NotBrookFile, file);
    return std::nullopt;
  }
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer) {
    diagnostics.report({}, Diag::CannotRead, file, buffer.getError().message());
    return std::nullopt;
  }
  PreprocessedSource source = preprocess(file, (*buffer)->getBuffer(), language, diagnostics);
  if (!diagnostics.hasErrors() && hasLateDirectives(source)) {
    source = preprocess(file, printPreprocessed(source, diagnostics), language, diagnostics);
  }
  if (diagnostics.hasErrors()) return std::nullopt;
  return source;
}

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

}  // namespace

std::vector<OutputFile> Translation::files() const {
  std::vector<OutputFile> files;
  for (const std::optional<OutputFile>* file : {&code, &header, &openCl}) {
    if (*file) files.push_back(**file);
  }
  return files;
}

std::string defaultPrefix(llvm::StringRef path) {
  return path.drop_back(path::extension(path).size()).str();
}

std::optional<Translation> translate(const std::string& path, const std::string& prefix,
                                     const Options& options, Diagnostics& diagnostics) {
  const std::optional<PreprocessedSource> source = read(path, options.language, diagnostics);
  if (!source) return std::nullopt;
  const Outline outline = outlineSource(*source, diagnostics);
  KernelUnit kernels(outline.kernelSource, options.kernels, diagnostics);
  HostProgram host(*source, outline, kernels, options.language, diagnostics);
  const bool isCheck = options.command == Command::Check;
  if (!options.onlyParses) {
    host.analyze({.calls = options.checksCalls && !options.listing, .cpp = isCheck});
  }
  if (diagnostics.hasErrors()) return std::nullopt;

  Translation translation;
  const std::string banner = generatedBanner(path);
  if (options.listing) {
    const std::string listing = kernels.list(*options.listing);
    if (!diagnostics.hasErrors()) llvm::outs() << listing;
  } else if (isCheck || options.onlyParses) {
    kernels.check();
  } else if (hasExtension(path, {".brh", ".brhi"})) {
    translation.code = {prefix + ".hpp", banner + host.printPrototypes()};
  } else {
    translation.code = {prefix + ".cpp", banner + host.printImplementation()};
    if (const auto header = headerPath(*source, path, prefix, options)) {
      translation.header = {*header, banner + host.printObjects(*header), "--header"};
    }
    if (options.keepsOpenCl && !diagnostics.hasErrors()) {
      translation.openCl = {prefix + ".cl", banner + kernels.list(Listing::OpenCl)};
    }
  }
  if (diagnostics.hasErrors()) return std::nullopt;
  return translation;
}

}  // namespace brcc
