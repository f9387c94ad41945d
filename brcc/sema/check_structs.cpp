// Definitions of structs, laid out as the host's compiler does.
#include <llvm/Support/MathExtras.h>

#include "sema/checker.h"
#include "support/limits.h"

namespace brcc::sema {

std::string Checker::nameOfDefinedType(const syntax::Declaration& declaration) const {
  const std::string& tag = declaration.type.name.text;
  const std::string& name =
      tag.empty() && declaration.isTypedef ? declaration.declarators.front().name.text : tag;
  return function_ || name.empty() ? name : viewpoint().space + name;
}

uint32_t Checker::alignment(SyntaxExprs operands) {
  uint32_t greatest = 1;
  for (const syntax::Expr* operand : operands) {
    const uint32_t each = operand->kind == syntax::Expr::Kind::TypeName
                              ? namedType({operand->text, operand->location})->alignment
                              : size(*operand, "an alignment", limits::kObjectBytes).value_or(1);
    if (llvm::isPowerOf2_32(each)) {
      greatest = std::max(greatest, each);
    } else {
      error(operand->location, Diag::WrongKindOfName, each, "a power of two, which alignas needs");
    }
  }
  return greatest;
}

const Type* Checker::record(const syntax::Declaration& declaration) {
  const std::string name = nameOfDefinedType(declaration);
  // The members see the types and constants that the struct declares.
  if (!function_ && !name.empty()) {
    Viewpoint& inside = analyzer_.viewpoints_.emplace_back(viewpoint());
    inside.space = name + "::";
    analyzer_.structScopes_.push_back({.viewpoint = &inside});
  }
  const llvm::SaveAndRestore enter(
      scope_, function_ || name.empty() ? scope_ : &analyzer_.structScopes_.back());
  Scope* lasting = scope_;
  if (!function_ && name.empty())
    lasting = &analyzer_.structScopes_.emplace_back(Scope{.viewpoint = &viewpoint()});

  std::vector<Type::Member> members;
  Analyzer::Defaults defaults{lasting, {}};
  bool hasAnyDefault = false;
  bool isSound = true;
  for (const syntax::Declaration* group : declaration.type.members) {
    if (group->qualifiers.isStatic) continue;
    const Type* base = specifier(*group);
    for (const syntax::Declarator& declarator : group->declarators) {
      const auto [text, location] = declarator.name;
      const Type* type = declarator.isReference ? error(location, Diag::Pointer)->type
                                                : declaredType(base, declarator);
      if (llvm::is_contained(llvm::map_range(members, std::mem_fn(&Type::Member::name)), text))
        type = error(location, Diag::Redefinition, text)->type;
      isSound &= !type->isError();
      members.push_back({text, type, 0, alignment(group->qualifiers.alignments)});
      defaults.members.push_back(declarator.initializer);
      hasAnyDefault |= declarator.initializer || hasDefaults(type);
    }
  }
  if (!isSound) return types_.error();
  const Location where = declaration.type.name.location;
  if (members.empty()) return error(where, Diag::BadDeclaration, name, "has no members")->type;
  const Type* type =
      types_.record(name, std::move(members), alignment(declaration.type.alignments));
  if (!function_) attachConstructors(type);
  if (hasAnyDefault || hasDefaultConstructor(type)) analyzer_.defaults_[type] = std::move(defaults);
  if (type->size <= limits::kObjectBytes) return type;
  return error(where, Diag::TooLarge, name, limits::kObjectBytes)->type;
}

}  // namespace brcc::sema
