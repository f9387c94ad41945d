#include "source/outline.h"

#include "source/half_types.h"
#include "source/struct_members.h"

namespace brcc {
namespace {

bool isKernelKeyword(const Token& token) { return token.isOneOf({"kernel", "reduce"}); }
bool isSpecifier(const Token& token) {
  return token.isOneOf({"static", "inline", "extern", "const", "constexpr"});
}
bool isTagKeyword(const Token& token) {
  return token.isOneOf({"struct", "enum", "union", "class"});
}
bool isName(const Token& token) { return token.isWord() && !isCppKeyword(token.text); }

/// Skips `template <...>`, `template` and `Attribute[...]`.
size_t afterKernelPrefix(const TokenView& tokens, size_t index) {
  while (true) {
    if (tokens[index].is("Attribute") && tokens[index + 1].is("[")) {
      index = tokens.next(index + 1);
    } else if (tokens[index].is("template")) {
      ++index;
      if (tokens[index].is("<")) index = tokens.afterAngles(index).value_or(index);
    } else {
      return index;
    }
  }
}

class Outliner {
public:
  Outliner(const PreprocessedSource& source, Diagnostics& diagnostics)
      : source_(source), files_(source.files), tokens_(source.tokens), diagnostics_(diagnostics) {}

  Outline run() && {
    for (size_t index = 0; index < tokens_.size();) index = readDeclaration(index);
    addInnerTypeNames();
    // Host code that uses none of the library's templates need not be parsed for their sake.
    const auto isUsed = [&](llvm::StringRef name) { return outline_.hostWords.contains(name); };
    if (llvm::any_of(libraryTemplates_, isUsed)) {
      outline_.hostWords.insert(libraryWords_.keys().begin(), libraryWords_.keys().end());
    }
    return std::move(outline_);
  }

private:
  /// What the brackets of a host declaration show.
  struct Shape {
    size_t last = 0;
    bool isTypedef = false;
    bool isConstant = false;
    bool hasInitializer = false;
    /// The name before a parameter list.
    std::optional<size_t> function;
  };

  size_t readDeclaration(size_t first) {
    if (const auto parameters = matchKernelHead(tokens_, first)) {
      return readKernel(first, *parameters);
    }
    if (const auto after = outline_.nestings.read(tokens_, first, viewpointAt(first),
                                                  outline_.kernelSource.namespaces)) {
      readWords(first, *after);
      return *after;
    }
    if (tokens_[first].is(";") || tokens_[first].closesBracket()) return first + 1;
    return readHostDeclaration(first);
  }

  Viewpoint viewpointAt(size_t index) const {
    return {outline_.nestings.at(index).space, outline_.ranges.size(), isBilingual(index)};
  }

  bool isBilingual(size_t index) const { return files_[tokens_[index].file].isBilingual; }

  /// The name at `index`, in the namespace there.
  std::string fullName(size_t index) const {
    return outline_.nestings.at(index).space +
           joinTokens(tokens_, index, afterQualifiedName(tokens_, index));
  }

  size_t readKernel(size_t first, size_t parameters) {
    size_t end = parameters;
    while (end < tokens_.size() && !tokens_[end].isOneOf({";", "{"})) end = tokens_.next(end);
    const size_t last = tokens_.next(end);
    if (tokens_[first].file != tokens_[last - 1].file) {
      diagnostics_.report(tokens_[first].location, Diag::KernelSpansFiles);
    } else {
      add({SourceDeclaration::Kind::Kernel, excerptOf(tokens_, first, last), viewpointAt(first)},
          {first, last, {}});
    }
    return last;
  }

  void readWords(size_t first, size_t last) {
    if (isBilingual(first)) return;
    const bool isLibrarys = isInLibrary(tokens_[first]);
    for (size_t index = first; index < last; ++index) {
      if (!tokens_[index].isWord()) continue;
      (isLibrarys ? libraryWords_ : outline_.hostWords).insert(tokens_[index].text);
      if (tokens_[index].isOneOf({"streamGatherOp", "streamScatterOp"})) {
        outline_.kernelSource.indexedOperators.insert(tokens_[tokens_.next(index + 1) - 2].text);
      }
      if (isKernelKeyword(tokens_[index]) && matchKernelHead(tokens_, index)) {
        diagnostics_.report(tokens_[index].location, Diag::KernelNotAtFileScope);
        ++index;  // Once for `reduce kernel`.
      }
    }
  }

