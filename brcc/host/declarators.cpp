#include "host/declarators.h"

#include <llvm/ADT/DenseSet.h>

#include "brook/abi.h"
#include "host/dialect.h"
#include "support/diagnostics.h"

namespace brcc {
namespace {

bool isName(const Token& token) { return token.isWord() && !isCppKeyword(token.text); }
bool isQualifier(const Token& token) { return token.isOneOf({"const", "volatile"}); }
bool isSpecifier(const Token& token) {
  return isQualifier(token) || token.isOneOf({"static", "extern", "typedef", "inline", "mutable",
                                              "thread_local", "friend", "virtual", "constexpr"});
}
bool isPointerOperator(const Token& token) { return token.isOneOf({"*", "&", "&&"}); }

/// Splits `>=` and `>>` so that a `>` can close extents, and joins `a ## b` into one word.
std::vector<Token> regroup(llvm::ArrayRef<Token> written) {
  std::vector<Token> tokens;
  for (const Token& token : written) {
    if (token.isEnd()) break;
    if (!tokens.empty() &&
        (token.is("##") || llvm::StringRef(tokens.back().text).ends_with("##"))) {
      tokens.back().text += token.text;
      tokens.back().end = token.end;
    } else if (token.isOneOf({">=", ">>", ">>="})) {
      for (uint32_t index = 0; index < token.text.size(); ++index) {
        Token& part = tokens.emplace_back(token);
        part.text = token.text[index];
        part.hasSpaceBefore &= index == 0;
        part.begin += index;
        part.end = part.begin + 1;
      }
    } else {
      tokens.push_back(token);
    }
  }
  return tokens;
}

struct Range {
  size_t first = 0;
  size_t last = 0;

  bool empty() const { return first == last; }
};

/// What the declarators of one declaration share.
struct Specifiers {
  Range all;
  Range type;
  /// An `iter`, `out` or `vout[...]` before the type.
  Range role;
};

struct Declarator {
  /// With the initializer.
  Range all;
  /// Empty in a type such as `float (*)<>`.
  Range name;
  /// From `<` to `>`. Empty if this declares no stream.
  Range angles;
  /// The `(` of `(*s)`.
  std::optional<size_t> nesting;
  std::optional<size_t> equals;
  /// The index after the last array bound.
  std::optional<size_t> afterBounds;
  bool hasPointer = false;
  bool hasBarePointer = false;
  bool hasParameters = false;

  bool isStream() const { return !angles.empty(); }
  bool hasExtents() const { return angles.last - angles.first > 2; }
};

class Rewriter {
public:
  Rewriter(llvm::ArrayRef<Token> tokens, const llvm::StringSet<>& typeNames,
           Diagnostics* diagnostics)
      : tokens_(tokens), typeNames_(typeNames), diagnostics_(diagnostics) {}

  std::vector<Edit> run() && {
    for (size_t index = 0; index < tokens_.size();) {
      if (tokens_[index].is("template") && !tokens_[index - 1].isOneOf({".", "->", "::"})) {
        index = enterTemplate(index);
      } else if (const auto specifiers = parseSpecifiers(index)) {
        // An initializer or a parameter list can hold more declarations, so only the type is
        // passed over. If that declares nothing, its template arguments still can.
        index = rewriteDeclaration(*specifiers) ? specifiers->all.last : index + 1;
      } else {
        ++index;
      }
    }
    return std::move(edits_);
  }

private:
  /// Returns the index after the template's parameters.
  size_t enterTemplate(size_t keyword) {
    size_t first = keyword + 1;
    if (tokens_[first].is("<")) first = tokens_.afterAngles(first).value_or(first);
    size_t index = first;
    while (index < tokens_.size() && !tokens_[index].isOneOf({"(", "{", ";", "="})) ++index;
    templateHeadEnd_ = index;
    while (index < tokens_.size() && !tokens_[index].isOneOf({"{", ";"})) {
      index = tokens_.next(index);
    }
    // Braces that a comma or more braces follow initialise a member.
    while (tokens_[index].is("{") && tokens_[tokens_.next(index)].isOneOf({",", "{"})) {
      do index = tokens_.next(index);
      while (index < tokens_.size() && !tokens_[index].isOneOf({"{", ";"}));
    }
    templateEnd_ = std::max(templateEnd_, tokens_.next(index));
    return first;
  }

