// Brace lists, which may leave out inner braces as in C, strings, and constructors.
#include "sema/checker.h"
#include "sema/constants.h"
#include "sema/literals.h"
#include "support/limits.h"

namespace brcc::sema {
namespace {

bool isList(const syntax::Expr& expr) { return expr.kind == syntax::Expr::Kind::List; }

bool isStringFor(const syntax::Expr& expr, const Type& type) {
  return expr.kind == syntax::Expr::Kind::String && type.isArray() && type.element->size == 1 &&
         isInteger(type.element->scalar) && type.element->isScalar();
}

size_t partCount(const Type& type) {
  return type.isArray() ? type.count : type.isRecord() ? type.members.size() : type.width;
}

}  // namespace

/// An item is tried against each level of the type that it may initialise, but checked only once.
const Expr* Checker::checkedOnce(const syntax::Expr& item) {
  const Expr* checked = value(item);
  return checkedItems_[&item] = checked;
}

const Expr* Checker::initializer(const syntax::Expr& syntax, const Type* type) {
  if (type->isError()) return invalid();
  if (syntax.kind == syntax::Expr::Kind::Call && syntax.text.empty())
    return constructor(syntax, type);
  if (isStringFor(syntax, *type)) return characters(syntax, type);
  if (!isList(syntax)) return convert(value(syntax), type);
  if (const Expr* made = construct(type, syntax.operands, syntax.location)) return made;
  llvm::ArrayRef<const syntax::Expr*> items = syntax.operands;
  if (items.size() == 1 && type->isRecord() && !isList(*items[0]) &&
      checkedOnce(*items[0])->type == type) {
    return checkedOnce(*items[0]);
  }
  if (items.size() == 1 && isStringFor(*items[0], *type)) return characters(*items[0], type);
  const Expr* filled = fillFrom(items, type, syntax.location);
  if (items.empty() || filled->isError()) return filled;
  return error(items.front()->location, Diag::ComponentCount, type->name, partCount(*type),
               partCount(*type) + items.size());
}

/// Takes one value of the type from the front of a list, and always at least one item.
const Expr* Checker::initializeFrom(llvm::ArrayRef<const syntax::Expr*>& items, const Type* type) {
  const syntax::Expr& first = *items.front();
  if (isList(first) || isStringFor(first, *type)) {
    items = items.drop_front();
    return initializer(first, type);
  }
  const Expr* item = checkedOnce(first);
  const bool fitsWhole =
      type->isNumeric() ? type->isScalar() || !item->type->isScalar() : item->type == type;
  if (!fitsWhole && !item->isError() && !convertingConstructor(item, type, /*isExplicit=*/false))
    return fillFrom(items, type, first.location);
  items = items.drop_front();
  return convert(item, type);
}

/// Takes the parts of a value from the front of a list.
const Expr* Checker::fillFrom(llvm::ArrayRef<const syntax::Expr*>& items, const Type* type,
                              Location where) {
  type = types_.valueType(type);
  if (items.empty() && hasDefaultConstructor(type)) {
    if (const Expr* made = construct(type, {}, where)) return made;
  }
  Exprs parts;
  for (size_t filled = 0; filled < partCount(*type) && !items.empty(); ++filled) {
    const Type* part = type->isArray() ? type->element : nullptr;
    if (type->isRecord()) part = type->members[filled].type;
    if (type->isNumeric()) {
      // A vector may be made of shorter ones: {v.xy, 0, 1}.
      const size_t offered = isList(*items.front()) ? 1 : checkedOnce(*items.front())->type->width;
      const size_t width = std::clamp<size_t>(offered, 1, type->width - filled);
      part = types_.numeric(type->scalar, width);
      filled += width - 1;
    }
    parts.push_back(initializeFrom(items, part));
  }
  while (hasDefaults(type) && parts.size() < partCount(*type)) {
    parts.push_back(defaultOf(type, parts.size(), where));
    if (parts.back()->isError()) break;
  }
  if (llvm::any_of(parts, std::mem_fn(&Expr::isError))) return invalid();
  return make(Expr::Kind::Construct, where, type, std::move(parts));
}

/// A string as an array of that type, or as one of just its length if the type is null.
const Expr* Checker::characters(const syntax::Expr& string, const Type* type) {
  const std::optional<std::string> text = parseString(string.text);
  if (!text) return error(string.location, Diag::BadLiteral, string.text);
  if (!type) type = types_.array(types_.numeric(Scalar::Char), text->size() + 1);
  if (text->size() > type->count) {
    return error(string.location, Diag::ComponentCount, type->name, type->count, text->size());
  }
  const Scalar scalar = type->element->scalar;
  Exprs parts;
  for (const char byte : *text)
    parts.push_back(integer(wrap(byte, scalar), scalar, string.location));
  return make(Expr::Kind::Construct, string.location, type, std::move(parts));
}

const Expr* Checker::unnamedTable(llvm::StringRef name, const Expr* initial) {
  if (initial->isError()) return initial;
  Variable& table = program_.variables.emplace_back();
  table.name = name;
  table.location = initial->location;
  table.type = initial->type;
  table.isConst = true;
  table.isAtFileScope = !function_;
  define(table, initial);
  if (table.storage != Variable::Storage::Table) return initial;
  return use(table, table.location);
}

bool Checker::hasDefaults(const Type* type) const {
  while (type->isArray()) type = type->element;
  return analyzer_.defaults_.contains(type);
}

/// What a member or an element is when a list leaves it out. A default member initialiser is
/// checked only now, since the host may have any C++ there.
const Expr* Checker::defaultOf(const Type* type, size_t part, Location where) {
  llvm::ArrayRef<const syntax::Expr*> none;
  if (type->isArray()) return fillFrom(none, type->element, where);
  const Type::Member& member = type->members[part];
  const Analyzer::Defaults& defaults = analyzer_.defaults_.find(type)->second;
  const syntax::Expr* given = defaults.members[part];
  if (!given) return fillFrom(none, member.type, where);
  // One may name its own struct.
  if (analyzer_.resolutionDepth_ == limits::kNesting) {
    return error(given->location, Diag::TooDeep, limits::kNesting);
  }
  const llvm::SaveAndRestore deeper(analyzer_.resolutionDepth_, analyzer_.resolutionDepth_ + 1);
  Checker declarer(analyzer_, *defaults.scope);
  return declarer.unnamedTable(member.name, declarer.initializer(*given, member.type));
}

const Expr* Checker::constructor(const syntax::Expr& call, const Type* type) {
  type = types_.valueType(type);
  if (call.operands.size() == 1 && !type->isRecord()) {
    return convert(value(*call.operands[0]), type, /*isExplicit=*/true);
  }
  if (call.operands.size() == 1 && !isList(*call.operands[0])) {
    if (const Expr* only = checkedOnce(*call.operands[0]); only->type == type) return only;
  }
  if (!type->isNumeric()) {
    syntax::Expr list = call;
    list.kind = syntax::Expr::Kind::List;
    return initializer(list, type);
  }
  Exprs parts;
  unsigned width = 0;
  for (const syntax::Expr* operand : call.operands) {
    const Expr* part = numeric(*operand, type->name);
    if (part->isError()) return part;
    width += part->type->width;
    parts.push_back(convert(part, types_.numeric(type->scalar, part->type->width)));
  }
  if (width != type->width && !parts.empty()) {
    return error(call.location, Diag::ComponentCount, type->name, type->width, width);
  }
  return make(Expr::Kind::Construct, call.location, type, std::move(parts));
}

}  // namespace brcc::sema