  size_t readHostDeclaration(size_t first) {
    const Shape shape = measure(first);
    const bool isLibrarys = isInLibrary(tokens_[first]);
    if (isLibrarys && shape.function) libraryTemplates_.push_back(tokens_[*shape.function].text);
    readWords(first, shape.last);
    if (!isLibrarys) addObstacles(first, shape);
    if (tokens_[first].isOneOf({"namespace", "static_assert"})) return shape.last;
    if (shape.function && shape.isConstant && startsArguments(*shape.function + 1, shape.last))
      return readConstructedConstant(first, *shape.function, shape.last);
    if (shape.function && !shape.isTypedef) {
      addHostName(*shape.function, /*isFunction=*/true);
      return shape.last;
    }
    if (tokens_[first].is("template")) return shape.last;

    DeclarationRange range{first, shape.last, {}};
    const bool declaresTag = addTag(range);
    const bool hasValue = shape.hasInitializer || tokens_[shape.last - 2].is("}");
    const bool isShared = shape.isTypedef || (shape.isConstant && hasValue);
    for (const size_t name : declaredNames(first, shape)) {
      if (shape.isTypedef && !isBilingual(name)) addTypeName(name);
      if (isShared) {
        range.names.push_back(tokens_[name].text);
      } else {
        addHostName(name, /*isFunction=*/false);
      }
    }
    if (isShared || declaresTag) {
      add(describeShared(tokens_, first, shape.last, viewpointAt(first),
                         outline_.kernelSource.obstacles),
          std::move(range));
    }
    return shape.last;
  }

  /// Whether the parenthesis at `open` ends its declaration, and cannot hold parameters.
  bool startsArguments(size_t open, size_t last) const {
    if (!tokens_[open].is("(") || tokens_.next(open) + 1 != last) return false;
    const size_t afterName = afterQualifiedName(tokens_, open + 1);
    const Token& token = tokens_[afterName];
    return token.kind == Token::Kind::Number || token.isOneOf({"-", "+", "/", "{"}) ||
           (token.is("(") && !tokens_[afterName + 1].isOneOf({"*", "&"}));
  }

  /// To the grammar `const T z(1, 2);` would start as a kernel does, so it gets `= T` put in.
  size_t readConstructedConstant(size_t first, size_t name, size_t last) {
    size_t type = first;
    while (isSpecifier(tokens_[type])) ++type;
    Excerpt excerpt = excerptOf(tokens_, first, name + 1);
    excerpt.text += " = " + tokens_.spell(type, name) + ' ';
    const Excerpt arguments = excerptOf(tokens_, name + 1, last);
    for (Excerpt::Anchor anchor : arguments.anchors) {
      anchor.offset += excerpt.text.size();
      excerpt.anchors.push_back(anchor);
    }
    excerpt.text += arguments.text;
    add({SourceDeclaration::Kind::Shared, std::move(excerpt), viewpointAt(first)},
        {first, last, {tokens_[name].text}});
    return last;
  }

  /// Notes the types of a template or a function, for messages.
  void addObstacles(size_t first, const Shape& shape) {
    const char* reason = shape.function ? "is declared in a host function; move it to file scope"
                         : tokens_[first].is("template")
                             ? "is a template; declare a plain struct in its place"
                             : nullptr;
    for (size_t index = first + 1; reason && index < shape.last; ++index) {
      const bool isTag = isTagKeyword(tokens_[index - 1]) && tokens_[index + 1].isOneOf({"{", ":"});
      if (!isTag || !isName(tokens_[index])) continue;
      outline_.kernelSource.obstacles.try_emplace(fullName(index),
                                                  Obstacle{reason, tokens_[index].location});
    }
  }

