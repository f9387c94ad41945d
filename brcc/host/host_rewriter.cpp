#include "host/host_rewriter.h"

#include "host/declarators.h"
#include "host/dialect.h"
#include "host/record_traits.h"

namespace brcc {
namespace {

constexpr llvm::StringLiteral kSkippedKernelError =
    "#error \"brcc skipped the kernel code here; give it the same -D flags as the C++ compiler\"";

/// Expanded tokens [first, last) that hold kernels, and whose text is replaced as a whole. A macro
/// can make several kernels and host code at once, so this reaches to the ends of its invocation.
struct Region {
  size_t first;
  size_t last;
  /// The declarations of the outline that end inside it.
  std::vector<size_t> declarations;
};

bool shareInvocation(const Token& a, const Token& b) {
  return !a.isEnd() && !b.isEnd() && a.file == b.file && a.begin < b.end && b.begin < a.end;
}

/// The tokens after the name and the parameters of a `#define`.
llvm::ArrayRef<Token> macroBody(const Directive& directive) {
  constexpr size_t kAfterName = 3;
  if (directive.name() != "define" || directive.tokens.size() <= kAfterName) return {};
  const TokenView tokens(directive.tokens);
  const bool hasParameters = tokens[kAfterName].is("(") && !tokens[kAfterName].hasSpaceBefore;
  return llvm::ArrayRef(directive.tokens)
      .drop_front(hasParameters ? tokens.next(kAfterName) : kAfterName);
}

class HostRewriter {
public:
  HostRewriter(const PreprocessedSource& source, const Outline& outline, const HostRewrite& rewrite,
               Diagnostics& diagnostics)
      : source_(source),
        outline_(outline),
        rewrite_(rewrite),
        diagnostics_(diagnostics),
        expanded_(source.tokens),
        kernelTakers_(findKernelTakers(expanded_)),
        kernelNames_(source, outline, rewrite.taggedKernels),
        text_(source, diagnostics),
        replaced_(source.files.size()),
        traits_(outline.ranges.size()) {}

  HostText run() && {
    const std::vector<Region> regions = findRegions();
    for (const Region& region : regions) {
      const Token& first = expanded_[region.first];
      text_.markAsBrook(first.file);
      replaced_[first.file].emplace_back(first.begin, expanded_[region.last - 1].end);
    }
    for (uint32_t file = 0; file < source_.files.size(); ++file) rewriteFile(file);
    describeRecords();
    for (const Region& region : regions) replaceRegion(region);
    for (size_t index = 0; index < traits_.size(); ++index) placeTraits(index);
    return std::move(text_);
  }

private:
  bool isKernel(size_t declaration) const { return outline_.isReplaced(declaration); }

  std::vector<Region> findRegions() const {
    std::vector<Region> regions;
    for (const auto& [index, range] : llvm::enumerate(outline_.ranges)) {
      if (!isKernel(index)) continue;
      Region region{range.first, range.last, {}};
      while (shareInvocation(expanded_[region.first - 1], expanded_[region.first])) --region.first;
      while (shareInvocation(expanded_[region.last - 1], expanded_[region.last])) ++region.last;
      if (!regions.empty() && regions.back().last > region.first) {
        regions.back().last = region.last;
      } else {
        regions.push_back(region);
      }
    }
    auto region = regions.begin();
    for (const auto& [index, range] : llvm::enumerate(outline_.ranges)) {
      while (region != regions.end() && region->last < range.last) ++region;
      if (region != regions.end() && region->first < range.last) {
        region->declarations.push_back(index);
      }
    }
    return regions;
  }

  bool isReplaced(uint32_t file, uint32_t offset) const {
    const auto span =
        llvm::partition_point(replaced_[file], [&](auto& other) { return other.second <= offset; });
    if (span != replaced_[file].end() && span->first <= offset) return true;
    const SourceFile& source = source_.files[file];
    return source.parent && isReplaced(*source.parent, source.includedAt);
  }

  void rewriteFile(uint32_t index) {
    const SourceFile& file = source_.files[index];
    if (file.isBilingual || (file.parent && isReplaced(*file.parent, file.includedAt))) return;
    if (hasBrookExtension(file.path)) text_.markAsBrook(index);

    std::vector<Token> tokens;
    llvm::copy_if(file.tokens, std::back_inserter(tokens),
                  [&](const Token& token) { return !isReplaced(index, token.begin); });
    refuseSkippedKernels(index, TokenView(tokens));
    rewriteTokens(index, tokens, &diagnostics_);
    for (const Directive& directive : file.directives) {
      rewriteTokens(index, macroBody(directive), nullptr);
      if (directive.name() == "include" && directive.tokens.back().isSkipped &&
          hasBrookExtension(llvm::StringRef(directive.tokens.back().text).trim('"'))) {
        text_.add(index, {directive.begin(), directive.end(), kSkippedKernelError.str()});
      }
    }
  }

  void rewriteTokens(uint32_t file, llvm::ArrayRef<Token> tokens, Diagnostics* diagnostics) {
    std::vector<Edit> edits = rewriteDeclarators(tokens, outline_.typeNames, diagnostics);
    if (!edits.empty()) text_.markAsBrook(file);
    appendWordEdits(tokens, edits);
    for (Edit& edit : edits) text_.add(file, std::move(edit));
  }

  void appendWordEdits(llvm::ArrayRef<Token> tokens, std::vector<Edit>& edits) const {
    const TokenView view(tokens);
    llvm::append_range(edits, rewriteOldC(view));
    llvm::append_range(edits, rewriteKernelArguments(view, kernelNames_));
    llvm::append_range(edits, rewriteKernelOperands(view, kernelNames_, kernelTakers_));
  }

