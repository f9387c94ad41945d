// Finds the declarations that others need, by the names in their text. See outline.h.
#include "source/outline.h"

namespace brcc {
namespace {

class Search {
public:
  Search(const PreprocessedSource& source, const Outline& outline, std::vector<bool> chosen)
      : tokens_(source.tokens), outline_(outline), chosen_(std::move(chosen)) {
    for (const auto& [index, range] : llvm::enumerate(outline.ranges)) {
      for (const std::string& name : range.names)
        declarers_[outline.nestingOf(index).space + name].push_back(index);
      if (chosen_[index]) pending_.push_back(index);
    }
  }

  std::vector<bool> run(llvm::StringSet<>& words) && {
    for (const llvm::StringRef name : words.keys()) choose(name, {});
    while (!pending_.empty()) read(pending_.pop_back_val(), words);
    return std::move(chosen_);
  }

private:
  /// `Kind::Air` needs what declares `Kind`, so each leading part of a name counts.
  void choose(llvm::StringRef name, const Viewpoint& from) {
    const auto exists = [&](llvm::StringRef full) { return declarers_.contains(full); };
    for (; !name.empty(); name = spaceOf(name).rtrim(':')) {
      for (const std::string& full : namespaces().find(name, from, exists).names) {
        for (const size_t index : declarers_[full]) {
          if (!chosen_[index]) pending_.push_back(index);
          chosen_[index] = true;
        }
      }
    }
  }

  void read(size_t declaration, llvm::StringSet<>& words) {
    const DeclarationRange& range = outline_.ranges[declaration];
    Viewpoint from = outline_.kernelSource.declarations[declaration].viewpoint;
    for (size_t index = range.first; index < range.last; ++index) words.insert(tokens_[index].text);
    for (size_t index = range.first; index < range.last;) {
      const size_t last = afterQualifiedName(tokens_, index);
      // In `out ::Body`, the first word is no namespace.
      const bool isAlone = tokens_[index + 1].is("::") && tokens_[index + 1].hasSpaceBefore;
      const std::string name = joinTokens(tokens_, index, last);
      if (tokens_[index - 1].is("namespace")) {
        if (auto import = namespaces().importAll(name, from)) from.imports.push_back(*import);
      }
      choose(name, from);
      index = isAlone ? index + 1 : std::max(last, index + 1);
    }
  }

  const Namespaces& namespaces() const { return outline_.kernelSource.namespaces; }

  TokenView tokens_;
  const Outline& outline_;
  std::vector<bool> chosen_;
  llvm::SmallVector<size_t> pending_;
  /// By full name.
  llvm::StringMap<std::vector<size_t>> declarers_;
};

}  // namespace

std::vector<bool> withDependencies(const PreprocessedSource& source, const Outline& outline,
                                   std::vector<bool> chosen, llvm::StringSet<>& words) {
  return Search(source, outline, std::move(chosen)).run(words);
}

}  // namespace brcc
