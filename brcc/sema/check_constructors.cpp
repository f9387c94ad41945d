// The constructors of C++ structs, which must give in a kernel what they give on the host.
//
// One becomes a kernel in which each member is a local, and which returns those as a struct. Like a
// default member initialiser it may be any C++, so it is checked only when a kernel needs it.
#include "sema/checker.h"
#include "support/limits.h"

namespace brcc::sema {
namespace {

bool needsNoArgument(const syntax::Item* item) {
  const auto& parameters = item->function->parameters;
  return parameters.empty() || parameters.front()->declarators.front().initializer;
}

bool takesValues(const Function& constructor) {
  return llvm::all_of(constructor.parameters, [](const Variable* parameter) {
    return !parameter->type->isError() && !parameter->isCopiedOut();
  });
}

const syntax::Expr* initializerOf(const syntax::Function& constructor, llvm::StringRef name) {
  for (const syntax::Declarator& each : constructor.memberInitializers) {
    if (each.name.text == name) return each.initializer;
  }
  return nullptr;
}

}  // namespace

void Checker::attachConstructors(const Type* type) {
  const std::string space = type->name + "::";
  const auto& obstacles = analyzer_.source_.obstacles;
  const auto items = analyzer_.constructorItems_.find(space);
  const auto obstacle = obstacles.find(space + unqualified(type->name).str());
  if (items != analyzer_.constructorItems_.end())
    analyzer_.constructors_[type].items = items->second;
  if (obstacle != obstacles.end()) analyzer_.constructors_[type].obstacle = obstacle->second;
}

bool Checker::hasDefaultConstructor(const Type* type) const {
  const auto found = analyzer_.constructors_.find(type);
  return found != analyzer_.constructors_.end() &&
         llvm::any_of(found->second.items, needsNoArgument);
}

std::vector<Callee> Checker::usableConstructors(const Type* type) {
  if (!analyzer_.constructors_.contains(type)) return {};
  Analyzer::Constructors known = analyzer_.constructors_[type];
  if (known.usable) return *known.usable;
  // A parameter's size could name the struct again.
  analyzer_.constructors_[type].usable.emplace();
  std::vector<Callee> usable;
  for (const syntax::Item* item : known.items) {
    Scope scope{&analyzer_.scopeOf(*item)};
    scope.names[item->function->name.text] = type;
    const bool isUsable = [&] {
      const Analyzer::Trial trial(analyzer_);
      Function tried;
      Checker(analyzer_, scope).signature(tried, *item);
      return takesValues(tried);
    }();
    if (!isUsable) {
      known.obstacle = {"takes a type that they cannot use", item->function->name.location};
      continue;
    }
    Function& constructor = program_.functions.emplace_back();
    Checker(analyzer_, scope).signature(constructor, *item);
    usable.emplace_back(&constructor);
  }
  known.usable = usable;
  analyzer_.constructors_[type] = std::move(known);
  return usable;
}

const Expr* Checker::construct(const Type* type, SyntaxExprs operands, Location where) {
  if (!analyzer_.constructors_.contains(type)) return nullptr;
  const auto given = arguments(operands);
  if (!given) return invalid();
  if (given->size() == 1 && given->front().value && given->front().value->type == type)
    return value(*operands.front());

  const std::vector<Callee> candidates = usableConstructors(type);
  const std::vector<Match> best = bestOf(candidates, {}, *given, Fit::Constructor);
  if (best.size() == 1) return runConstructor(*std::get<Function*>(best[0].callee), *given, where);
  const Analyzer::Constructors& known = analyzer_.constructors_.at(type);
  if (best.empty() && known.obstacle && (!operands.empty() || hasDefaultConstructor(type))) {
    error(where, Diag::UnusableConstructor, type->name, known.obstacle->reason);
    return error(known.obstacle->location, Diag::DeclaredHere, unqualified(type->name));
  }
  const auto takesNothing = [](auto* item) { return item->function->parameters.empty(); };
  if (best.empty() && (operands.empty() || llvm::all_of(known.items, takesNothing))) return nullptr;
  return refuseCall({type->name, where}, candidates, best, *given);
}

Function* Checker::convertingConstructor(const Expr* from, const Type* type, bool isExplicit) {
  std::vector<Callee> candidates = usableConstructors(type);
  if (!isExplicit)
    llvm::erase_if(candidates, [](Callee each) { return itemOf(each).origin->isExplicit; });
  const std::vector<Match> best = bestOf(candidates, {}, Argument{from}, Fit::Conversion);
  return best.size() == 1 ? std::get<Function*>(best.front().callee) : nullptr;
}

const Expr* Checker::runConstructor(Function& constructor, std::vector<Argument> arguments,
                                    Location where) {
  const syntax::Function& syntax = *constructor.item->function;
  const auto refuse = [&](const Obstacle& obstacle) {
    error(where, Diag::UnusableConstructor, constructor.returnType->name, obstacle.reason);
    return error(obstacle.location, Diag::DeclaredHere, syntax.name.text);
  };
  if (syntax.hasSyntaxErrors) return refuse(syntax.obstacle);
  if (!syntax.body) return refuse({"is not defined inside the struct", constructor.location});
  if (!function_ && !syntax.body->children.empty())
    return refuse({"has statements, which a constant cannot run", constructor.location});
  // One may need itself.
  if (analyzer_.instantiationDepth_ == limits::kCallDepth)
    return error(where, Diag::CallsTooDeep, limits::kCallDepth);
  const llvm::SaveAndRestore deeper(analyzer_.instantiationDepth_,
                                    analyzer_.instantiationDepth_ + 1);

  const unsigned errorsBefore = analyzer_.diagnostics_.errorCount();
  Checker declarer(analyzer_, analyzer_.scopeOf(*constructor.item));
  declarer.function_ = function_;
  for (size_t i = arguments.size(); i < syntax.parameters.size(); ++i) {
    arguments.push_back({declarer.initializer(*syntax.parameters[i]->declarators[0].initializer,
                                              constructor.parameters[i]->type)});
    if (arguments.back().value->isError()) return invalid();
  }
  const Expr* result = kernelCall(&constructor, {}, arguments, where);
  if (llvm::any_of(result->operands, std::mem_fn(&Expr::isError))) return invalid();
  if (!function_) {
    result = declarer.constantOf(constructor, result->operands);
  } else if (analyzer_.defined_.insert(&constructor).second) {
    declarer.constructorBody(constructor);
  }
  if (analyzer_.diagnostics_.errorCount() != errorsBefore && analyzer_.instantiationDepth_ == 1)
    error(where, Diag::InInstance, constructor.name);
  return result;
}

const Expr* Checker::constantOf(const Function& constructor, const Exprs& arguments) {
  Scope members{scope_};
  Scope parameters{&members};
  const llvm::SaveAndRestore enter(scope_, &parameters);
  for (const auto [parameter, argument] : llvm::zip(constructor.parameters, arguments)) {
    const Expr* table = unnamedTable(parameter->name, argument);
    if (!table->variable) return invalid();
    parameters.names[parameter->name] = table->variable;
  }
  return declareMembers(constructor, members, nullptr);
}

void Checker::constructorBody(Function& constructor) {
  function_ = &constructor;
  Scope members{scope_};
  Scope parameters{&members};
  const llvm::SaveAndRestore enter(scope_, &parameters);
  for (const Variable* parameter : constructor.parameters)
    declare({parameter->name, parameter->location}, parameter);
  Stmt* body = makeStmt(Stmt::Kind::Block, constructor.location);
  const Expr* whole = declareMembers(constructor, members, &body->children);
  body->children.push_back(statement(*constructor.item->function->body));
  body->children.push_back(makeStmt(Stmt::Kind::Return, constructor.location, whole));
  constructor.body = body;
}

const Expr* Checker::declareMembers(const Function& constructor, Scope& members,
                                    std::vector<const Stmt*>* into) {
  const syntax::Function& syntax = *constructor.item->function;
  const Type* type = constructor.returnType;
  const Location where = constructor.location;
  const auto hold = [&](const std::string& name, const Expr* initial) {
    if (initial->isError()) return initial;
    Variable& variable = program_.variables.emplace_back();
    variable.name = name;
    variable.location = where;
    variable.type = initial->type;
    variable.isConst = variable.isAtFileScope = !function_;
    define(variable, initial);
    addStatements(variable, into);
    return use(variable, where);
  };
  const syntax::Expr* delegation = initializerOf(syntax, syntax.name.text);
  const Expr* delegated = delegation ? hold("this", initializer(*delegation, type)) : nullptr;
  if (delegated && delegated->isError()) return delegated;

  Exprs parts;
  for (const auto [position, member] : llvm::enumerate(type->members)) {
    SyntaxExprs none;
    const Expr* initial = nullptr;
    if (delegated) {
      Expr* part = make(Expr::Kind::Member, where, member.type, {delegated});
      part->member = position;
      initial = part;
    } else if (const syntax::Expr* given = initializerOf(syntax, member.name)) {
      initial = initializer(*given, member.type);
    } else {
      initial =
          hasDefaults(type) ? defaultOf(type, position, where) : fillFrom(none, member.type, where);
    }
    parts.push_back(hold(member.name, initial));
    if (parts.back()->isError()) return invalid();
    members.names[member.name] = members.names["this->" + member.name] = parts.back()->variable;
  }
  return make(Expr::Kind::Construct, where, type, std::move(parts));
}

}  // namespace brcc::sema