  void refuseSkippedKernels(uint32_t file, const TokenView& tokens) {
    for (size_t index = 0; index < tokens.size(); ++index) {
      if (!tokens[index].isSkipped) continue;
      if (const auto parameters = matchKernelHead(tokens, index)) {
        text_.add(file, Edit::block(tokens[index].begin, kSkippedKernelError.str()));
        index = *parameters;
      }
    }
  }

  void describeRecords() {
    // A library's header can hold any number of structs that have nothing to do with streams.
    llvm::StringSet<> mentioned;
    for (const Token& token : source_.tokens) {
      if (token.isWord() && text_.isInlined(token.file)) mentioned.insert(token.text);
    }
    for (const RecordSignature& record : rewrite_.records) {
      const auto& names = outline_.ranges[record.declaration].names;
      if (record.isUsedByKernels ||
          llvm::any_of(names, [&](const std::string& name) { return mentioned.contains(name); })) {
        traits_[record.declaration] += defineElementTraits(record, outline_) + '\n';
      }
    }
    for (size_t index = 0; index < outline_.ranges.size(); ++index) {
      if (!isKernel(index)) traits_[index] += rewrite_.stubs[index];
    }
  }

  /// After the declaration, or after the `#include` that leads to it.
  void placeTraits(size_t declaration) {
    if (traits_[declaration].empty()) return;
    size_t place = outline_.ranges[declaration].last - 1;
    Origin end{expanded_[place].file, expanded_[place].end};
    // A macro may go on to close the namespace.
    do ++place;
    while (shareInvocation(expanded_[place - 1], expanded_[place]));
    while (!text_.isInlined(end.file)) {
      const SourceFile& file = source_.files[end.file];
      end.file = file.parent.value_or(PreprocessedSource::kMainFile);
      end.offset = source_.files[end.file].directiveAt(file.includedAt).end();
      place = source_.files[end.file].includeAt(file.includedAt).tokensBefore;
    }
    text_.add(end.file, Edit::block(end.offset, takeTraits(declaration, place)));
  }

  /// For where a token is.
  std::string takeTraits(size_t declaration, size_t token) {
    const std::string lines = std::exchange(traits_[declaration], "");
    return lines.empty() ? lines : outline_.nestings.at(token).escape('\n' + lines + '\n');
  }

  void replaceRegion(const Region& region) {
    const Token& first = expanded_[region.first];
    const auto insert = [&](std::string text) {
      text_.add(first.file, Edit::before(first, std::move(text)));
    };
    size_t cursor = region.first;
    for (const size_t declaration : region.declarations) {
      const DeclarationRange& range = outline_.ranges[declaration];
      if (isKernel(declaration)) {
        insert(spellHostTokens(cursor, range.first) + rewrite_.stubs[declaration]);
      } else {
        insert(spellHostTokens(cursor, range.last));
        text_.add(first.file, Edit::block(first.begin, takeTraits(declaration, range.first)));
      }
      cursor = range.last;
    }
    insert(spellHostTokens(cursor, region.last));
    eraseKeepingDirectives(first.file, first.begin, expanded_[region.last - 1].end);
  }

  /// Host code that came out of a macro together with a kernel.
  std::string spellHostTokens(size_t first, size_t last) const {
    std::string text;
    std::vector<Token> tokens;
    for (size_t index = first; index < last; ++index) {
      Token& token = tokens.emplace_back(expanded_[index]);
      token.begin = text.size();
      token.end = token.begin + token.text.size();
      text += token.text + ' ';
    }
    std::vector<Edit> edits = rewriteDeclarators(tokens, outline_.typeNames, &diagnostics_);
    appendWordEdits(tokens, edits);
    return applyEdits(text, std::move(edits));
  }

  /// The directives inside a kernel stay, since their macros and arms can outlast it.
  void eraseKeepingDirectives(uint32_t index, uint32_t begin, uint32_t end) {
    const SourceFile& file = source_.files[index];
    const auto erase = [&](uint32_t from, uint32_t to) {
      const auto token = llvm::partition_point(
          file.tokens, [&](const Token& candidate) { return candidate.begin < from; });
      if (token->isSkipped && token->begin < to) {
        text_.add(index, Edit::block(from, kSkippedKernelError.str()));
      }
      text_.add(index, {from, to, ""});
    };
    auto directive = llvm::partition_point(
        file.directives, [&](const Directive& other) { return other.begin() < begin; });
    for (; directive != file.directives.end() && directive->begin() < end; ++directive) {
      if (directive->name() == "include") continue;
      erase(begin, directive->begin());
      begin = directive->end();
    }
    erase(begin, end);
  }

  const PreprocessedSource& source_;
  const Outline& outline_;
  const HostRewrite& rewrite_;
  Diagnostics& diagnostics_;
  TokenView expanded_;
  llvm::StringMap<size_t> kernelTakers_;
  KernelNames kernelNames_;
  HostText text_;
  /// For each file, the ascending spans of bytes that regions cover.
  std::vector<std::vector<std::pair<uint32_t, uint32_t>>> replaced_;
  /// For each declaration, the traits that are still to be placed.
  std::vector<std::string> traits_;
};

}  // namespace

HostText rewriteHost(const PreprocessedSource& source, const Outline& outline,
                     const HostRewrite& rewrite, Diagnostics& diagnostics) {
  return HostRewriter(source, outline, rewrite, diagnostics).run();
}

}  // namespace brcc