  bool isInLibrary(const Token& token) const {
    return llvm::StringRef(files_[token.file].path).contains("/brook/source/brook/");
  }

  Shape measure(size_t first) const {
    Shape shape;
    shape.isTypedef = tokens_[first].is("using") && tokens_[first + 2].is("=");
    bool endsAtBrace = false;
    size_t index = first;
    while (index < tokens_.size()) {
      const Token& token = tokens_[index];
      // A macro from a header that was not found can stand right before a kernel.
      if (index != first && (token.is("}") || matchKernelHead(tokens_, index))) break;
      if (token.is("template") && tokens_[index + 1].is("<")) {
        index = tokens_.afterAngles(index + 1).value_or(index + 1);
        continue;
      }
      shape.isTypedef |= token.is("typedef");
      shape.isConstant |= token.isOneOf({"const", "constexpr"});
      endsAtBrace |= token.isOneOf({"namespace", "operator"});
      if (token.is("operator") && !shape.hasInitializer) shape.function = index;
      shape.hasInitializer |= token.is("=") && !endsAtBrace;
      if (token.is("(") && !shape.hasInitializer && !endsAtBrace && isName(tokens_[index - 1]) &&
          !isInsideExtents(first, index)) {
        shape.function = index - 1;
        endsAtBrace = !shape.isTypedef;
      }
      if (token.is(":") && shape.function && tokens_[index - 1].isOneOf({")", "noexcept"})) {
        index = afterFunction(tokens_, index);
        break;
      }
      index = tokens_.next(index);
      if (token.is(";") || (token.is("{") && endsAtBrace)) break;
    }
    shape.last = index;
    return shape;
  }

  /// Tells the call in `float s<size()>` from a parameter list.
  bool isInsideExtents(size_t first, size_t index) const {
    int depth = 0;
    for (; first < index; first = tokens_.next(first)) {
      if (tokens_[first].is("<")) ++depth;
      if (tokens_[first].isOneOf({">", ">="})) --depth;
      if (tokens_[first].is(">>")) depth -= 2;
    }
    return depth > 0;
  }

  /// Adds the tag and the enumerators of a struct or enum that the declaration defines.
  bool addTag(DeclarationRange& range) {
    size_t index = range.first;
    while (isSpecifier(tokens_[index]) || tokens_[index].is("typedef")) ++index;
    if (!isTagKeyword(tokens_[index])) return false;
    const bool isEnum = tokens_[index].is("enum");
    while (isTagKeyword(tokens_[index])) ++index;
    while (tokens_[index].isOneOf({"alignas", "["}))
      index = tokens_.next(index + (tokens_[index].is("[") ? 0 : 1));
    const size_t tag = index;
    while (index < range.last && !tokens_[index].isOneOf({"{", "="})) index = tokens_.next(index);
    if (index >= range.last || !tokens_[index].is("{")) return false;

    if (isName(tokens_[tag])) {
      range.names.push_back(tokens_[tag].text);
      addTypeName(tag);
    }
    const size_t end = tokens_.next(index);
    for (++index; isEnum && index < end; index = tokens_.next(index)) {
      if (isName(tokens_[index]) && tokens_[index - 1].isOneOf({"{", ","})) {
        range.names.push_back(tokens_[index].text);
      }
    }
    return true;
  }

  std::vector<size_t> declaredNames(size_t first, const Shape& shape) const {
    std::vector<size_t> names;
    bool isInInitializer = false;
    for (size_t index = first; index < shape.last;) {
      const Token& token = tokens_[index];
      if (token.isOneOf({"=", ","})) isInInitializer = token.is("=");
      if (isName(token) && index != first && !isInInitializer &&
          !isTagKeyword(tokens_[index - 1]) && !tokens_[index - 1].is("::") &&
          (tokens_[index + 1].isOneOf({"=", ",", ";", "[", "<"}) ||
           (tokens_[index + 1].is("{") && shape.isConstant))) {
        names.push_back(index);
      }
      const auto afterAngles = token.is("<") ? tokens_.afterAngles(index) : std::nullopt;
      index = afterAngles.value_or(tokens_.next(index));
    }
    return names;
  }

