#include "host/kernel_names.h"

namespace brcc {

KernelNames::KernelNames(const PreprocessedSource& source, const Outline& outline,
                         const llvm::StringSet<>& kernels)
    : source_(source), outline_(outline) {
  for (const llvm::StringRef name : kernels.keys())
    kernels_[unqualified(name)].push_back(name.str());
}

Viewpoint KernelNames::viewpointAt(const Token& token) const {
  const auto expanded = llvm::find_if(source_.tokens, [&](const Token& other) {
    return other.file == token.file && other.end > token.begin;
  });
  return {outline_.nestings.at(expanded - source_.tokens.begin()).space};
}

std::optional<std::string> KernelNames::find(const TokenView& tokens, size_t first,
                                             size_t last) const {
  const auto entry = first == last ? kernels_.end() : kernels_.find(tokens[last - 1].text);
  if (entry == kernels_.end()) return std::nullopt;
  const std::vector<std::string>& candidates = entry->second;
  const std::string written = joinTokens(tokens, first, last);
  if (candidates.size() == 1 && candidates.front() == written) return written;

  const KernelSource& kernelSource = outline_.kernelSource;
  const auto isKernel = [&](llvm::StringRef name) { return llvm::is_contained(candidates, name); };
  const auto isDeclared = [&](llvm::StringRef name) {
    return isKernel(name) || kernelSource.hostNames.contains(name);
  };
  const Namespaces::Found found =
      kernelSource.namespaces.find(written, viewpointAt(tokens[first]), isDeclared);
  if (const auto* kernel = llvm::find_if(found.names, isKernel); kernel != found.names.end())
    return *kernel;
  if (!found.names.empty()) return std::nullopt;

  // The outline does not see a `using` inside a function, so this looks back for one.
  for (size_t index = first; index-- > 0;) {
    if (!tokens[index].is("using")) continue;
    const bool takesAll = tokens[index + 1].is("namespace");
    const size_t name = index + (takesAll ? 2 : 1);
    const std::string imported = joinTokens(tokens, name, afterQualifiedName(tokens, name));
    if (!takesAll && unqualified(imported) != written) continue;
    const Namespaces::Found through = kernelSource.namespaces.find(
        takesAll ? imported + "::" + written : imported, viewpointAt(tokens[first]), isKernel);
    if (!through.names.empty()) return through.names.front();
  }
  return std::nullopt;
}

}  // namespace brcc
