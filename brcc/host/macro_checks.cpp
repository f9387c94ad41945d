#include "host/macro_checks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "source/conditionals.h"
#include "support/diagnostics.h"

namespace brcc {
namespace {

constexpr llvm::StringLiteral kAdvice =
    "give brcc and the C++ compiler the same macros, with -D or -U";

/// The bytes [begin, end) of a file.
struct Span {
  uint32_t file;
  uint32_t begin;
  uint32_t end;
};

Span spanOf(const PreprocessedSource& source, const DeclarationRange& range) {
  const Token& first = source.tokens[range.first];
  const Token& last = source.tokens[range.last - 1];
  return {first.file, first.begin, last.file == first.file ? last.end : first.end};
}

/// The part of `file` that `span` is, or the `#include` there that leads to it.
std::optional<Span> seenFrom(const PreprocessedSource& source, uint32_t file, Span span) {
  while (span.file != file) {
    const SourceFile& inner = source.files[span.file];
    if (!inner.parent) return std::nullopt;
    span = {*inner.parent, inner.includedAt, inner.includedAt + 1};
  }
  return span;
}

bool isObjectLike(const Directive& definition) {
  const TokenView tokens(definition.tokens);
  return !tokens[3].is("(") || tokens[3].hasSpaceBefore;
}

/// The macro that a `#define` or an `#undef` names.
llvm::StringRef subjectOf(const Directive& directive) {
  const bool hasOne = llvm::is_contained({"define", "undef"}, directive.name());
  return hasOne && directive.tokens.size() > 2 ? llvm::StringRef(directive.tokens[2].text) : "";
}

/// The `#define X` that comes first in an `#ifndef X` without other arms.
const Directive* definitionOfAbsent(const SourceFile& file, const Conditional& group) {
  const Directive* opening = group.arms.front().opening;
  if (group.arms.size() != 1 || opening + 1 == file.directives.data() + file.directives.size())
    return nullptr;
  const Directive& next = opening[1];
  std::string test;
  for (const Token& token : llvm::drop_begin(opening->tokens)) {
    if (!token.isOneOf({"(", ")"})) test += token.text;
  }
  const std::string name = subjectOf(next).str();
  const bool testsName = test == "ifndef" + name || test == "if!defined" + name;
  return testsName && next.name() == "define" && isObjectLike(next) ? &next : nullptr;
}

/// Whether the directive is all that the group holds.
bool standsAlone(const SourceFile& file, const Conditional& group, const Directive& directive) {
  const auto token = llvm::partition_point(
      file.tokens, [&](const Token& other) { return other.begin < group.begin(); });
  return token->begin > group.end() && (&directive + 1)->begin() == group.end();
}

std::string requireValue(llvm::StringRef macro, llvm::StringRef value, llvm::StringRef shown) {
  const std::string message =
      llvm::formatv("kernels were compiled with {0} as {1}; {2}", macro, shown, kAdvice);
  return llvm::formatv(
      "static_assert(::brook::detail::spellAlike(BROOK_SPELL({0}), BROOK_SPELL({1})), {2});", macro,
      value, quote(message));
}

/// A header that is copied into `x.cpp` must not be read again from the disk.
void inlineEverywhere(const PreprocessedSource& source, uint32_t file, HostText& text) {
  for (std::optional<uint32_t> next = file; next && !text.isInlined(*next);) {
    const SourceFile& header = source.files[*next];
    text.markAsInlined(*next);
    next = header.parent;
    if (!next) break;
    const std::string& path = source.files[*next].includeAt(header.includedAt).path;
    for (const auto& [index, other] : llvm::enumerate(source.files)) {
      if (llvm::any_of(other.includes, [&](const Include& each) { return each.path == path; }))
        inlineEverywhere(source, index, text);
    }
  }
}

}  // namespace

MacroChecks::MacroChecks(const PreprocessedSource& source, const Outline& outline)
    : source_(source), outline_(outline) {
  std::vector<bool> isKernel;
  for (size_t index = 0; index < outline.ranges.size(); ++index)
    isKernel.push_back(outline.isReplaced(index));
  isUsed_ = withDependencies(source, outline, std::move(isKernel), words_);

  for (const auto& [range, isUsed] : llvm::zip(outline.ranges, isUsed_)) {
    if (!isUsed) continue;
    const Span span = spanOf(source, range);
    const auto& uses = source.files[span.file].macroUses;
    for (auto use = uses.lower_bound({span.begin, ""}); use != uses.end() && use->first < span.end;
         ++use) {
      words_.insert(use->second);
    }
  }
}

std::string MacroChecks::checkValues(const LanguageOptions& options) const {
  std::string text;
  for (const Definition& definition : lastDefinitions(options)) {
    // These would not come out as they are written.
    const bool isSpellable = !definition.value.contains('#') && !definition.head.contains("...");
    if (!words_.contains(definition.name()) || !isSpellable) continue;
    text += llvm::formatv("#define BROOK_GIVEN {0}\n\n{1}\n#undef BROOK_GIVEN\n", definition.value,
                          requireValue(definition.head, "BROOK_GIVEN", definition.value));
  }
  for (const auto& [name, value] : source_.compilerMacros) {
    if (!words_.contains(name)) continue;
    text += llvm::formatv(
        "#if !defined({0}) || {0} != {1}\n#error \"kernels were compiled with {0} as {1}; "
        "{2}\"\n#endif\n",
        name, value, kAdvice);
  }
  return text;
}

void MacroChecks::checkArms(HostText& text, const Diagnostics& files) const {
  std::vector<Span> kernels;
  std::vector<Span> inputs;
  for (const auto& [index, range] : llvm::enumerate(outline_.ranges)) {
    if (isUsed_[index])
      (outline_.isReplaced(index) ? kernels : inputs).push_back(spanOf(source_, range));
  }
  for (const auto& [index, file] : llvm::enumerate(source_.files)) {
    for (const Directive& directive : file.directives) {
      // One for the host alone often has the name of a built-in, such as `min`.
      const bool isForHost = directive.tokens.back().isSkipped && !isObjectLike(directive);
      if (words_.contains(subjectOf(directive)) && !isForHost)
        inputs.push_back({static_cast<uint32_t>(index), directive.begin(), directive.end()});
    }
  }

  for (uint32_t index = 0; index < source_.files.size(); ++index) {
    const SourceFile& file = source_.files[index];
    for (const Conditional& group : findConditionals(file)) {
      const auto overlaps = [&](Span span) {
        const auto seen = seenFrom(source_, index, span);
        return seen && seen->begin < group.end() && group.begin() < seen->end;
      };
      const auto liesInArm = [&](Span span) {
        const auto seen = seenFrom(source_, index, span);
        return seen && llvm::any_of(group.arms, [&](const Conditional::Arm& arm) {
                 return arm.holds(seen->begin) && arm.holds(seen->end - 1);
               });
      };
      const auto cutsKernel = [&](Span kernel) { return overlaps(kernel) && !liesInArm(kernel); };
      // A host that skips every kernel cannot disagree with one.
      if (llvm::all_of(kernels, liesInArm)) continue;
      if (llvm::none_of(inputs, overlaps) && llvm::none_of(kernels, cutsKernel)) continue;
      const Directive* fallback = definitionOfAbsent(file, group);
      const bool isGuard =
          fallback && !words_.contains(subjectOf(*fallback)) && fallback->tokens.size() <= 4;
      if (isGuard) continue;

      const Directive& test = *group.arms.front().opening;
      const Location where = file.locate(test.begin());
      std::string error =
          "#error " + quote(llvm::formatv("kernels took another arm of '{0}' at {1}:{2}; {3}",
                                          TokenView(test.tokens).spell(0, test.tokens.size()),
                                          files.fileName(where.file), where.line, kAdvice)
                                .str());
      inlineEverywhere(source_, index, text);
      for (const Conditional::Arm& arm : group.arms) {
        if (!arm.isTaken) text.add(index, Edit::block(arm.opening->end(), error));
      }
      if (group.hasElse() || llvm::none_of(group.arms, std::mem_fn(&Conditional::Arm::isTaken)))
        continue;
      // The host may have its own definition of a default, as long as it is the same.
      if (fallback && standsAlone(file, group, *fallback)) {
        const std::string value = TokenView(fallback->tokens).spell(3, fallback->tokens.size());
        error = requireValue(subjectOf(*fallback), value, value);
      }
      text.add(index, Edit::block(group.end(), "#else\n" + error));
    }
  }
}

}  // namespace brcc
