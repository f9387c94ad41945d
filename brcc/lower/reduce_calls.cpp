// What BodyLowering does differently in a fold of terms, and the steps of a scan. See Note [Partial
// results] in accumulators.h.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lower/accumulators.h"

namespace brcc::lower {

using ir::Scalar;
using ir::Value;
using ir::Values;
using sema::Role;

bool BodyLowering::isAccumulator(const sema::Expr& expr) {
  const sema::Variable* root = sema::rootOf(expr);
  return accumulators_ && root && accumulators_->owns(frame_->bindings.lookup(root).place);
}

std::optional<Values> BodyLowering::extremum(const sema::Expr& expr) {
  if (!accumulators_) return std::nullopt;
  const auto found = accumulators_->updates().extrema.find(&expr);
  // The same kernel may also be called on a variable that is no accumulator.
  if (found == accumulators_->updates().extrema.end() || !isAccumulator(*found->second.target))
    return std::nullopt;
  const Updates::Extremum& update = found->second;
  std::array<Values, 2> operands = {value(*expr.operands[0]), value(*expr.operands[1])};
  const Scalar cell = valueScalar(leavesOf(*update.target->type)[update.firstLeaf].scalar);
  if (ir::isFloat(cell)) {
    const Place target = place(*update.target);
    ifRunning(
        [&] { accumulators_->markExtremes(target, update.firstLeaf, operands[update.term]); });
  }

  const bool isMin = update.operation == Operation::Min;
  Values results;
  for (auto [own, term] : llvm::zip(operands[1 - update.term], operands[update.term])) {
    // C would compare a signed cell with an unsigned term as unsigned, where its far end is none.
    const Scalar common = own->scalar();
    if (ir::isInteger(cell) && ir::isSigned(cell) && ir::isInteger(common)) {
      const Scalar ordered = ir::integerOf(ir::bitsOf(common), /*isSigned=*/true);
      own = b.convert(own, ordered);
      term = b.convert(term, ordered);
    }
    if (expr.kind == sema::Expr::Kind::Builtin) {
      results.push_back(b.convert(isMin ? b.min(own, term) : b.max(own, term), common));
      continue;
    }
    // However the comparison is written, NaN never wins.
    const Value* wins = isMin ? b.lt(term, own) : b.lt(own, term);
    results.push_back(update.whenTermWins ? wins : b.bitNot(wins));
  }
  return results;
}

Values BodyLowering::invoke(const sema::Expr& call, llvm::ArrayRef<Binding> arguments) {
  const sema::Function& callee = *call.function;
  if (call.purpose != sema::Expr::Purpose::Run) return scanStep(call, arguments), Values();
  if (!accumulators_ || !accumulators_->updates().operatorCalls.contains(&call))
    return run(callee, arguments);
  const Place& target = arguments[parameterWith(callee, Role::Accumulator)].place;
  if (!accumulators_->owns(target)) return run(callee, arguments);

  const Place& term = arguments[parameterWith(callee, Role::Input)].place;
  state_.branch(
      accumulators_->hasTerm(target),
      [&] {
        const llvm::SaveAndRestore<Accumulators*> plain(accumulators_, nullptr);
        return run(callee, arguments);
      },
      [&] { return state_.write(target, state_.read(term)), Values(); });
  accumulators_->markTerm(target);
  return {};
}

Values BodyLowering::applyOperator(const sema::Function& caller, llvm::ArrayRef<Binding> bindings,
                                   const sema::Expr& call, const Values& earlier,
                                   const Values& later) {
  const size_t registers = state_.registerCount();
  const llvm::SaveAndRestore<Accumulators*> plain(accumulators_, nullptr);
  Frame frame = frameFor(caller, bindings);
  const llvm::SaveAndRestore enter(frame_, &frame);

  const sema::Function& callee = *call.function;
  std::vector<Binding> arguments;
  for (const auto [parameter, argument] : llvm::zip(callee.parameters, call.operands)) {
    if (parameter->isIndexed()) {
      arguments.push_back(indexed(*argument));
      continue;
    }
    const Values given = parameter->role == Role::Accumulator ? earlier
                         : parameter->role == Role::Input     ? later
                                                              : value(*argument);
    arguments.push_back({state_.temporary(*parameter->type, parameter->name, given)});
  }
  run(callee, arguments);
  Values joined = state_.read(arguments[parameterWith(callee, Role::Accumulator)].place);
  state_.dropRegisters(registers);
  return joined;
}

void BodyLowering::scanStep(const sema::Expr& call, llvm::ArrayRef<Binding> arguments) {
  const sema::Function& callee = *call.function;
  const bool begins = call.purpose == sema::Expr::Purpose::Begin;
  if (!callee.isReduce || reducers_.at(&callee).joinsElements) {
    if (!begins) run(callee, arguments);
    return;
  }
  const Updates& updates = *reducers_.at(&callee).updates;
  const size_t resultAt = parameterWith(callee, Role::Accumulator);
  const Place& result = arguments[resultAt].place;
  Accumulators own(b, *this, callee, updates, arguments.vec());
  if (!begins) {
    const Values later = own.resume(state_.read(arguments[1 - resultAt].place));
    return state_.write(result, own.finish(own.join(own.resume(state_.read(result)), later)));
  }
  own.reset();
  std::vector<Binding> bindings = arguments.vec();
  bindings[resultAt].place = own.places()[0];
  const llvm::SaveAndRestore enter(accumulators_, &own);
  run(callee, bindings);
  state_.write(result, own.finish(own.read()));
}

}  // namespace brcc::lower
