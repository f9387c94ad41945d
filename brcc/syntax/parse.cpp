#include "syntax/parse.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "syntax/token_feed.h"
#include "syntax/tree_builder.h"

namespace brcc::syntax {
namespace {

using Symbol = Parser::symbol_kind;

/// Says what would have been right, in the few words that help most.
std::string describe(llvm::ArrayRef<Parser::symbol_kind_type> expected) {
  const auto has = [&](Parser::symbol_kind_type kind) {
    return llvm::is_contained(expected, kind);
  };
  if (has(Symbol::S_WHILE) && has(Symbol::S_IF)) return "a statement";
  if (has(Symbol::S_NUMBER)) return "an expression";
  if (has(Symbol::S_TYPE_NAME)) return has(Symbol::S_NAME) ? "a name" : "a type";
  for (const auto closer : {Symbol::S_RIGHT_PAREN, Symbol::S_RIGHT_BRACKET, Symbol::S_SEMICOLON,
                            Symbol::S_RIGHT_BRACE, Symbol::S_COLON}) {
    if (has(closer)) return "'" + std::string(Parser::symbol_name(closer)) + "'";
  }
  const std::string name = expected.empty() ? "nothing" : Parser::symbol_name(expected.front());
  return name.find(' ') == std::string::npos ? "'" + name + "'" : name;
}

/// A struct's data may use its types and constants, and its constructors may use the struct.
void parseWithParts(const SourceDeclaration& declaration, Unit& unit, KnownNames& names,
                    Diagnostics& diagnostics) {
  const auto parseParts = [&](SourceDeclaration::Kind kind) {
    for (const SourceDeclaration& part : declaration.parts) {
      if (part.kind == kind) parseWithParts(part, unit, names, diagnostics);
    }
  };
  parseParts(SourceDeclaration::Kind::Shared);
  const bool isKernel = declaration.kind == SourceDeclaration::Kind::Kernel;
  TokenFeed feed(declaration, names);
  TreeBuilder build(unit, declaration, feed, isKernel ? &diagnostics : nullptr);
  if (Parser(feed, build).parse() != 0) build.salvage();
  parseParts(SourceDeclaration::Kind::Constructor);
}

}  // namespace

void Parser::report_syntax_error(const context& at) const {
  const Token& found = feed.current();
  std::vector<symbol_kind_type> expected(YYNTOKENS);
  expected.resize(at.expected_tokens(expected.data(), YYNTOKENS));
  const std::string wanted = describe(expected);

  if (found.kind == token::GOTO) return build.error(found.location, Diag::Goto);
  const bool isPointer = found.kind == token::STAR || found.kind == token::AMPERSAND ||
                         (found.kind == token::GREATER && feed.at(-1).kind == token::MINUS);
  if (isPointer && (wanted == "a name" || found.kind != token::STAR)) {
    return build.error(found.location, Diag::Pointer);
  }
  // A forgotten closer belongs where its line ends, not where the next one starts.
  const Token& before = feed.at(-1);
  if (wanted.front() == '\'' && before.location.line < found.location.line) {
    Location end = before.location;
    end.column += before.text.size();
    return build.error(end, Diag::Syntax, wanted, "after '" + before.text.str() + "'");
  }
  build.error(found.location, Diag::Syntax, wanted,
              found.kind == token::END ? "at the end" : "before '" + found.text.str() + "'");
}

void Parser::error(const Location& where, const std::string& message) {
  build.error(where, Diag::Syntax, "valid syntax:", message);
}

Unit parse(const KernelSource& source, llvm::ArrayRef<std::string> builtinTypes,
           Diagnostics& diagnostics) {
  Unit unit;
  unit.source = source;
  KnownNames names{unit.source.namespaces};
  names.builtinTypes.insert(builtinTypes.begin(), builtinTypes.end());
  for (const SourceDeclaration& declaration : unit.source.declarations)
    parseWithParts(declaration, unit, names, diagnostics);
  return unit;
}

}  // namespace brcc::syntax
