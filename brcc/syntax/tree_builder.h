// The parser's actions: makes the nodes of one declaration and reports its syntax errors.
#pragma once

#include "support/diagnostics.h"
#include "syntax/ast.h"

namespace brcc::syntax {

class TokenFeed;

Qualifiers merge(const Qualifiers& a, const Qualifiers& b);

class TreeBuilder {
public:
  /// Without `diagnostics`, a declaration that does not parse leaves only obstacles.
  TreeBuilder(Unit& unit, const SourceDeclaration& source, TokenFeed& feed,
              Diagnostics* diagnostics)
      : unit_(unit), source_(source), feed_(feed), diagnostics_(diagnostics) {}

  using Exprs = std::vector<const Expr*>;
  Expr* expr(Expr::Kind kind, Location location, Exprs operands);
  Expr* named(Expr::Kind kind, std::string text, Location location, Exprs operands = {});
  Expr* operation(Expr::Kind kind, Operator op, Location location, Exprs operands);
  Expr* binary(Operator op, Location location, const Expr* left, const Expr* right) {
    return operation(Expr::Kind::Binary, op, location, {left, right});
  }
  Expr* parenthesized(const Expr& inner);
  Expr* templateCall(std::string name, Location location, Exprs templateArguments, Exprs operands);
  Stmt* stmt(Stmt::Kind kind, Location location, const Expr* value = nullptr,
             std::vector<const Stmt*> children = {});
  Declaration* declaration(Qualifiers qualifiers, TypeSpecifier type);
  Declarator withDimension(Declarator declarator, Location location, const Expr* length);
  Declaration* typedefOf(Declaration* declaration);
  Function* function(const Declaration& specifiers, Name name,
                     std::vector<const Declaration*> parameters);
  Function* constructor(Name name, std::vector<const Declaration*> parameters);
  Stmt* usingStatement(const Name& name, bool takesAll);

  void addItem(Function* function);
  void addItem(const Declaration* declaration);
  /// Keeps the signature of a kernel whose body could not be parsed, so that calls still resolve.
  void salvage();

  template <typename... Arguments>
  void error(Location where, Diag diag, Arguments&&... arguments) {
    if (diagnostics_) {
      diagnostics_->report(where, diag, std::forward<Arguments>(arguments)...);
    } else if (!hasErrors_) {
      addObstacles(where);
    }
    hasErrors_ = true;
  }

private:
  template <typename Node>
  void measure(Node& node, Location location, std::vector<const Node*>& children);
  void refuseDepth(Location where);
  void addObstacles(Location where);

  Unit& unit_;
  const SourceDeclaration& source_;
  TokenFeed& feed_;
  Diagnostics* diagnostics_;
  Function* function_ = nullptr;
  bool hasErrors_ = false;
  bool isTooDeep_ = false;
};

}  // namespace brcc::syntax
