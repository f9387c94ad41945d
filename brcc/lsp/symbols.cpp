#include "lsp/symbols.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lsp/shapes.h"
#include "source/outline.h"

namespace brcc::lsp {
namespace {

using Kind = Symbol::Kind;

/// A longer initialiser is left out of a constant's signature.
constexpr size_t kMostShownTokens = 24;

class Scanner {
public:
  explicit Scanner(const TokenView& tokens) : tokens_(tokens) {}

  std::vector<Symbol> run() && {
    // Each turn after the first follows a stray brace.
    for (; !peek().isEnd(); ++next_) readMembers();
    return std::move(symbols_);
  }

private:
  enum class Level : uint8_t { File, Struct, Body };

  struct Context {
    Level level = Level::File;
    std::string space;
    std::optional<size_t> parent;
  };

  /// What the declarators of one declaration share. Its specifiers are [first, type.after).
  struct Head {
    size_t first;
    TypeShape type;
    std::optional<size_t> ownType = std::nullopt;
  };

  const Token& peek(size_t ahead = 0) const { return tokens_[next_ + ahead]; }
  void skip() { next_ = afterToken(tokens_, next_); }
  bool isInBody() const { return context_.level == Level::Body; }

  bool take(llvm::StringRef spelling) {
    if (!peek().is(spelling)) return false;
    ++next_;
    return true;
  }

  bool has(const Head& head, std::initializer_list<llvm::StringRef> words) const {
    size_t index = head.first;
    if (tokens_[index].is("template")) index = tokens_.afterAngles(index + 1).value_or(index);
    while (index < head.type.after && !tokens_[index].isOneOf(words)) index = tokens_.next(index);
    return index < head.type.after;
  }

  /// The reference lasts until the next is added.
  Symbol& add(Kind kind, size_t name, size_t first, std::string signature) {
    if (isInBody()) openLocals_.push_back(symbols_.size());
    Symbol& symbol = symbols_.emplace_back();
    symbol.kind = kind;
    if (tokens_[name].is("operator"))
      symbol.name = tokens_.spell(name, afterToken(tokens_, name + 1));
    if (isName(tokens_[name]) && kind != Kind::Import) symbol.name = tokens_[name].text;
    symbol.space = context_.space;
    symbol.token = name;
    symbol.first = first;
    symbol.last = std::max(next_, name + 1);
    symbol.parent = context_.parent;
    symbol.signature = std::move(signature);
    if (kind <= Kind::Alias) typeNames_.insert(symbol.name);
    return symbol;
  }

  /// Ends the scope of the locals that came after there were `count`.
  void closeScope(size_t count, size_t end) {
    for (const size_t local : llvm::drop_begin(openLocals_, count)) symbols_[local].scopeEnd = end;
    openLocals_.resize(count);
  }

  Context inside(size_t symbol, Level level) const {
    return {level, context_.space + symbols_[symbol].name + "::", symbol};
  }

  /// For members that can be named without their owner.
  Context around(size_t symbol) const { return {context_.level, context_.space, symbol}; }

  /// Takes the closing brace. What has none is taken to include the place where it was given up.
  size_t closeBrace() { return take("}") ? next_ : next_ + 1; }

  void readMembers() {
    while (!peek().isEnd() && !peek().is("}")) {
      if (context_.level == Level::Struct && matchKernelHead(tokens_, next_)) return;
      if (readNamespace() || readDeclaration(/*isExpected=*/true)) continue;
      skipOrReadBlock(peek().is("{"));
    }
  }

  bool readNamespace() {
    if (peek().is("extern") && peek(1).kind == Token::Kind::Literal && peek(2).is("{")) {
      next_ += 3;
      readMembers();
      take("}");
      return true;
    }
    const size_t first = next_;
    const bool isInline = peek(1).is("namespace") && take("inline");
    if (!take("namespace")) return false;
    if (peek(1).is("=")) return readAlias(first);
    const llvm::SaveAndRestore outer(context_);
    const size_t outermost = symbols_.size();
    for (; isName(peek()); take("::")) {
      add(Kind::Namespace, next_, first, "namespace " + context_.space + peek().text);
      const size_t symbol = symbols_.size() - 1;
      context_ = isInline ? around(symbol) : inside(symbol, Level::File);
      ++next_;
    }
    const size_t end = symbols_.size();
    if (!take("{")) return true;
    readMembers();
    const size_t last = closeBrace();
    for (size_t symbol = outermost; symbol < end; ++symbol) symbols_[symbol].last = last;
    return true;
  }

