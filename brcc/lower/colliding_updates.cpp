// `counts[bin]++` means that every instance counts, so an update of a scatter is atomic, unless its
// index shows that each instance has the element to itself.
#include <llvm/Support/SaveAndRestore.h>

#include "lower/body.h"
#include "lower/cell_tracer.h"

namespace brcc::lower {
namespace {

using ir::AtomicKind;
using ir::Op;
using ir::Values;
using Kind = sema::Expr::Kind;

/// How an index differs between instances. A later one overrides an earlier one.
enum class Spread : uint8_t { None, ByRow, ByPosition, Unknown };

class SpreadFinder {
public:
  Spread of(const ir::Value* value) {
    // A loop's counter is taken to be the same everywhere. Alone, it counts as a collision.
    if (value->kind != ir::Value::Kind::Result) return Spread::None;
    if (const auto known = found_.find(value); known != found_.end()) return known->second;
    const Spread spread = ofResult(*value->definer);
    return found_[value] = spread;
  }

private:
  Spread ofResult(const ir::Instruction& instruction) {
    if (instruction.op == Op::Position)
      return instruction.axis() == 0 ? Spread::ByPosition : Spread::ByRow;
    if (!instruction.blocks.empty() || instruction.op == Op::LocalId ||
        instruction.op == Op::Atomic)
      return Spread::Unknown;
    if (instruction.memory && !instruction.memory->isReadOnly) return Spread::Unknown;
    Spread spread = Spread::None;
    for (const ir::Value* operand : instruction.operands) spread = std::max(spread, of(operand));
    return spread == Spread::None || keepsApart(instruction) ? spread : Spread::Unknown;
  }

  /// Min and Max are how every index is clamped, and a write that needed that is dropped.
  static bool keepsApart(const ir::Instruction& instruction) {
    if (instruction.op == Op::Mul) return ir::isInteger(instruction.results[0]->scalar());
    return llvm::is_contained(
        {Op::Add, Op::Sub, Op::Neg, Op::Shl, Op::Convert, Op::Coordinate, Op::Min, Op::Max},
        instruction.op);
  }

  llvm::DenseMap<const ir::Value*, Spread> found_;
};

const sema::Expr& unconverted(const sema::Expr& expr) {
  return expr.kind == Kind::Convert ? unconverted(*expr.operands[0]) : expr;
}

std::optional<AtomicKind> atomicFor(syntax::Operator op) {
  switch (op) {
  case syntax::Operator::Add:
  case syntax::Operator::Subtract: return AtomicKind::Add;
  case syntax::Operator::BitAnd: return AtomicKind::And;
  case syntax::Operator::BitOr: return AtomicKind::Or;
  default: return std::nullopt;
  }
}

/// Whether an atomic on the stored type gives what arithmetic in `computed` would.
bool hasAtomic(const sema::Type& stored, const sema::Type& computed) {
  if (!stored.isNumeric() || stored.width != computed.width) return false;
  return sema::isInteger(stored.scalar)
             ? sema::isInteger(computed.scalar)
             : stored.scalar != sema::Scalar::Bool && computed.scalar == stored.scalar;
}

/// Whether a call gives the assignment's old value with a term added to each number.
bool addsToEachLeaf(const sema::Expr& call, llvm::ArrayRef<Leaf> leaves) {
  return llvm::all_of(llvm::enumerate(leaves), [&](const auto& each) {
    const auto origins = [&](const sema::Expr& part) -> std::optional<Traces> {
      if (part.kind != Kind::OldValue) return std::nullopt;
      Traces traces(leaves.size(), Trace{true});
      traces[each.index()].operation = Operation::None;
      return traces;
    };
    const auto operation =
        CellTracer(each.value().scalar, origins).traceOf(call, each.index()).operation;
    return operation == Operation::Add || operation == Operation::None;
  });
}

}  // namespace

/// `+=` on a struct whose operator adds member by member. The terms are what it makes of zeros.
std::optional<Values> BodyLowering::collidingSum(const sema::Expr& expr, const Place& target) {
  const std::vector<Leaf> leaves = leavesOf(*expr.type);
  const auto isAtomic = [](const Leaf& leaf) {
    sema::Type number;
    number.kind = sema::Type::Kind::Numeric;
    number.scalar = leaf.scalar;
    return !sema::isPackedFloat(leaf.scalar) && hasAtomic(number, number);
  };
  if (!llvm::all_of(leaves, isAtomic) || !addsToEachLeaf(*expr.operands[1], leaves) ||
      SpreadFinder().of(target.index) == Spread::ByPosition)
    return std::nullopt;

  const Place zeros = state_.allocate(*expr.type, expr.type->name);
  const llvm::SaveAndRestore enter(assigned_, &zeros);
  const Values terms = value(*expr.operands[1]);
  b.setLocation(expr.location);
  return ifRunning(*expr.type, [&] {
    Values results;
    for (const auto [leaf, term] : llvm::enumerate(terms)) {
      const Place cell = state_.swizzle(target, static_cast<unsigned>(leaf), *expr.type);
      const ir::Value* old = state_.atomic(AtomicKind::Add, cell, term);
      results.push_back(expr.kind == Kind::Exchange ? old : b.add(old, term));
    }
    return results;
  });
}

std::optional<Values> BodyLowering::collidingUpdate(const sema::Expr& expr, const Place& target) {
  if (target.stream && expr.type->isRecord() && expr.operands[1]->kind == Kind::Call)
    return collidingSum(expr, target);
  const sema::Expr& update = unconverted(*expr.operands[1]);
  if (!target.stream || update.kind != Kind::Binary ||
      unconverted(*update.operands[0]).kind != Kind::OldValue)
    return std::nullopt;
  const std::optional<AtomicKind> kind = atomicFor(update.op);
  const bool isFixed = llvm::any_of(
      target.stream->leaves, [](const Leaf& leaf) { return sema::isPackedFloat(leaf.scalar); });
  if (!kind || isFixed || !hasAtomic(*expr.type, *update.type) ||
      SpreadFinder().of(target.index) == Spread::ByPosition)
    return std::nullopt;

  const Values changes = value(*update.operands[1]);
  b.setLocation(expr.location);
  return ifRunning(*expr.type, [&] {
    Values results;
    for (const auto [component, change] : llvm::enumerate(changes)) {
      const ir::Scalar stored = valueScalar(expr.type->scalar);
      const bool subtracts = update.op == syntax::Operator::Subtract;
      const ir::Value* term = b.convert(subtracts ? b.unary(Op::Neg, change) : change, stored);
      const Place cell = state_.swizzle(target, static_cast<unsigned>(component), *expr.type);
      const ir::Value* old = state_.atomic(*kind, cell, term);
      const ir::Value* fresh =
          arithmetic_.binary(update.op, b.convert(old, change->scalar()), change);
      results.push_back(expr.kind == Kind::Exchange ? old : b.convert(fresh, stored));
    }
    return results;
  });
}

}  // namespace brcc::lower
