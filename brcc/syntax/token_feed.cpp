#include "syntax/token_feed.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace brcc::syntax {
namespace {

using T = Parser::token;

bool isWord(const Token& token) {
  return !token.text.empty() && (token.kind == T::NAME || llvm::isAlpha(token.text.front()));
}

/// A word of a C integer type. The last may carry a width: `unsigned int4`.
bool isIntegerWord(llvm::StringRef word) {
  return word == "unsigned" || word == "signed" ||
         llvm::is_contained(
             {"char", "short", "int", "long"},
             word.drop_back(word.ends_with("2") || word.ends_with("3") || word.ends_with("4")));
}

Operator compoundOperator(llvm::StringRef token) {
  auto op = Operator::Add;
  while (spell(op) != token.drop_back()) op = static_cast<Operator>(static_cast<int>(op) + 1);
  return op;
}

}  // namespace

const Token& TokenFeed::at(ptrdiff_t distance) const {
  const auto index = static_cast<size_t>(position_ + distance);
  return index < tokens_.size() ? tokens_[index] : tokens_.back();
}

void TokenFeed::declareLocal(llvm::StringRef name, bool isType, size_t position) {
  auto& declarations = locals_[name];
  while (!declarations.empty() && declarations.back().end <= here()) declarations.pop_back();
  declarations.push_back({isType, brackets_.endOfScope(position)});
}

const TokenFeed::LocalName* TokenFeed::findLocal(llvm::StringRef name) const {
  const auto found = locals_.find(name);
  if (found == locals_.end()) return nullptr;
  for (const LocalName& each : llvm::reverse(found->second)) {
    if (here() < each.end) return &each;
  }
  return nullptr;
}

void TokenFeed::declareType(llvm::StringRef name) {
  if (!isInKernel_) fileScope_.types.insert(viewpoint_.space + name.str());
  declareLocal(name, true, here());
}

void TokenFeed::declareKernel(llvm::StringRef name) {
  const auto isTemplate = [](const Token& token) { return token.kind == T::TEMPLATE; };
  if (llvm::any_of(tokens_, isTemplate)) fileScope_.templates.insert(viewpoint_.space + name.str());
}

std::optional<Import> TokenFeed::import(llvm::StringRef name, bool takesAll) {
  const Namespaces& namespaces = fileScope_.namespaces;
  auto import =
      takesAll ? namespaces.importAll(name, viewpoint_) : namespaces.importOne(name, viewpoint_);
  if (import) viewpoint_.imports.push_back(*import);
  return import;
}

bool TokenFeed::isAmong(const llvm::StringSet<>& known, llvm::StringRef name) const {
  const auto exists = [&](llvm::StringRef full) { return known.contains(full); };
  return !known.empty() && !fileScope_.namespaces.find(name, viewpoint_, exists).names.empty();
}

bool TokenFeed::isType(llvm::StringRef name) const {
  const LocalName* local = findLocal(name);
  if (local) return local->isType;
  llvm::StringRef plain = name;
  plain.consume_front("::");
  return name == "auto" || fileScope_.builtinTypes.contains(plain) ||
         isAmong(fileScope_.types, name);
}

/// A qualifier is always followed by another word, and a variable never is.
bool TokenFeed::isQualifierHere() const {
  ptrdiff_t after = 1;
  if (current().text == "vout" && at(1).kind == T::LEFT_BRACKET) {
    while (at(after).kind != T::RIGHT_BRACKET && at(after).kind != T::END) ++after;
    ++after;
  }
  return isWord(at(after)) || at(after).kind == T::SCOPE;
}

std::string TokenFeed::joinIntegerWords() {
  std::string sign;
  llvm::StringRef base = "int";
  llvm::StringRef width;
  for (;; ++position_) {
    const llvm::StringRef word = current().text.rtrim("234");
    width = current().text.drop_front(word.size());
    if (word == "unsigned") sign = "u";
    if (word == "char" || word == "short" || word == "long") base = word;
    if (!width.empty() || !isIntegerWord(at(1).text)) break;
  }
  return sign + base.str() + width.str();
}

/// The types of <cstdint> lose their `std::`, and `std::numeric_limits<T>::max` keeps its argument.
std::string TokenFeed::joinQualifiedName() {
  const bool isGlobal = current().kind == T::SCOPE;
  std::string name = isGlobal ? "" : current().text.str();
  if (isGlobal) --position_;
  // In `out ::Body b<>` the space matters, since a namespace may be called `out`.
  const bool isApart = at(1).location.column > current().location.column + name.size();
  if (isApart && llvm::is_contained({"kernel", "reduce", "out", "vout", "shared"}, name))
    return name;
  while (at(1).kind == T::SCOPE && at(2).kind == T::NAME) {
    position_ += 2;
    name += "::" + current().text.str();
    if (name != "std::numeric_limits" || at(1).kind != T::LESS || at(2).kind != T::NAME) continue;
    position_ += at(2).text == "std" && at(3).kind == T::SCOPE ? 4 : 2;
    name += "<" + (isIntegerWord(current().text) ? joinIntegerWords() : current().text.str()) + ">";
    if (at(1).kind == T::GREATER) ++position_;
  }
  llvm::StringRef plain = name;
  return plain.consume_front("std::") && plain.ends_with("_t") ? plain.str() : name;
}

