// Splits preprocessed text into tokens. Numbers are matched as loosely as the preprocessor matches
// them, so that sema can say what is wrong with a bad one.
#include "syntax/lexer.h"

namespace brcc::syntax {
namespace {

/// Reads one token, leaving `start` at its first byte. The text ends with a zero byte.
TokenKind scan(const unsigned char*& start, const unsigned char*& cursor) {
  using T = Parser::token;
  const unsigned char* marker = nullptr;
  for (;;) {
    start = cursor;
    /*!re2c
      re2c:define:YYCTYPE = "unsigned char";
      re2c:define:YYCURSOR = cursor;
      re2c:define:YYMARKER = marker;
      re2c:yyfill:enable = 0;

      letter = [a-zA-Z_$\x80-\xff];
      digit = [0-9];
      escape = "\\" [^\x00];

      [ \t\r\n]+ { continue; }
      "\x00" { cursor = start; return T::END; }

      "break" { return T::BREAK; }
      "case" { return T::CASE; }
      "const" | "constexpr" { return T::CONST; }
      "continue" { return T::CONTINUE; }
      "default" { return T::DEFAULT; }
      "do" { return T::DO; }
      "else" { return T::ELSE; }
      "enum" { return T::ENUM; }
      "extern" | "inline" | "register" | "volatile" { return T::IGNORED; }
      "for" { return T::FOR; }
      "goto" { return T::GOTO; }
      "if" { return T::IF; }
      "indexof" { return T::INDEXOF; }
      "return" { return T::RETURN; }
      "sizeof" { return T::SIZEOF; }
      "static" { return T::STATIC; }
      "static_cast" { return T::STATIC_CAST; }
      "struct" { return T::STRUCT; }
      "switch" { return T::SWITCH; }
      "template" { return T::TEMPLATE; }
      "typedef" { return T::TYPEDEF; }
      "using" { return T::USING; }
      "while" { return T::WHILE; }

      letter (letter | digit)* { return T::NAME; }
      "."? digit (letter | digit | "." | [eEpP] [+-] | "'" (letter | digit))* { return T::NUMBER; }
      "'" ([^'\\\x00] | escape)+ "'" { return T::CHARACTER; }
      ["] ([^"\\\x00] | escape)* ["] { return T::STRING; }

      "(" { return T::LEFT_PAREN; }
      ")" { return T::RIGHT_PAREN; }
      "[" { return T::LEFT_BRACKET; }
      "]" { return T::RIGHT_BRACKET; }
      "{" { return T::LEFT_BRACE; }
      "}" { return T::RIGHT_BRACE; }
      "," { return T::COMMA; }
      ";" { return T::SEMICOLON; }
      ":" { return T::COLON; }
      "::" { return T::SCOPE; }
      "?" { return T::QUESTION; }
      "." { return T::DOT; }
      "+" { return T::PLUS; }
      "-" { return T::MINUS; }
      "*" { return T::STAR; }
      "/" { return T::SLASH; }
      "%" { return T::PERCENT; }
      "&" { return T::AMPERSAND; }
      "|" { return T::BAR; }
      "^" { return T::CARET; }
      "~" { return T::TILDE; }
      "!" { return T::BANG; }
      "<" { return T::LESS; }
      ">" { return T::GREATER; }
      "<=" { return T::LESS_EQUAL; }
      ">=" { return T::GREATER_EQUAL; }
      "==" { return T::EQUAL_EQUAL; }
      "!=" { return T::BANG_EQUAL; }
      "<<" { return T::SHIFT_LEFT; }
      ">>" { return T::SHIFT_RIGHT; }
      "&&" { return T::AND_AND; }
      "||" { return T::OR_OR; }
      "++" { return T::PLUS_PLUS; }
      "--" { return T::MINUS_MINUS; }
      "=" { return T::EQUAL; }
      ([-+*/%&|^] | "<<" | ">>") "=" { return T::OPERATOR_EQUAL; }

      * { return T::YYUNDEF; }
    */
  }
}

}  // namespace

std::vector<Token> lex(const Excerpt& excerpt) {
  const auto* const base = reinterpret_cast<const unsigned char*>(excerpt.text.c_str());
  const unsigned char* cursor = base;
  auto anchor = excerpt.anchors.begin();
  Location location;
  std::vector<Token> tokens;
  do {
    const unsigned char* start = nullptr;
    const TokenKind kind = scan(start, cursor);
    const auto offset = static_cast<size_t>(start - base);
    for (; anchor != excerpt.anchors.end() && anchor->offset <= offset; ++anchor) {
      location = anchor->location;
    }
    tokens.push_back({kind, llvm::StringRef(excerpt.text).substr(offset, cursor - start), location});
  } while (tokens.back().kind != Parser::token::END);
  return tokens;
}

}  // namespace brcc::syntax
