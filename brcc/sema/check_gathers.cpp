// The built-ins that take a whole gather, scatter or array.
#include "sema/checker.h"

namespace brcc::sema {

const Expr* Checker::gatherBuiltin(Builtin builtin, const syntax::Expr& expr) {
  constexpr unsigned kMostSampledAxes = 3;
  const Expr* whole = expression(*expr.operands[0]);
  if (whole->isError()) return whole;
  const auto [stored, rank] = indexableOf(*whole);
  const auto refuse = [&](size_t position, const std::string& wanted) {
    return error(expr.operands[position]->location, Diag::BadArgument, position + 1, expr.text,
                 wanted);
  };
  const auto call = [&](const Type* type, Exprs operands) {
    Expr* node = make(Expr::Kind::Builtin, expr.location, type, std::move(operands));
    node->builtin = builtin;
    return node;
  };

  if (builtin == Builtin::Extent) {
    if (rank == 0 || rank > brook::abi::kMaxRank)
      return refuse(0, "a gather, a scatter or an array, of up to 4 dimensions");
    const Type* type = types_.numeric(Scalar::Int, 4);
    if (isWholeStream(*whole) || whole->type->count == 0) return call(type, {whole});
    // An array's are constants, and like `sizeof` they do not evaluate it.
    Exprs extents(type->width - rank, integer(1, Scalar::Int, expr.location));
    for (const Type* array = whole->type; array->isArray(); array = array->element)
      extents.insert(extents.begin(), integer(array->count, Scalar::Int, expr.location));
    return make(Expr::Kind::Construct, expr.location, type, std::move(extents));
  }
  const Type* element = types_.valueType(stored);
  if (rank == 0 || rank > kMostSampledAxes || !element->isNumeric() || element->isIntegral())
    return refuse(0, "a gather of floats with 1 to 3 dimensions");
  const Expr* at = numeric(*expr.operands[1], expr.text);
  if (at->isError()) return at;
  if (at->type->width < rank) return refuse(1, llvm::formatv("{0} coordinates", rank));
  const bool isPrecise =
      at->type->scalar == Scalar::Double || (element->scalar == Scalar::Double && at->isFlexible);
  const Type* position = types_.numeric(isPrecise ? Scalar::Double : Scalar::Float, rank);
  return call(element, {whole, convert(at, position, /*isExplicit=*/true)});
}

}  // namespace brcc::sema