  std::optional<Specifiers> parseSpecifiers(size_t first) const {
    if (!tokens_[first].isWord() || tokens_[first - 1].isOneOf({".", "->", "::"})) return {};
    Specifiers specifiers;
    size_t index = first;
    while (isSpecifier(tokens_[index])) ++index;
    if (tokens_[index].isOneOf({"iter", "out", "vout"})) {
      const size_t after = tokens_[index + 1].is("[") ? tokens_.next(index + 1) : index + 1;
      const auto type = afterType(after);
      if (type && (isName(tokens_[*type]) || tokens_[after].text.starts_with("float"))) {
        specifiers.role = {index, after};
        index = after;
      }
    }
    const auto last = afterType(index);
    if (!last) return {};
    specifiers.type = {index, *last};
    for (index = *last; isSpecifier(tokens_[index]);) ++index;
    specifiers.all = {first, index};
    return specifiers;
  }

  std::optional<size_t> afterType(size_t index) const {
    if (isFundamentalTypeWord(tokens_[index].text)) {
      while (isFundamentalTypeWord(tokens_[index].text)) ++index;
      return isUnsignedVector(tokens_, index - 1) ? index + 1 : index;
    }
    if (tokens_[index].is("decltype")) return tokens_.next(index + 1);
    if (tokens_[index].isOneOf({"struct", "class", "union", "enum", "typename"})) ++index;
    while (isName(tokens_[index])) {
      const bool isElementType = isKnownType(tokens_[index++]);
      if (tokens_[index].is("<") && !isElementType) {
        const auto after = tokens_.afterAngles(index);
        if (!after) break;
        index = *after;
      }
      if (!tokens_[index].is("::")) return index;
      ++index;
    }
    return {};
  }

  bool isKnownType(const Token& token) const {
    return isFundamentalTypeWord(token.text) || isBrookTypeWord(token.text) ||
           typeNames_.contains(token.text);
  }

  Declarator parseDeclarator(size_t first) const {
    Declarator declarator;
    size_t index = parseCore(first, declarator);
    declarator.hasBarePointer = isPointerOperator(tokens_[first]);
    if (tokens_[index].is("<")) {
      if (const auto after = afterExtents(index)) {
        declarator.angles = {index, *after};
        index = parseSuffixes(*after, declarator);
      }
    }
    if (tokens_[index].is("=")) declarator.equals = index;
    if (declarator.equals || (tokens_[index].is("{") && !declarator.hasParameters)) {
      while (!endsDeclarator(index)) index = tokens_.next(index);
    }
    declarator.all = {first, index};
    return declarator;
  }

  bool endsDeclarator(size_t index) const {
    return tokens_[index].isEnd() || tokens_[index].closesBracket() ||
           tokens_[index].isOneOf({",", ";"});
  }

  /// Pointers, a name or a parenthesised declarator, then bounds and parameters.
  size_t parseCore(size_t index, Declarator& declarator) const {
    const auto skipPointers = [&] {
      for (; isPointerOperator(tokens_[index]) || isQualifier(tokens_[index]); ++index) {
        declarator.hasPointer = true;
      }
    };
    skipPointers();
    const size_t open = index;
    const bool isNested = tokens_[open].is("(") && isPointerOperator(tokens_[open + 1]);
    if (isNested) {
      declarator.nesting = open;
      ++index;
      skipPointers();
    }
    if (isName(tokens_[index])) {
      declarator.name = {index, index + 1};
      while (tokens_[declarator.name.last].is("::") && isName(tokens_[declarator.name.last + 1])) {
        declarator.name.last += 2;
      }
      index = declarator.name.last;
      declarator.hasParameters = tokens_[index].is("(");
    }
    return parseSuffixes(isNested ? tokens_.next(open) : index, declarator);
  }

  size_t parseSuffixes(size_t index, Declarator& declarator) const {
    while (tokens_[index].is("[") || (tokens_[index].is("(") && !declarator.isStream())) {
      declarator.hasParameters |= tokens_[index].is("(");
      const bool isBound = tokens_[index].is("[");
      index = tokens_.next(index);
      if (isBound) declarator.afterBounds = index;
      while (!isBound && tokens_[index].isOneOf({"const", "noexcept"})) ++index;
    }
    return index;
  }

  std::optional<size_t> afterExtents(size_t open) const {
    if (isFundamentalTypeWord(tokens_[open + 1].text) && !tokens_[open + 2].is("(")) return {};
    for (size_t index = open + 1; index < tokens_.size(); index = afterOperand(index)) {
      if (tokens_[index].is(">")) return index + 1;
      if (tokens_[index].closesBracket() || tokens_[index].isOneOf({";", "{"})) break;
    }
    return {};
  }

