#include "sema/arguments.h"

#include <llvm/ADT/STLExtras.h>

namespace brcc::sema {
namespace {

Fit fitOfStorage(const Type* from, const Type* to, const TypeTable& types) {
  return from == to ? Fit::Exact : types.areAlike(from, to) ? Fit::Promotion : Fit::None;
}

Fit fitOfIndexed(const Variable& parameter, const Expr& given, const TypeTable& types) {
  const Indexable whole = indexableOf(given);
  const Variable* root = rootOf(given);
  const bool isWritable = root && root->role != Role::Gather && !root->isConst;
  if (whole.rank != parameter.sizes.size() || (parameter.role == Role::Scatter && !isWritable))
    return Fit::None;
  Fit fit = fitOfStorage(whole.element, parameter.type, types);
  const Type* array = given.type;
  for (const auto [axis, size] : llvm::enumerate(parameter.sizes)) {
    const bool isArray = !isWholeStream(given);
    const uint64_t length = isArray ? array->count : given.variable->sizes[axis];
    // As in C, the length of an array's rows must agree. A stream's sizes are only hints.
    if (size != 0 && length != 0 && size != length)
      fit = std::max(fit, isArray && axis != 0 ? Fit::None : Fit::Conversion);
    if (isArray) array = array->element;
  }
  return fit;
}

}  // namespace

bool isWholeStream(const Expr& expr) {
  return expr.kind == Expr::Kind::Variable && expr.variable->isIndexed();
}

Indexable indexableOf(const Expr& expr) {
  if (isWholeStream(expr))
    return {expr.variable->type, static_cast<unsigned>(expr.variable->sizes.size())};
  Indexable whole{expr.type, 0};
  for (; whole.element->isArray(); ++whole.rank) whole.element = whole.element->element;
  return whole;
}

const Type* typeForOverloads(const Expr& expr) {
  return expr.enumeration ? expr.enumeration : expr.type;
}

std::vector<const Type*> typesOf(llvm::ArrayRef<Argument> arguments) {
  std::vector<const Type*> types;
  for (const auto& [value, list] : arguments)
    types.push_back(list ? nullptr : isWholeStream(*value) ? value->variable->type : value->type);
  return types;
}

Fit fitOfNumbers(const Type& from, const Type& to) {
  if (&from == &to) return Fit::Exact;
  if (!from.isNumeric() || !to.isNumeric()) return Fit::None;
  if (to.isEnum) return Fit::Resize;
  if (from.width != to.width) {
    if (!from.isScalar()) return Fit::Resize;
    return from.scalar == to.scalar ? Fit::Spread : Fit::SpreadAndConversion;
  }
  const bool isPromotion = to.scalar == from.scalar || to.scalar == promote(from.scalar) ||
                           (from.scalar == Scalar::Float && to.scalar == Scalar::Double);
  return isPromotion ? Fit::Promotion : Fit::Conversion;
}

std::optional<Fit> fitByReference(const Variable& parameter, const Expr& given,
                                  const TypeTable& types) {
  if (parameter.isIndexed()) return fitOfIndexed(parameter, given, types);
  const Variable* root = rootOf(given);
  if (parameter.storage == Variable::Storage::Shared) {
    const bool isShared =
        root && root->storage == Variable::Storage::Shared && given.type->isArray();
    return isShared ? fitOfStorage(given.type->element, parameter.type->element, types) : Fit::None;
  }
  if (parameter.role != Role::Vout) return std::nullopt;
  const bool isVout = given.kind == Expr::Kind::Variable && root->role == Role::Vout;
  return isVout ? fitOfStorage(root->type, parameter.type, types) : Fit::None;
}

}  // namespace brcc::sema
