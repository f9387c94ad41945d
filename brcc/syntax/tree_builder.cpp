#include "syntax/tree_builder.h"

#include "support/limits.h"
#include "syntax/foreign_forms.h"
#include "syntax/token_feed.h"

namespace brcc::syntax {

Qualifiers merge(const Qualifiers& a, const Qualifiers& b) {
  Qualifiers both{a.isConst || b.isConst,
                  a.isStatic || b.isStatic,
                  a.isShared || b.isShared,
                  a.isKernel || b.isKernel,
                  a.isReduce || b.isReduce,
                  a.isOut || b.isOut,
                  a.isIter || b.isIter,
                  a.isVout || b.isVout,
                  a.pushBound ? a.pushBound : b.pushBound,
                  a.alignments};
  llvm::append_range(both.alignments, b.alignments);
  return both;
}

/// Cuts off the children of a node that lies too deep, so that no later walk can overflow the
/// stack.
template <typename Node>
void TreeBuilder::measure(Node& node, Location location, std::vector<const Node*>& children) {
  for (const Node* child : children) node.depth = std::max(node.depth, child->depth + 1);
  if (node.depth <= limits::kNesting) return;
  refuseDepth(location);
  children.clear();
  node.depth = 1;
}

void TreeBuilder::refuseDepth(Location where) {
  if (!std::exchange(isTooDeep_, true)) error(where, Diag::TooDeep, limits::kNesting);
}

void TreeBuilder::addObstacles(Location where) {
  llvm::StringMap<Obstacle>& obstacles = unit_.source.obstacles;
  if (source_.kind == SourceDeclaration::Kind::Constructor) {
    const std::string reason = "uses C++ that they lack, at '" + feed_.current().text.str() + "'";
    // Without its parameters, it stands in the way of any call that no other constructor takes.
    if (function_) function_->obstacle = Obstacle{reason, where};
    if (!function_)
      obstacles[source_.viewpoint.space + feed_.tokens().front().text.str()] = {reason, where};
    return;
  }
  const Obstacle obstacle{isTooDeep_ ? "is nested too deeply" : whyUnreadable(feed_), where};
  for (const llvm::StringRef name : guessDeclaredNames(feed_.tokens())) {
    obstacles[source_.viewpoint.space + name.str()] = obstacle;
  }
}

Expr* TreeBuilder::expr(Expr::Kind kind, Location location, Exprs operands) {
  Expr& node = unit_.expressions.emplace_back();
  node.kind = kind;
  node.location = location;
  node.operands = std::move(operands);
  measure(node, location, node.operands);
  return &node;
}

Expr* TreeBuilder::named(Expr::Kind kind, std::string text, Location location, Exprs operands) {
  Expr* node = expr(kind, location, std::move(operands));
  node->text = std::move(text);
  return node;
}

Expr* TreeBuilder::operation(Expr::Kind kind, Operator op, Location location, Exprs operands) {
  Expr* node = expr(kind, location, std::move(operands));
  node->op = op;
  return node;
}

Expr* TreeBuilder::parenthesized(const Expr& inner) {
  Expr& node = unit_.expressions.emplace_back(inner);
  node.isParenthesized = true;
  return &node;
}

Expr* TreeBuilder::templateCall(std::string name, Location location, Exprs templateArguments,
                                Exprs operands) {
  Expr* node = named(Expr::Kind::Call, std::move(name), location, std::move(operands));
  node->templateArguments = std::move(templateArguments);
  measure(*node, location, node->templateArguments);
  return node;
}

Stmt* TreeBuilder::stmt(Stmt::Kind kind, Location location, const Expr* value,
                        std::vector<const Stmt*> children) {
  Stmt& node = unit_.statements.emplace_back(Stmt{kind, location, value, std::move(children)});
  measure(node, location, node.children);
  return &node;
}

Declaration* TreeBuilder::declaration(Qualifiers qualifiers, TypeSpecifier type) {
  Declaration& node = unit_.declarations.emplace_back(
      Declaration{std::move(qualifiers), false, std::move(type), {}});
  measure(node, node.type.name.location, node.type.members);
  return &node;
}

Declarator TreeBuilder::withDimension(Declarator declarator, Location location,
                                      const Expr* length) {
  if (declarator.dimensions.size() < limits::kNesting) {
    declarator.dimensions.push_back(length);
  } else {
    refuseDepth(location);
  }
  return declarator;
}

Declaration* TreeBuilder::typedefOf(Declaration* declaration) {
  declaration->isTypedef = true;
  for (const Declarator& declarator : declaration->declarators) {
    feed_.declareType(declarator.name.text);
  }
  return declaration;
}

Function* TreeBuilder::function(const Declaration& specifiers, Name name,
                                std::vector<const Declaration*> parameters) {
  const bool takesVoid = parameters.size() == 1 && parameters[0]->type.name.text == "void" &&
                         parameters[0]->declarators[0].name.text.empty();
  function_ = &unit_.functions.emplace_back();
  function_->name = std::move(name);
  feed_.declareKernel(function_->name.text);
  function_->qualifiers = specifiers.qualifiers;
  function_->returnType = specifiers.type;
  if (!takesVoid) function_->parameters = std::move(parameters);
  return function_;
}

Function* TreeBuilder::constructor(Name name, std::vector<const Declaration*> parameters) {
  Declaration specifiers;
  specifiers.type.name = name;
  return function(specifiers, std::move(name), std::move(parameters));
}

Stmt* TreeBuilder::usingStatement(const Name& name, bool takesAll) {
  Stmt* node = stmt(Stmt::Kind::Using, name.location);
  if (auto import = feed_.import(name.text, takesAll))
    node->import = &unit_.imports.emplace_back(*std::move(import));
  return node;
}

void TreeBuilder::addItem(Function* function) {
  function_ = nullptr;
  const bool isKernel = function->qualifiers.isKernel || function->qualifiers.isReduce;
  if (!isKernel && source_.kind != SourceDeclaration::Kind::Constructor) return;
  function->hasSyntaxErrors = hasErrors_;
  unit_.items.push_back({&source_, function, nullptr});
}

void TreeBuilder::addItem(const Declaration* declaration) {
  if (!hasErrors_) unit_.items.push_back({&source_, nullptr, declaration});
}

void TreeBuilder::salvage() {
  if (function_) addItem(function_);
}

}  // namespace brcc::syntax