  size_t afterOperand(size_t index) const {
    if (tokens_[index].is("static_cast")) return tokens_.afterAngles(index + 1).value_or(index + 1);
    return tokens_.next(index);
  }

  /// Whether what looks like a stream's declarator cannot be C++ instead.
  bool isBrook(const Specifiers& specifiers, const Declarator& declarator) const {
    if (rewritten_.contains(declarator.angles.first)) return false;
    const Token& follower = tokens_[declarator.angles.last];
    if (declarator.name.empty()) {
      return !declarator.hasExtents() && isKnownType(tokens_[specifiers.type.last - 1]);
    }
    if (declarator.hasParameters && !declarator.hasExtents()) return !follower.is("(");
    if (declarator.angles.first < templateHeadEnd_) return false;
    if (declarator.hasBarePointer && !isKnownType(tokens_[specifiers.type.last - 1])) {
      if (declarator.hasExtents()) return false;
    }
    return follower.isEnd() || follower.isOneOf({",", ";", ")", "=", "["}) ||
           (follower.is(":") && !declarator.hasExtents());
  }

  /// The declarators up to a `;`. Nothing if the first is a parameter, or this is no declaration.
  std::vector<Declarator> parseList(const Specifiers& specifiers) const {
    std::vector<Declarator> list;
    for (size_t index = specifiers.all.last;; ++index) {
      const Declarator& declarator = list.emplace_back(parseDeclarator(index));
      if (declarator.name.empty()) return {};
      if (declarator.isStream() && !isBrook(specifiers, declarator)) return {};
      index = declarator.all.last;
      if (tokens_[index].is(";") || tokens_[index].isEnd()) return list;
      if (!tokens_[index].is(",")) return {};
    }
  }

  bool rewriteDeclaration(const Specifiers& specifiers) {
    const std::vector<Declarator> list = parseList(specifiers);
    if (llvm::any_of(list, [](const Declarator& declarator) { return declarator.isStream(); })) {
      rewriteList(specifiers, list);
      return true;
    }
    const Declarator single = parseDeclarator(specifiers.all.last);
    if (!single.isStream() || !isBrook(specifiers, single)) return false;
    rewriteSpecifiers(specifiers);
    rewritten_.insert(single.angles.first);
    eraseAngles(single);
    return true;
  }

  void rewriteList(const Specifiers& specifiers, llvm::ArrayRef<Declarator> list) {
    if (list.front().isStream()) rewriteSpecifiers(specifiers);
    const bool declaresNoObject = has(specifiers, "typedef") || has(specifiers, "extern");
    for (const auto& [index, declarator] : llvm::enumerate(list)) {
      if (index != 0 && declarator.isStream() != list[index - 1].isStream()) {
        edits_.push_back(Edit::replace(tokens_[declarator.all.first - 1],
                                       "; " + spell(specifiers, declarator.isStream()) + ' '));
      }
      if (!declarator.isStream()) continue;
      rewritten_.insert(declarator.angles.first);
      checkRank(declarator);
      if (!declarator.hasExtents() || declarator.hasPointer || declaresNoObject) {
        eraseAngles(declarator);
      } else if (isIterator(specifiers)) {
        createIterator(specifiers, declarator);
      } else {
        createStream(specifiers, declarator);
      }
    }
  }

  void createStream(const Specifiers& specifiers, const Declarator& declarator) {
    const Token& open = tokens_[declarator.angles.first];
    const Token& close = tokens_[declarator.angles.last - 1];
    const std::string element = elementType(specifiers);
    if (declarator.equals) {
      erase(declarator.angles);
    } else if (declarator.afterBounds) {
      const std::string name = tokens_.spell(declarator.name.first, declarator.name.last);
      const std::string extents =
          tokens_.spell(declarator.angles.first + 1, declarator.angles.last - 1);
      erase(declarator.angles);
      edits_.push_back(Edit::after(tokens_[declarator.all.last - 1],
                                   llvm::formatv(", *BROOK_SPARE_NAME({0}) [[maybe_unused]] = "
                                                 "::brook::detail::createEach<{1}>({0}, {2})",
                                                 name, element, extents)));
    } else {
      edits_.push_back(Edit::replace(open, " = ::brook::stream::create<" + element + ">("));
      edits_.push_back(Edit::replace(close, ")"));
    }
  }

