// Enums. Each is an integer type: the one that it names, or else the one that C++ promotes it to,
// which has its size and holds all its values.
#include <llvm/Support/SaveAndRestore.h>

#include "sema/checker.h"
#include "sema/constants.h"

namespace brcc::sema {
namespace {

bool isNegative(Constant constant) { return isSigned(constant.scalar) && constant.value < 0; }

bool fits(Constant constant, Scalar scalar) {
  const Constant converted{wrap(constant.value, scalar), scalar};
  return converted.value == constant.value && isNegative(converted) == isNegative(constant);
}

std::optional<Scalar> firstThatHolds(llvm::ArrayRef<Constant> values) {
  for (const Scalar scalar : {Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong}) {
    if (llvm::all_of(values, [&](Constant each) { return fits(each, scalar); })) return scalar;
  }
  return std::nullopt;
}

/// The next value keeps its type for as long as it fits. Nothing follows the greatest `ulong`.
std::optional<Constant> successor(Constant constant) {
  if (constant.value == -1 && !isNegative(constant)) return std::nullopt;
  Constant next{wrap(static_cast<uint64_t>(constant.value) + 1, Scalar::Long),
                isNegative(constant) ? Scalar::Long : Scalar::ULong};
  next.scalar =
      fits(next, constant.scalar) ? constant.scalar : firstThatHolds(next).value_or(next.scalar);
  return next;
}

}  // namespace

std::vector<std::string> namesOfEnumerator(const syntax::TypeSpecifier& specifier,
                                           const syntax::Enumerator& enumerator) {
  std::vector<std::string> names;
  if (!specifier.isScoped) names.push_back(enumerator.name.text);
  if (!specifier.name.text.empty())
    names.push_back(specifier.name.text + "::" + enumerator.name.text);
  return names;
}

/// The values with the types that they have between the braces: `fixed`, or else their own.
std::vector<Constant> Checker::enumerators(const syntax::TypeSpecifier& specifier,
                                           const Type* fixed) {
  Scope inside{scope_, {}};
  const llvm::SaveAndRestore enter(scope_, &inside);
  std::vector<Constant> values;
  for (const syntax::Enumerator& enumerator : specifier.enumerators) {
    const syntax::Name& name = enumerator.name;
    std::optional<Constant> next =
        values.empty() ? Constant{0, Scalar::Int} : successor(values.back());
    if (enumerator.value) {
      const Expr* given = value(*enumerator.value);
      const std::optional<int64_t> number = evaluateInteger(*given);
      if (!number && !given->isError()) error(given->location, Diag::NotConstant, "an enumerator");
      next = number ? Constant{*number, given->type->scalar} : Constant{0, Scalar::Int};
    }
    if (!next || (fixed && !fits(*next, fixed->scalar))) {
      error(name.location, Diag::EnumeratorRange, name.text,
            fixed ? "'" + fixed->name + "'" : "64 bits");
      next = Constant{0, Scalar::Int};
    }
    values.push_back({next->value, fixed ? fixed->scalar : next->scalar});
    inside.names[name.text] = values.back();
    inside.names[specifier.name.text + "::" + name.text] = values.back();
  }
  return values;
}

const Type* Checker::enumeration(const syntax::Declaration& declaration) {
  const syntax::TypeSpecifier& specifier = declaration.type;
  const Type* type = specifier.isScoped ? types_.numeric(Scalar::Int) : nullptr;
  if (!specifier.underlying.text.empty()) {
    type = namedType(specifier.underlying);
    if (!type->isIntegral() || !type->isScalar()) {
      if (!type->isError()) {
        error(specifier.underlying.location, Diag::WrongKindOfName, specifier.underlying.text,
              "an integer type, which an enum needs");
      }
      type = nullptr;
    }
  }
  const std::vector<Constant> values = enumerators(specifier, type);
  if (!type) {
    const std::optional<Scalar> scalar = firstThatHolds(values);
    if (!scalar) {
      const syntax::Name& negative =
          specifier.enumerators[llvm::find_if(values, isNegative) - values.begin()].name;
      error(negative.location, Diag::EnumeratorRange, negative.text, "one type with the others");
    }
    type = types_.numeric(scalar.value_or(Scalar::Long));
  }
  const std::string typeName = nameOfDefinedType(declaration);
  const Type* named = typeName.empty() ? nullptr : types_.enumeration(typeName, type->scalar);
  for (const auto [enumerator, constant] : llvm::zip(specifier.enumerators, values)) {
    for (const std::string& name : namesOfEnumerator(specifier, enumerator)) {
      declare({name, enumerator.name.location}, Constant{constant.value, type->scalar, named});
    }
  }
  return named ? named : type;
}

}  // namespace brcc::sema