  /// Gives the end of its scope.
  size_t readBlock() {
    const llvm::SaveAndRestore level(context_.level, Level::Body);
    const size_t outerLocals = openLocals_.size();
    ++next_;
    while (!peek().isEnd() && !peek().is("}")) {
      const bool startsStatement = tokens_[next_ - 1].isOneOf({";", "{", "}"});
      const bool mayDeclare =
          startsStatement || startsLine(tokens_, next_) || tokens_[next_ - 1].is(":");
      if (mayDeclare && startsFunction(tokens_, next_)) break;
      if (peek().is("{")) {
        readBlock();
      } else if (peek().isOneOf({"for", "if", "while", "switch"}) && peek(1).is("(")) {
        readCondition();
      } else if (!mayDeclare || !readDeclaration(startsStatement)) {
        ++next_;
      }
    }
    const size_t end = closeBrace();
    closeScope(outerLocals, end);
    return end;
  }

  void skipOrReadBlock(bool isBlock) {
    if (!isBlock) return skip();
    readBlock();
  }

  void readCondition() {
    const size_t outerLocals = openLocals_.size();
    const size_t open = next_ + 1;
    next_ += 2;
    if (!readDeclaration(/*isExpected=*/false)) return;
    const size_t end = afterStatement(tokens_, afterToken(tokens_, open));
    const bool isWhole = tokens_[end - 1].isOneOf({";", "}"}) && end < tokens_.size();
    closeScope(outerLocals, isWhole ? end : end + 1);
  }

  bool isKnownType(const Token& token) const {
    return isBuiltinType(token) || typeNames_.contains(token.text);
  }

  /// In a body, `a * b` is a product and two names may be two unfinished lines.
  std::optional<TypeShape> matchDeclaration(size_t index, bool isExpected) const {
    const std::optional<TypeShape> type = matchType(tokens_, afterSpecifiers(tokens_, index));
    if (!type || !matchDeclarator(tokens_, type->after)) return std::nullopt;
    const bool isOnOneLine = !startsLine(tokens_, type->after);
    if (isOnOneLine && (isExpected || isKnownType(tokens_[type->name]))) return type;
    // An old style puts a function's type on a line of its own.
    return !isInBody() && tokens_[type->after + 1].is("(") ? type : std::nullopt;
  }

  /// `isExpected` says that nothing but a new statement can stand here.
  bool readDeclaration(bool isExpected) {
    const size_t first = next_;
    if (take("using")) return peek(1).is("=") ? readAlias(first) : readImport(first);
    const size_t start = afterSpecifiers(tokens_, first);
    if (const std::optional<Head> head = readTypeDefinition(first, start)) {
      readDeclarators(*head);
      return true;
    }
    // A constructor, or `main()` with no type.
    if (!isInBody() && isName(tokens_[start]) && tokens_[start + 1].is("(") &&
        tokens_[afterToken(tokens_, start + 1)].isOneOf({"{", ":"})) {
      const bool isMember = context_.level == Level::Struct;
      readFunction(isMember ? Kind::Constructor : Kind::Function, first, {start, start + 1});
      return true;
    }
    const std::optional<TypeShape> type = matchDeclaration(first, isExpected);
    if (!type) return false;
    next_ = type->after;
    readDeclarators({first, *type});
    return true;
  }

  bool readAlias(size_t first) {
    const size_t name = next_;
    const std::optional<TypeShape> type = matchType(tokens_, afterSpecifiers(tokens_, name + 2));
    next_ = type ? type->after : name + 2;
    Symbol& alias = add(Kind::Alias, name, first, tokens_.spell(first, next_));
    if (type) alias.type = type->name;
    return true;
  }