  void createIterator(const Specifiers& specifiers, const Declarator& declarator) {
    if (!declarator.equals) {
      report(declarator, Diag::IteratorNeedsRange);
      return;
    }
    const size_t equals = *declarator.equals;
    if (!tokens_[equals + 1].is("iter") || !tokens_[equals + 2].is("(")) {
      erase(declarator.angles);
      return;
    }
    edits_.push_back(Edit::replace(tokens_[declarator.angles.first],
                                   " = ::brook::iter::create<" + elementType(specifiers) + ">({"));
    edits_.push_back(Edit::replace(tokens_[declarator.angles.last - 1], "},"));
    erase({equals, equals + 3});
  }

  void checkRank(const Declarator& declarator) {
    unsigned rank = 1;
    for (size_t index = declarator.angles.first; index < declarator.angles.last;
         index = afterOperand(index)) {
      if (tokens_[index].is(",")) ++rank;
    }
    if (rank > brook::abi::kMaxRank) report(declarator, Diag::TooManyExtents, rank);
  }

  template <typename... Arguments>
  void report(const Declarator& declarator, Diag diag, Arguments... arguments) {
    const Token& name = tokens_[declarator.name.first];
    if (diagnostics_ && !name.isSkipped) {
      diagnostics_->report(name.location, diag, name.text, arguments...);
    }
  }

  void rewriteSpecifiers(const Specifiers& specifiers) {
    erase(specifiers.role);
    edits_.push_back(
        Edit::before(tokens_[specifiers.type.first], ' ' + handleTemplate(specifiers) + '<'));
    edits_.push_back(Edit::after(tokens_[specifiers.type.last - 1], "> "));
  }

  /// The specifiers once more, for the declarators after a change between streams and others.
  std::string spell(const Specifiers& specifiers, bool isStream) const {
    std::string text;
    for (size_t index = specifiers.all.first; index < specifiers.all.last; ++index) {
      if (isSpecifier(tokens_[index])) text += tokens_[index].text + ' ';
    }
    const std::string element = elementType(specifiers);
    return text + (isStream ? handleTemplate(specifiers) + '<' + element + '>' : element);
  }

  /// In a template, a handle carries an element type that may depend on its arguments.
  std::string handleTemplate(const Specifiers& specifiers) const {
    if (isIterator(specifiers)) return "::brook::detail::DeclaredIter";
    const bool mayDepend =
        specifiers.type.first < templateEnd_ && !isKnownType(tokens_[specifiers.type.last - 1]);
    return mayDepend ? "::brook::Stream" : "::brook::detail::Declared";
  }

  std::string elementType(const Specifiers& specifiers) const {
    const auto [first, last] = specifiers.type;
    return isUnsignedVector(tokens_, first) ? 'u' + tokens_[first + 1].text
                                            : tokens_.spell(first, last);
  }

  bool isIterator(const Specifiers& specifiers) const {
    return !specifiers.role.empty() && tokens_[specifiers.role.first].is("iter");
  }

  bool has(const Specifiers& specifiers, llvm::StringRef word) const {
    for (size_t index = specifiers.all.first; index < specifiers.all.last; ++index) {
      if (tokens_[index].is(word)) return true;
    }
    return false;
  }

  /// With the parentheses that only the angles needed, since GCC warns of those.
  void eraseAngles(const Declarator& declarator) {
    const auto [first, last] = declarator.angles;
    if (declarator.nesting && tokens_.next(*declarator.nesting) == first &&
        !tokens_[last].is("[")) {
      erase({*declarator.nesting, *declarator.nesting + 1});
      erase({first - 1, first});
    }
    erase(declarator.angles);
  }

  /// Token by token, which spares the comments and line breaks between them.
  void erase(Range range) {
    for (size_t index = range.first; index < range.last; ++index) {
      edits_.push_back(Edit::replace(tokens_[index], ""));
    }
  }

  TokenView tokens_;
  const llvm::StringSet<>& typeNames_;
  Diagnostics* diagnostics_;
  std::vector<Edit> edits_;
  /// The `<` of each finished declarator. In `typedef float Field<>`, its name is a type too.
  llvm::DenseSet<size_t> rewritten_;
  /// Before this, `name<...>` is a specialisation that follows the keyword `template`.
  size_t templateHeadEnd_ = 0;
  size_t templateEnd_ = 0;
};

}  // namespace

std::vector<Edit> rewriteDeclarators(llvm::ArrayRef<Token> tokens,
                                     const llvm::StringSet<>& typeNames, Diagnostics* diagnostics) {
  const std::vector<Token> regrouped = regroup(tokens);
  return Rewriter(regrouped, typeNames, diagnostics).run();
}

}  // namespace brcc
