// The operators that programs define for their structs and enums. Each use becomes a call.
#include "sema/checker.h"

namespace brcc::sema {
namespace {

constexpr llvm::StringLiteral kPrefix = "operator";
constexpr llvm::StringLiteral kUnary[] = {"+", "-", "!", "~"};
constexpr llvm::StringLiteral kArithmetic[] = {"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"};
constexpr llvm::StringLiteral kTests[] = {"==", "!=", "<", "<=", ">", ">=", "&&", "||"};

bool isUsers(const Type* type) { return type->isRecord() || type->isEnum; }

}  // namespace

bool isOperator(llvm::StringRef name) {
  return name.consume_front(kPrefix) && name.find_first_of("+-*/%&|^~!<>=[(,") == 0;
}

void Checker::checkOperator(const Function& function) {
  const llvm::StringRef name = function.item->function->name.text;
  const llvm::StringRef symbol = name.drop_front(kPrefix.size());
  const auto refuse = [&](const char* why) {
    error(function.location, Diag::BadOperator, name, why);
  };
  const auto& parameters = function.parameters;
  const bool updates = symbol.ends_with("=") && llvm::is_contained(kArithmetic, symbol.drop_back());
  const bool mayBeUnary = llvm::is_contained(kUnary, symbol);
  const bool mayBeBinary =
      updates || llvm::is_contained(kArithmetic, symbol) || llvm::is_contained(kTests, symbol);
  if (symbol == "++" || symbol == "--")
    return refuse("cannot be defined; it follows from '+' or '-' with the integer 1");
  if (!mayBeUnary && !mayBeBinary) return refuse("cannot be defined; give the kernel a name");
  if (!(parameters.size() == 1 && mayBeUnary) && !(parameters.size() == 2 && mayBeBinary)) {
    return refuse(!mayBeBinary ? "takes one operand"
                  : mayBeUnary ? "takes one operand or two"
                               : "takes two operands");
  }
  if (llvm::any_of(parameters, [](const Variable* each) { return each->type->isError(); })) return;
  for (const auto [position, parameter] : llvm::enumerate(parameters)) {
    if (updates && position == 0) {
      if (parameter->role != Role::Output) return refuse("needs 'out' on its first operand");
    } else if (parameter->isIndexed() || parameter->isCopiedOut() || parameter->type->isArray()) {
      return refuse("takes its operands by value");
    }
  }
  // An instance of a template is made only for operands that are the user's.
  if (function.item->function->templateParameters.empty() &&
      llvm::none_of(parameters, [](const Variable* each) { return isUsers(each->type); })) {
    refuse("needs a struct or an enum as an operand; numbers and vectors keep their own");
  }
}

const Expr* Checker::userOperator(llvm::StringRef symbol, const Exprs& operands, Location where,
                                  bool isOptional) {
  if (llvm::any_of(operands, std::mem_fn(&Expr::isError)) ||
      llvm::none_of(operands, [](const Expr* each) { return isUsers(typeForOverloads(*each)); })) {
    return nullptr;
  }
  const syntax::Name name{(kPrefix + symbol).str(), where};
  std::vector<Argument> given;
  for (const Expr* operand : operands) given.push_back({operand});
  const auto visible = lookUp(name, Sought::NoValue);
  std::vector<Callee> candidates = visible ? calleesOf(*visible) : std::vector<Callee>();
  addAssociated(name, given, candidates);

  if (llvm::any_of(operands, [](const Expr* each) { return each->type->isRecord(); })) {
    const std::vector<Match> best = bestOf(candidates, {}, given, Fit::Constructor);
    if (!best.empty()) return callBest(name, candidates, best, {}, given);
    return isOptional ? nullptr : refuseOperator(name, candidates, given);
  }
  // An enum is a number too, so only an operator that names the enum comes before the built-in one.
  llvm::erase_if(candidates, [](Callee each) { return std::holds_alternative<Template*>(each); });
  const std::vector<Match> best = bestOf(candidates, {}, given, Fit::SpreadAndConversion);
  return best.empty() ? nullptr : callBest(name, candidates, best, {}, given);
}

const Expr* Checker::userBinary(Operator op, const Expr* left, const Expr* right, Location where) {
  const Exprs operands{left, right};
  if (op != Operator::NotEqual) return userOperator(spell(op), operands, where);
  if (const Expr* call = userOperator("!=", operands, where, /*isOptional=*/true)) return call;
  const Expr* equal = userOperator("==", operands, where, /*isOptional=*/true);
  if (!equal) return userOperator("!=", operands, where);
  const Expr* no = integer(0, Scalar::Bool, where);
  return binary(Operator::Equal, requireNumeric(equal, where, "!="), no, where);
}

/// Null if nothing looks as if it had been meant for these operands.
const Expr* Checker::refuseOperator(const syntax::Name& name, llvm::ArrayRef<Callee> candidates,
                                    llvm::ArrayRef<Argument> arguments) {
  const KernelSource& source = analyzer_.source_;
  const HostName* host = findIn(source.hostNames, name.text);
  for (const Type* type : typesOf(arguments)) {
    if (const auto method = source.obstacles.find(type->name + "::" + name.text);
        method != source.obstacles.end() && candidates.empty()) {
      error(name.location, Diag::MethodCall, name.text, type->name);
      return error(method->second.location, Diag::DeclaredHere, name.text);
    }
    if (!host) host = findIn(source.hostNames, spaceOf(type->name).str() + name.text);
  }
  if (!candidates.empty()) return refuseCall(name, candidates, {}, arguments);
  return host ? hostsName(name, *host, Use::Call) : nullptr;
}

}  // namespace brcc::sema
