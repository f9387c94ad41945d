// The two steps that the library builds scans from, which plain calls cannot express for a fold of
// terms: `brook_begin(Op, element, result)` and `brook_join(Op, element, later, result)`. The
// second takes only the type of its element, from which a template is deduced. See Expr::Purpose.
#include <llvm/ADT/STLExtras.h>

#include "sema/checker.h"

namespace brcc::sema {
namespace {

/// The role of each parameter, of a function or of a template.
std::vector<Role> rolesOf(Callee callee) {
  std::vector<Role> roles;
  for (const syntax::Declaration* parameter : itemOf(callee).function->parameters)
    roles.push_back(Checker::roleOf(*parameter));
  return roles;
}

bool isResult(Role role) { return role == Role::Accumulator || role == Role::Output; }
bool isElement(Role role) { return role == Role::Input || role == Role::Constant; }

}  // namespace

const Expr* Checker::scanStep(const syntax::Expr& expr) {
  const bool begins = expr.text == "brook_begin";
  if ((!begins && expr.text != "brook_join") || expr.operands.size() != (begins ? 3 : 4))
    return nullptr;
  const auto given = templateArgument(*expr.operands[0]);
  const Expr* element = value(*expr.operands[1]);
  const Expr* result = value(*expr.operands.back());
  if (!given || element->isError() || !requireAssignable(*result)) return invalid();

  std::vector<Callee> candidates = calleesOf(symbolOf(*given));
  if (candidates.empty()) return nullptr;
  if (candidates.size() > 1) {
    const std::vector<Argument> arguments = {{element}, {result}};
    const std::vector<Match> best = bestOf(candidates, {}, arguments, Fit::Resize);
    if (best.size() != 1)
      return refuseCall({spell(*given), expr.location}, candidates, best, arguments);
    candidates = {best.front().callee};
  }
  auto* const* function = std::get_if<Function*>(&candidates.front());
  auto* const* pattern = std::get_if<Template*>(&candidates.front());
  const std::vector<Role> roles = rolesOf(candidates.front());
  if (roles.size() != 2 || llvm::none_of(roles, isResult) || llvm::none_of(roles, isElement)) {
    const syntax::Name& name = itemOf(candidates.front()).function->name;
    return error(name.location, Diag::CannotScan, name.text,
                 "a scan needs one input, one accumulator and no other parameter");
  }

  const size_t resultAt = isResult(roles[1]) ? 1 : 0;
  std::array<const Type*, 2> types = {element->type, element->type};
  types[resultAt] = result->type;
  const Function* callee = function ? *function : deduce(**pattern, {}, types, expr.location);
  if (!callee) return invalid();
  Exprs operands(2, begins ? argument(*callee, 1 - resultAt, element)
                           : convert(value(*expr.operands[2]), result->type));
  operands[resultAt] = argument(*callee, resultAt, result);
  Expr* call = make(Expr::Kind::Call, expr.location, types_.voidType(), std::move(operands));
  call->function = callee;
  call->purpose = begins ? Expr::Purpose::Begin : Expr::Purpose::Join;
  if (function_) function_->calls.push_back(call);
  return call;
}

}  // namespace brcc::sema