  bool readImport(size_t first) {
    take("namespace");
    if (const std::optional<TypeShape> target = matchType(tokens_, next_)) {
      next_ = target->name + 1;
      add(Kind::Import, first, first, "").type = target->name;
    }
    return true;
  }

  std::optional<Head> readTypeDefinition(size_t first, size_t keyword) {
    if (!tokens_[keyword].isOneOf({"struct", "class", "union", "enum"})) return std::nullopt;
    const bool isEnum = tokens_[keyword].is("enum");
    const bool isScoped = isEnum && tokens_[keyword + 1].isOneOf({"class", "struct"});
    const size_t name = afterSpecifiers(tokens_, keyword + (isScoped ? 2 : 1));
    size_t open = isName(tokens_[name]) ? name + 1 : name;
    if (tokens_[open].is("final")) ++open;
    if (tokens_[open].is(":")) {
      while (!tokens_[open].isEnd() && !tokens_[open].isOneOf({"{", ";", "}"})) ++open;
    }
    if (!tokens_[open].is("{")) return std::nullopt;

    const size_t symbol = symbols_.size();
    add(isEnum ? Kind::Enum : Kind::Struct, name, first, tokens_.spell(keyword, open));
    next_ = open + 1;
    {
      const llvm::SaveAndRestore enter(
          context_, isEnum && !isScoped ? around(symbol) : inside(symbol, Level::Struct));
      isEnum ? readEnumerators() : readMembers();
    }
    symbols_[symbol].last = closeBrace();
    return Head{first, {name, open}, symbol};
  }

  void readEnumerators() {
    while (isName(peek()) && !startsFunction(tokens_, next_)) {
      const size_t name = next_++;
      if (take("=")) skipInitializer();
      add(Kind::Enumerator, name, name, context_.space + tokens_.spell(name, next_));
      if (!take(",")) return;
    }
  }

  void skipInitializer() {
    while (!peek().isEnd() && !peek().isOneOf({",", ";"}) && !peek().closesBracket()) {
      if (startsLine(tokens_, next_) && matchDeclaration(next_, /*isExpected=*/false)) return;
      const bool startsLambdaBody = peek().is("{") && tokens_[next_ - 1].isOneOf({")", "]"});
      skipOrReadBlock(startsLambdaBody);
    }
  }

  Kind kindOfVariable(const Head& head) const {
    if (has(head, {"typedef"})) return Kind::Alias;
    if (has(head, {"kernel"})) return Kind::Kernel;
    if (context_.level == Level::Struct && !has(head, {"static"})) return Kind::Field;
    return !isInBody() && has(head, {"const", "constexpr"}) ? Kind::Constant : Kind::Variable;
  }

  void readDeclarators(const Head& head) {
    // What follows a struct on another line is the next declaration, if the `;` is missing.
    if (head.ownType && startsLine(tokens_, next_) && matchDeclaration(next_, true)) return;
    do {
      const size_t start = next_;
      const std::optional<DeclaratorShape> declarator = matchDeclarator(tokens_, start);
      if (!declarator) return;
      next_ = declarator->after;
      if (peek().is("(") && !isInBody() && peek(1).kind != Token::Kind::Number &&
          !peek(1).is("-")) {
        const Kind kind = has(head, {"kernel", "reduce"}) ? Kind::Kernel : Kind::Function;
        symbols_[readFunction(kind, head.first, *declarator)].type = head.type.name;
        return;
      }
      readVariable(head, start, *declarator);
    } while (take(","));
  }

