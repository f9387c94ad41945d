#include "lsp/shapes.h"

#include "source/outline.h"

namespace brcc::lsp {
namespace {

bool isQualifier(const Token& token) {
  return token.isOneOf({"const", "constexpr", "static", "inline", "extern", "volatile", "register",
                        "typedef", "explicit", "friend", "virtual", "mutable", "thread_local",
                        "kernel", "reduce", "out", "iter", "vout", "shared"});
}

size_t afterAngles(const TokenView& tokens, size_t index) {
  return tokens[index].is("<") ? tokens.afterAngles(index).value_or(index) : index;
}

}  // namespace

bool isName(const Token& token) { return token.isWord() && !isCppKeyword(token.text); }

bool isBuiltinType(const Token& token) {
  return isFundamentalTypeWord(token.text) || isBrookTypeWord(token.text) ||
         token.isOneOf({"auto", "size_t", "half", "half2", "half3", "half4"});
}

bool startsLine(const TokenView& tokens, size_t index) {
  return tokens[index].location.line != tokens[index - 1].location.line;
}

size_t afterToken(const TokenView& tokens, size_t index) {
  const size_t after = tokens.next(index);
  const Token& opener = tokens[index];
  const char* closer = opener.is("(") ? ")" : opener.is("[") ? "]" : "}";
  return opener.opensBracket() && tokens[after - 1].is(closer) ? after : index + 1;
}

size_t afterSpecifiers(const TokenView& tokens, size_t index) {
  while (true) {
    const Token& token = tokens[index];
    const Token& next = tokens[index + 1];
    const bool hasArguments = (token.isOneOf({"Attribute", "vout"}) && next.is("[")) ||
                              (token.isOneOf({"alignas", "__attribute__"}) && next.is("("));
    if (hasArguments && tokens[afterToken(tokens, index + 1)].isWord()) {
      index = afterToken(tokens, index + 1);
    } else if (token.is("template")) {
      index = afterAngles(tokens, index + 1);
    } else if (isQualifier(token) && (next.isWord() || next.is("::"))) {
      ++index;
    } else {
      return index;
    }
  }
}

size_t afterStatement(const TokenView& tokens, size_t index) {
  while (!tokens[index].isEnd() && !tokens[index].is("}")) {
    const bool ends = tokens[index].isOneOf({";", "{"});
    index = tokens[index].is("{") ? tokens.next(index) : afterToken(tokens, index);
    if (ends && !tokens[index].is("else")) break;
  }
  return index;
}

std::optional<TypeShape> matchType(const TokenView& tokens, size_t index) {
  size_t name = index;
  if (isFundamentalTypeWord(tokens[index].text) || tokens[index].is("auto")) {
    while (isFundamentalTypeWord(tokens[name + 1].text) ||
           (tokens[name].is("unsigned") && isBrookTypeWord(tokens[name + 1].text))) {
      ++name;
    }
    return TypeShape{name, afterSpecifiers(tokens, name + 1)};
  }
  if (tokens[index].isOneOf({"struct", "enum", "class", "union", "typename"})) ++index;
  if (tokens[index].is("::")) ++index;
  while (true) {
    if (!isName(tokens[index])) return std::nullopt;
    name = index;
    index = afterAngles(tokens, index + 1);
    if (!tokens[index].is("::")) return TypeShape{name, afterSpecifiers(tokens, index)};
    ++index;
  }
}

std::optional<DeclaratorShape> matchDeclarator(const TokenView& tokens, size_t index) {
  while (tokens[index].isOneOf({"*", "&", "&&", "const"})) ++index;
  while (isName(tokens[index]) && tokens[index + 1].is("::")) index += 2;
  const size_t name = index++;
  if (tokens[name].is("operator")) {
    if (tokens[index].kind != Token::Kind::Punctuation) return std::nullopt;
    return DeclaratorShape{name, afterToken(tokens, index)};
  }
  if (!isName(tokens[name])) return std::nullopt;
  while (true) {
    const size_t after =
        tokens[index].is("[") ? afterToken(tokens, index) : afterAngles(tokens, index);
    if (after == index) return DeclaratorShape{name, index};
    index = after;
  }
}

bool startsFunction(const TokenView& tokens, size_t index) {
  if (matchKernelHead(tokens, index)) return true;
  const std::optional<TypeShape> type = matchType(tokens, afterSpecifiers(tokens, index));
  const auto declarator = type ? matchDeclarator(tokens, type->after) : std::nullopt;
  return declarator && tokens[declarator->after].is("(") &&
         tokens[afterToken(tokens, declarator->after)].is("{");
}

}  // namespace brcc::lsp