  /// For the declaration that is added next.
  void addTypeName(size_t index) {
    if (outline_.nestings.at(index).space.empty()) {
      outline_.typeNames.insert(tokens_[index].text);
    } else {
      innerTypes_.emplace_back(outline_.ranges.size(), tokens_[index].text);
    }
  }

  /// Any library may have a type that is named as a template is, so only those of kernels count.
  void addInnerTypeNames() {
    if (innerTypes_.empty()) return;
    std::vector<bool> isKernel;
    for (const SourceDeclaration& declaration : outline_.kernelSource.declarations)
      isKernel.push_back(declaration.kind == SourceDeclaration::Kind::Kernel);
    llvm::StringSet<> words;
    const std::vector<bool> isUsed = withDependencies(source_, outline_, isKernel, words);
    for (const auto& [declaration, name] : innerTypes_) {
      if (isUsed[declaration]) outline_.typeNames.insert(name);
    }
  }

  void addHostName(size_t index, bool isFunction) {
    if (tokens_[index - 1].is("::")) return;
    outline_.kernelSource.hostNames.try_emplace(fullName(index),
                                                HostName{isFunction, tokens_[index].location});
  }

  void add(SourceDeclaration declaration, DeclarationRange range) {
    declaration.isInUnnamedNamespace = outline_.nestings.at(range.first).isUnnamed;
    outline_.kernelSource.declarations.push_back(std::move(declaration));
    outline_.ranges.push_back(std::move(range));
  }

  const PreprocessedSource& source_;
  llvm::ArrayRef<SourceFile> files_;
  TokenView tokens_;
  Diagnostics& diagnostics_;
  Outline outline_;
  /// The host functions of <brook/stdlib.h> that are instantiated here, and all its host words.
  std::vector<std::string> libraryTemplates_;
  llvm::StringSet<> libraryWords_;
  /// The types in namespaces, each after its declaration's index.
  std::vector<std::pair<size_t, std::string>> innerTypes_;
};

}  // namespace

std::optional<size_t> matchKernelHead(const TokenView& tokens, size_t first) {
  size_t index = afterKernelPrefix(tokens, first);
  // The keyword, a type and a name: C++ never has three such words before a parameter list.
  unsigned words = 0;
  for (; !isKernelKeyword(tokens[index]); ++index) {
    const Token& token = tokens[index];
    if (isSpecifier(token)) continue;
    if (!isFundamentalTypeWord(token.text) && !isBrookTypeWord(token.text)) return std::nullopt;
    ++words;
  }
  const size_t keyword = index;
  const auto startsName = [&](const Token& token) {
    return token.isWord() || (token.is("::") && token.hasSpaceBefore);
  };
  for (++words, ++index; startsName(tokens[index]);) {
    const bool isPlain = isSpecifier(tokens[index]) || isKernelKeyword(tokens[index]);
    words += isSpecifier(tokens[index]) ? 0 : 1;
    index = isPlain ? index + 1 : std::max(afterQualifiedName(tokens, index), index + 1);
    if (words == 2 && tokens[index].is("&")) ++index;
  }
  // `operator[]` and `operator()` get their error from sema, as a reference above does.
  if (tokens[index - 1].is("operator") && tokens[tokens.next(index)].is("("))
    index = tokens.next(index);
  if (words < 3 || index == keyword + 1) return std::nullopt;
  if (tokens[index].is("<")) index = tokens.afterAngles(index).value_or(index);
  return tokens[index].is("(") ? std::optional(index) : std::nullopt;
}

Outline outlineSource(const PreprocessedSource& source, Diagnostics& diagnostics) {
  Outline outline = Outliner(source, diagnostics).run();
  KernelSource& kernels = outline.kernelSource;
  kernels.dropsAssertions = source.dropsAssertions;
  kernels.halfTypes = halfTypesOf(source);
  outline.typeNames.insert(kernels.halfTypes.begin(), kernels.halfTypes.end());
  return outline;
}

}  // namespace brcc
