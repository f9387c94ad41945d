#include "lower/cell_names.h"

#include <llvm/ADT/STLExtras.h>

#include "lower/layout.h"

namespace brcc::lower {
namespace {

using sema::Expr;
using Kind = sema::Expr::Kind;

bool areAlike(const Expr* a, const Expr* b) {
  const auto key = [](const Expr* e) {
    return std::tie(e->kind, e->type, e->op, e->builtin, e->variable, e->function, e->member,
                    e->components, e->integer, e->floating);
  };
  return key(a) == key(b) && std::ranges::equal(a->operands, b->operands, areAlike);
}

CellNames slice(const CellNames& whole, size_t first, size_t count) {
  return llvm::ArrayRef(whole).slice(first, count).vec();
}

}  // namespace

bool hasEffect(const Expr& expr) {
  switch (expr.kind) {
  case Kind::Assign:
  case Kind::Exchange: return true;
  case Kind::Call:
    return reportsByItself(*expr.function) ||
           llvm::any_of(expr.function->parameters, [](const sema::Variable* parameter) {
             return parameter->isCopiedOut() || parameter->role == sema::Role::Scatter;
           });
  case Kind::Builtin:
    return sema::isAtomic(expr.builtin) || sema::writesSecondArgument(expr.builtin) ||
           expr.type->isVoid();
  default: return false;
  }
}

bool isPure(const Expr& expr) {
  return !hasEffect(expr) && llvm::all_of(expr.operands, [](auto* each) { return isPure(*each); });
}

bool isSameValue(const Expr& a, const Expr& b) { return areAlike(&a, &b) && isPure(a); }

bool CellName::operator==(const CellName& other) const {
  return first == other.first &&
         std::ranges::equal(subscripts, other.subscripts, [](auto& a, auto& b) {
           return a.stride == b.stride && (a.index == b.index || isSameValue(*a.index, *b.index));
         });
}

std::vector<unsigned> CellName::offsets() const {
  std::vector<unsigned> offsets = {0};
  for (const Subscript& subscript : subscripts) {
    for (const unsigned outer : std::exchange(offsets, {})) {
      for (unsigned i = 0; i < subscript.count; ++i)
        offsets.push_back(outer + i * subscript.stride);
    }
  }
  return offsets;
}

CellNames AccumulatorScope::cellsOf(const Expr& place) const {
  if (place.kind == Kind::Variable) return variables_.lookup(place.variable);
  if (!llvm::is_contained({Kind::Member, Kind::Swizzle, Kind::Index}, place.kind)) return {};
  const sema::Type& container = *place.operands[0]->type;
  const CellNames whole = cellsOf(*place.operands[0]);
  if (whole.empty()) return {};
  const size_t width = leafCount(*place.type);

  if (place.kind == Kind::Member) {
    size_t first = 0;
    for (unsigned i = 0; i < place.member; ++i) first += leafCount(*container.members[i].type);
    return slice(whole, first, width);
  }
  CellNames part;
  if (place.kind == Kind::Swizzle) {
    for (const unsigned component : place.components) part.push_back(whole[component]);
    return part;
  }
  const Expr& index = *place.operands[1];
  const auto count = static_cast<unsigned>(whole.size() / width);
  if (index.kind == Kind::Integer && index.integer < count)
    return slice(whole, index.integer * width, width);
  // The components of a swizzle need not be neighbours.
  const bool isInOrder = llvm::all_of(llvm::enumerate(whole), [&](const auto& each) {
    return each.value().first == whole[0].first + each.index();
  });
  if (firstUse(index) || !isInOrder) return {};
  part = slice(whole, 0, width);
  for (CellName& cell : part)
    cell.subscripts.push_back({&index, static_cast<unsigned>(width), count});
  return part;
}

const Expr* AccumulatorScope::firstUse(const Expr& expr) const {
  if (expr.kind == Kind::Variable && variables_.contains(expr.variable)) return &expr;
  for (const Expr* operand : expr.operands) {
    if (const Expr* use = firstUse(*operand)) return use;
  }
  return nullptr;
}

}  // namespace brcc::lower