  void readVariable(const Head& head, size_t start, DeclaratorShape declarator) {
    const Kind kind = kindOfVariable(head);
    const std::string specifiers = tokens_.spell(head.first, head.type.after) + ' ';
    if (head.ownType && kind == Kind::Alias && symbols_[*head.ownType].name.empty()) {
      Symbol& unnamed = symbols_[*head.ownType];
      unnamed.name = tokens_[declarator.name].text;
      unnamed.token = declarator.name;
      unnamed.last = next_;
      unnamed.signature += ' ' + unnamed.name;
      typeNames_.insert(unnamed.name);
      return;
    }
    const size_t symbol = symbols_.size();
    add(kind, declarator.name, head.first, "");
    if (peek().isOneOf({"(", "{"})) skip();
    if (take("=")) skipInitializer();
    const bool showsValue = kind == Kind::Constant && next_ - start <= kMostShownTokens;
    Symbol& variable = symbols_[symbol];
    variable.signature = specifiers + tokens_.spell(start, showsValue ? next_ : declarator.after);
    variable.last = next_;
    variable.type = head.type.name;
    variable.ownType = head.ownType;
  }

  size_t readFunction(Kind kind, size_t first, DeclaratorShape declarator) {
    const size_t symbol = symbols_.size();
    add(kind, declarator.name, first, "");
    // A member that is defined outside its struct.
    for (size_t name = declarator.name; tokens_[name - 1].is("::"); name -= 2)
      symbols_[symbol].space.insert(context_.space.size(), tokens_[name - 2].text + "::");
    const llvm::SaveAndRestore enter(context_, {Level::Body, symbols_[symbol].space, symbol});
    const size_t outerLocals = openLocals_.size();
    for (next_ = first; next_ < declarator.name; skip()) {
      if (peek().is("template") && peek(1).is("<")) readTemplateParameters();
    }
    next_ = declarator.after + 1;
    symbols_[symbol].parameters = readParameters();
    symbols_[symbol].signature = tokens_.spell(first, next_);

    while (peek().isOneOf({"const", "noexcept", "override"})) ++next_;
    // A constructor's initialisers have braces too, but those follow a name.
    if (take(":")) {
      while (isName(peek()) || peek().is(",")) {
        if (!take(",")) next_ = afterToken(tokens_, next_ + 1);
      }
    }
    symbols_[symbol].isPrototype = !peek().is("{");
    closeScope(outerLocals, peek().is("{") ? readBlock() : next_ + 1);
    symbols_[symbol].last = next_;
    return symbol;
  }

  void readTemplateParameters() {
    const size_t end = tokens_.afterAngles(next_ + 1).value_or(next_);
    for (size_t name = next_ + 3; name < end; ++name) {
      if (!isName(tokens_[name]) || !tokens_[name + 1].isOneOf({",", ">", "="})) continue;
      const Kind kind = tokens_[name - 1].isOneOf({"typename", "class"})  ? Kind::Alias
                        : tokens_[name - 1].isOneOf({"kernel", "reduce"}) ? Kind::Kernel
                                                                          : Kind::Constant;
      add(kind, name, name - 1, tokens_.spell(name - 1, name + 1));
    }
  }

  std::vector<std::string> readParameters() {
    const auto isOver = [&] {
      return peek().isEnd() || peek().isOneOf({")", "{", "}", ";"}) ||
             matchKernelHead(tokens_, next_);
    };
    std::vector<std::string> parameters;
    for (; !isOver(); take(",")) {
      const size_t first = next_;
      const std::optional<TypeShape> type = matchType(tokens_, afterSpecifiers(tokens_, first));
      if (const auto declarator = type ? matchDeclarator(tokens_, type->after) : std::nullopt) {
        next_ = declarator->after;
        add(Kind::Variable, declarator->name, first, tokens_.spell(first, next_)).type = type->name;
      }
      while (!isOver() && !peek().is(",")) skip();
      if (next_ > first) parameters.push_back(tokens_.spell(first, next_));
    }
    take(")");
    return parameters;
  }

  const TokenView& tokens_;
  size_t next_ = 0;
  Context context_;
  std::vector<Symbol> symbols_;
  /// The locals whose scope has not ended yet, innermost last.
  std::vector<size_t> openLocals_;
  llvm::StringSet<> typeNames_;
};

}  // namespace

std::vector<Symbol> findSymbols(const TokenView& tokens) { return Scanner(tokens).run(); }

}  // namespace brcc::lsp