/// Old programs may have a variable called `operator`, so this must be the name of the kernel.
std::string TokenFeed::joinOperatorName() {
  std::string name = "operator";
  const ptrdiff_t length = llvm::is_contained({T::LEFT_BRACKET, T::LEFT_PAREN}, at(1).kind) ? 2 : 1;
  if (brackets_.opener(here()) != tokens_.size() - 1 || at(length + 1).kind != T::LEFT_PAREN)
    return name;
  for (ptrdiff_t i = 0; i < length; ++i) name += tokens_[++position_].text;
  return name;
}

TokenKind TokenFeed::classifyWord(std::string& text) {
  if (previous_ == T::DOT) return T::NAME;
  if (text == "operator") text = joinOperatorName();
  if (text == "this" && at(1).kind == T::MINUS && at(2).kind == T::GREATER) {
    position_ += 3;
    text += "->" + current().text.str();
    return T::NAME;
  }
  if (previous_ == T::USING && text == "namespace") return T::NAMESPACE;
  const bool isTag = previous_ == T::STRUCT || previous_ == T::ENUM || here() == afterAlignment_;
  if (text == "alignas" && at(1).kind == T::LEFT_PAREN) {
    if (isTag) afterAlignment_ = brackets_.after(here() + 1);
    return T::ALIGNAS;
  }
  if (previous_ == T::ENUM && text == "class") return T::STRUCT;
  if (isTag) {
    // `struct ray` names the type even where a variable hides it, and leaves it hidden.
    if (!findLocal(text) || at(1).kind == T::LEFT_BRACE) declareType(text);
    return T::TYPE_NAME;
  }
  if (previous_ == T::TYPENAME) {
    declareLocal(text, true, here());
    return T::NAME;
  }
  const TokenKind keyword = llvm::StringSwitch<TokenKind>(text)
                                .Case("kernel", T::KERNEL)
                                .Case("reduce", T::REDUCE)
                                .Case("out", T::OUT)
                                .Case("iter", T::ITER)
                                .Case("vout", T::VOUT)
                                .Case("shared", T::SHARED)
                                .Cases("typename", "class", T::TYPENAME)
                                .Default(T::NAME);
  if (keyword != T::NAME && isQualifierHere()) {
    isInKernel_ |= keyword == T::KERNEL || keyword == T::REDUCE;
    return keyword;
  }
  // A template's `kernel F` parameter comes before the attribute, and the kernel's name after it.
  const bool isBeforeName = !isInKernel_ || at(2).text == "GroupSize";
  if (text == "Attribute" && isBeforeName && at(1).kind == T::LEFT_BRACKET) return T::ATTRIBUTE;
  if (isIntegerWord(text) && previous_ != T::TYPE_NAME) {
    text = joinIntegerWords();
    return T::TYPE_NAME;
  }
  if (at(1).kind == T::LESS && at(2).kind != T::GREATER && isAmong(fileScope_.templates, text) &&
      !findLocal(text)) {
    return T::TEMPLATE_NAME;
  }
  if (previous_ == T::TYPE_NAME) return T::NAME;
  // Two names in a row can only be a declaration, so sema gets to say that the type is unknown.
  const bool precedesName = at(1).kind == T::NAME && previous_ != T::INDEXOF &&
                            previous_ != T::EQUAL && at(1).location.line == current().location.line;
  return isType(text) || precedesName ? T::TYPE_NAME : T::NAME;
}

Parser::symbol_type TokenFeed::next() {
  ++position_;
  const Token token = current();
  std::string text = token.text.str();
  if (token.kind == T::NAME || (token.kind == T::SCOPE && at(1).kind == T::NAME)) {
    text = joinQualifiedName();
    previous_ = classifyWord(text);
    latestWord_ = here();
  } else {
    previous_ = token.kind;
  }
  switch (previous_) {
  case T::NAME:
  case T::TYPE_NAME:
  case T::TEMPLATE_NAME:
  case T::NUMBER:
  case T::CHARACTER:
  case T::STRING: return {previous_, std::move(text), token.location};
  case T::OPERATOR_EQUAL: return {previous_, compoundOperator(token.text), token.location};
  default: return {previous_, token.location};
  }
}

}  // namespace brcc::syntax
