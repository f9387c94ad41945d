#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>

#include "ir/launch.h"
#include "lower/body.h"

namespace brcc::lower {
namespace {

using ir::AtomicKind;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;
using sema::Builtin;
using sema::Operator;
using Kind = sema::Expr::Kind;

constexpr std::pair<Builtin, AtomicKind> kAtomics[] = {
    {Builtin::AtomicAdd, AtomicKind::Add},
    {Builtin::AtomicMin, AtomicKind::Min},
    {Builtin::AtomicMax, AtomicKind::Max},
    {Builtin::AtomicAnd, AtomicKind::And},
    {Builtin::AtomicOr, AtomicKind::Or},
    {Builtin::AtomicExchange, AtomicKind::Exchange},
    {Builtin::AtomicCompareExchange, AtomicKind::CompareExchange},
};

}  // namespace

const Value* isPadding(ir::Builder& b, const sema::Type& type, const Values& values) {
  if (type.width < 2 || type.scalar != sema::Scalar::Float) return b.boolean(false);
  const Value* areInfinite = b.boolean(true);
  for (const Value* each : values) areInfinite = b.bitAnd(areInfinite, b.eq(each, HUGE_VAL));
  return areInfinite;
}

Coordinates BodyLowering::positionIn(const Slot& input) {
  Coordinates at = position();
  for (unsigned axis = 0; axis < at.size(); ++axis) {
    const Value* extent = SlotAccess(b, input).extent(axis);
    const Value* domain = ir::LaunchValues(b.context()).extent(axis);
    at[axis] = b.pure(Op::Resize, Scalar::U32, {at[axis], extent, domain});
  }
  return at;
}

Place BodyLowering::table(const sema::Variable& variable) {
  if (const auto known = tables_.find(&variable); known != tables_.end()) return known->second;
  const Values values = [&] {
    const llvm::SaveAndRestore mode(arithmetic_.followsHost, variable.isAtFileScope);
    const auto muted = observer_.mute();
    return value(*variable.initializer);
  }();
  if (!llvm::all_of(values, [](const Value* each) { return each->isConstant(); })) {
    return state_.temporary(*variable.type, variable.name, values);
  }
  return tables_[&variable] = state_.table(*variable.type, variable.name, values);
}

Place BodyLowering::place(const sema::Expr& expr) {
  switch (expr.kind) {
  case Kind::Variable:
    if (expr.variable->storage == sema::Variable::Storage::Table)
      return observer_.declareTable(*expr.variable, table(*expr.variable));
    return frame_->bindings[expr.variable].place;
  case Kind::Element: {
    Values coordinates;
    for (const sema::Expr* operand : expr.operands) coordinates.append(value(*operand));
    coordinates.truncate(std::min(coordinates.size(), expr.variable->sizes.size()));
    b.setLocation(expr.location);
    return element(frame_->bindings.lookup(expr.variable), coordinates, &expr);
  }
  case Kind::Member: return state_.member(place(*expr.operands[0]), expr.member);
  case Kind::Swizzle: return state_.swizzle(place(*expr.operands[0]), expr.components, *expr.type);
  case Kind::Index: {
    Place whole = place(*expr.operands[0]);
    const Value* index = scalar(*expr.operands[1]);
    b.setLocation(expr.location);
    const sema::Type& container = *whole.type;
    Place part = state_.subscript(std::move(whole), index, *expr.type);
    if (frame_->isChecked) {
      ifRunning([&] {
        reporter_.checkSubscript(part, container, index, *expr.operands[0], expr.location);
      });
    }
    return part;
  }
  default:
    if (isLarge(*expr.type)) return largePlace(expr);
    return state_.temporary(*expr.type, expr.type->name, value(expr));
  }
}

Values BodyLowering::zeroFilled(Values values, const sema::Type& type) {
  const std::vector<Leaf> leaves = leavesOf(type);
  for (const Leaf& leaf : llvm::drop_begin(leaves, values.size())) {
    values.push_back(b.constant(valueScalar(leaf.scalar), 0));
  }
  return values;
}

Values BodyLowering::value(const sema::Expr& expr) {
  if (auto updated = extremum(expr)) return *std::move(updated);
  const auto operand = [&](size_t i) { return value(*expr.operands[i]); };
  const Scalar scalar = valueScalar(expr.type->scalar);
  switch (expr.kind) {
  case Kind::Integer: return {b.constant(scalar, expr.integer)};
  case Kind::Floating:
    return {b.constant(scalar, scalar == Scalar::F32 ? expr.single : expr.floating)};
  case Kind::Variable:
  case Kind::Element:
  case Kind::Member:
  case Kind::Swizzle:
  case Kind::Index: return state_.read(place(expr));
  case Kind::OldValue: return state_.read(*assigned_);
  case Kind::Convert: return arithmetic_.convert(operand(0), *expr.type);
  case Kind::Bitcast: return arithmetic_.bitcast(operand(0), *expr.type);
  case Kind::Construct: {
    Values values;
    for (const sema::Expr* part : expr.operands) values.append(value(*part));
    return zeroFilled(std::move(values), *expr.type);
  }
  case Kind::Unary: {
    Values values = operand(0);
    for (const Value*& each : values)
      each = b.unary(expr.op == Operator::Negate ? Op::Neg : Op::Not, each);
    return values;
  }
  case Kind::Binary: return binary(expr);
  case Kind::Logical: {
    const Value* first = operand(0)[0];
    const bool isOr = expr.op == Operator::LogicalOr;
    b.setLocation(expr.location);
    return state_.branch(
        isOr ? b.bitNot(first) : first, [&] { return operand(1); },
        [&] { return Values{b.boolean(isOr)}; });
  }
  case Kind::Conditional: {
    const Value* condition = operand(0)[0];
    b.setLocation(expr.location);
    return state_.branch(condition, [&] { return operand(1); }, [&] { return operand(2); });
  }
  case Kind::Select: {
    Values values = operand(0);
    const Values whenTrue = operand(1);
    const Values whenFalse = operand(2);
    for (auto [each, x, y] : llvm::zip(values, whenTrue, whenFalse)) each = b.select(each, x, y);
    return values;
  }
  case Kind::Assign:
  case Kind::Exchange: return assignment(expr);
  case Kind::Comma: {
    perform(*expr.operands[0]);
    return expr.operands.size() == 2 ? operand(1) : Values();
  }
  case Kind::Call: return call(expr);
  case Kind::Builtin: return builtin(expr);
  case Kind::IndexOf: return whereabouts(expr);
  case Kind::Invalid: break;
  }
  llvm_unreachable("only a program without errors is lowered");
}

Values BodyLowering::binary(const sema::Expr& expr) {
  if (auto fused = fusedSum(expr)) return *std::move(fused);
  Values values = value(*expr.operands[0]);
  const Values right = value(*expr.operands[1]);
  for (auto [x, y] : llvm::zip(values, right)) {
    x = frame_->makesOperatorResult ? operatorArithmetic(expr.op, x, y)
                                    : arithmetic_.binary(expr.op, x, y);
  }
  return values;
}

Values BodyLowering::assignment(const sema::Expr& expr) {
  const Place target = place(*expr.operands[0]);
  if (auto updated = collidingUpdate(expr, target)) return *std::move(updated);
  const llvm::SaveAndRestore enter(assigned_, &target);
  const Values old = expr.kind == Kind::Exchange ? state_.read(target) : Values();
  const Values fresh = value(*expr.operands[1]);
  b.setLocation(expr.location);
  ifRunning([&] { state_.write(target, fresh); });
  return expr.kind == Kind::Exchange ? old : fresh;
}

Values BodyLowering::call(const sema::Expr& expr, const Place* result) {
  const sema::Function& callee = *expr.function;
  const size_t registers = state_.registerCount();
  std::vector<Binding> bindings;
  std::vector<std::pair<size_t, Place>> copiedOut;
  // A scan by a fold of terms passes a result in place of the element, whose type may not hold it.
  const bool joinsResults = expr.purpose == sema::Expr::Purpose::Join && callee.isReduce &&
                            !reducers_.at(&callee).joinsElements;
  for (const auto [parameter, argument] : llvm::zip(callee.parameters, expr.operands)) {
    Binding binding;
    if (argument->kind == Kind::Variable) binding = frame_->bindings.lookup(argument->variable);
    binding.products.clear();
    if (parameter->isIndexed()) {
      binding = indexed(*argument);
    } else if (parameter->storage == sema::Variable::Storage::Shared ||
               (parameter->isCopiedOut() && isAccumulator(*argument))) {
      binding.place = place(*argument);
    } else if (isLarge(*argument->type) && parameter->isCopiedOut()) {
      copiedOut.emplace_back(bindings.size(), place(*argument));
      binding.place = state_.copyOf(copiedOut.back().second, parameter->name);
    } else if (isLarge(*argument->type)) {
      binding.place = largeArgument(expr, bindings.size());
    } else {
      if (parameter->isCopiedOut()) copiedOut.emplace_back(bindings.size(), place(*argument));
      const Values given =
          parameter->isCopiedOut() ? state_.read(copiedOut.back().second) : value(*argument);
      const sema::Type& type = joinsResults ? *argument->type : *parameter->type;
      binding.place = state_.temporary(type, parameter->name, arithmetic_.convert(given, type));
      if (callee.isOperator) binding.products = productsAmong(given, *argument);
    }
    bindings.push_back(std::move(binding));
  }
  const auto runCallee = [&] {
    const Value* wasDiscarded = state_[discarded_];
    Values values = result ? run(callee, bindings, result) : invoke(expr, bindings);
    // A called kernel that discards ends its callers too.
    if (state_[discarded_] != wasDiscarded) {
      state_.when(state_[discarded_], [&] { jump({frame_->leaving, frame_->returning}); });
    }
    return values;
  };
  Values returned;
  if (result) ifRunning([&] { runCallee(); });
  if (!result) returned = ifRunning(*callee.returnType, runCallee);
  ifRunning([&] {
    for (const auto& [i, target] : copiedOut) {
      if (isLarge(*target.type)) {
        state_.copy(target, bindings[i].place);
      } else {
        state_.write(target, arithmetic_.convert(state_.read(bindings[i].place), *target.type));
      }
    }
  });
  state_.dropRegisters(registers);
  return returned;
}

void BodyLowering::requireGroup(Location where, llvm::StringRef feature) {
  if (entry_.groupSize) return;
  const bool pushes =
      llvm::any_of(entry_.parameters, [](auto* each) { return each->role == sema::Role::Vout; });
  if (pushes || entry_.isReduce) {
    diagnostics_.report(where, Diag::NotAvailable, feature,
                        pushes ? "a kernel with a vout" : "a reduction");
  } else {
    diagnostics_.report(where, Diag::NeedsGroup, entry_.name, feature);
  }
}

/// indexof, instance(), instanceInGroup() or groupId().
Values BodyLowering::whereabouts(const sema::Expr& expr) {
  Coordinates at = position();
  if (expr.kind == Kind::IndexOf) {
    const Slot* stream = frame_->bindings[expr.variable].stream;
    if (stream && (stream->role == sema::Role::Input || stream->role == sema::Role::Iterator)) {
      at = positionIn(*stream);
    }
  } else if (expr.builtin == Builtin::GroupSize) {
    requireGroup(expr.location, "groupSize()");
    const auto size = entry_.groupSize.value_or(std::array<uint32_t, 3>{1, 1, 1});
    for (unsigned axis = 0; axis < at.size(); ++axis) {
      at[axis] = b.constant(Scalar::U32, axis < size.size() ? size[axis] : 1);
    }
  } else if (expr.builtin != Builtin::Instance) {
    const bool isGroup = expr.builtin == Builtin::GroupId;
    requireGroup(expr.location, isGroup ? "groupId()" : "instanceInGroup()");
    const auto size = entry_.groupSize.value_or(std::array<uint32_t, 3>{1, 1, 1});
    ir::LaunchValues launch(b.context());
    for (unsigned axis = 0; axis < at.size(); ++axis) {
      at[axis] = b.id(isGroup ? Op::GroupId : Op::LocalId, axis);
      if (!isGroup) continue;
      const Value* before = b.div(launch.origin(axis), axis < size.size() ? size[axis] : 1);
      at[axis] = b.add(at[axis], b.mul(launch.isPart(), before));
    }
  }
  return arithmetic_.convert(at, *expr.type);
}

void BodyLowering::push(const sema::Variable& vout, Location where) {
  const Binding binding = frame_->bindings[&vout];
  const Slot& slot = *binding.stream;
  const PushTarget target = pushTargets_.lookup(&slot);
  const bool isInMemory = isLarge(*slot.type);
  const Values values = isInMemory ? Values() : state_.read(binding.place);
  const uint32_t bound = slot.variable->pushBound;

  const Value* count = state_[target.counter];
  const Value* hasRoom = bound == 0 ? b.boolean(true) : b.lt(count, bound);
  if (frame_->isChecked) reporter_.checkPush(hasRoom, slot, where);
  const Value* passesPaddingOn = b.bitAnd(target.isOnPadding, isPadding(b, *slot.type, values));
  const Value* isKept = b.bitAnd(hasRoom, b.bitNot(passesPaddingOn));
  if (target.first) {
    b.when(isKept, [&] {
      const Value* index = b.add(target.first, b.convert(count, Scalar::U64));
      if (isInMemory) return state_.copy(state_.elementAt(slot, index), binding.place);
      SlotAccess(b, slot).store(index, values);
    });
  }
  state_[target.counter] = b.add(count, b.convert(isKept, Scalar::U32));
}

Values BodyLowering::atomic(const sema::Expr& expr, AtomicKind kind) {
  const Place target = place(*expr.operands[0]);
  Values operands;
  for (const sema::Expr* operand : llvm::drop_begin(expr.operands)) {
    operands.append(value(*operand));
  }
  if (const ir::Memory* array = target.choices.front().columns.front().array;
      !target.stream && (!array || array->kind != ir::Memory::Kind::Shared)) {
    diagnostics_.report(expr.location, Diag::NotAvailable, "an atomic",
                        "an instance's own array, which kernel '" + entry_.name + "' passes here");
    return zeroFilled({}, *expr.type);
  }
  // A called kernel sees a scatter of fixed or half as floats, so only here is the true type known.
  if (const Slot* stream = target.stream;
      stream && stream->type->isNumeric() && sema::isPackedFloat(stream->type->scalar)) {
    diagnostics_.report(expr.location, Diag::NotAvailable, "an atomic",
                        "a scatter of '" + stream->type->name + "', which kernel '" + entry_.name +
                            "' passes here");
    return zeroFilled({}, *expr.type);
  }
  return ifRunning(*expr.type, [&] {
    if (expr.type->isScalar()) return Values{state_.atomic(kind, target, operands)};
    Values old;
    for (const auto [component, operand] : llvm::enumerate(operands)) {
      const Place cell = state_.swizzle(target, static_cast<unsigned>(component), *expr.type);
      old.push_back(state_.atomic(kind, cell, operand));
    }
    return old;
  });
}

Values BodyLowering::builtin(const sema::Expr& expr) {
  switch (expr.builtin) {
  case Builtin::Instance:
  case Builtin::InstanceInGroup:
  case Builtin::GroupSize:
  case Builtin::GroupId: return whereabouts(expr);
  case Builtin::Extent: return extent(expr);
  case Builtin::Sample: return sample(expr);
  case Builtin::SyncGroup:
    requireGroup(expr.location, "syncGroup()");
    b.setLocation(expr.location);
    ifRunning([&] { b.barrier(); });
    return {};
  case Builtin::Push:
    ifRunning([&] { push(*expr.operands[0]->variable, expr.location); });
    return {};
  case Builtin::Printf: {
    Values numbers;
    for (const sema::Expr* operand : expr.operands) numbers.append(value(*operand));
    b.setLocation(expr.location);
    ifRunning([&] { reporter_.print(expr, numbers); });
    return {};
  }
  case Builtin::Assert: {
    const Value* holds = arithmetic_.builtin(Builtin::All, value(*expr.operands[0]))[0];
    ifRunning([&] { reporter_.checkAssertion(holds, expr); });
    return {};
  }
  case Builtin::Sincos:
  case Builtin::Modf:
  case Builtin::Frexp: {
    Values values = value(*expr.operands[0]);
    Values second = values;
    for (auto [x, y] : llvm::zip(values, second))
      std::tie(x, y) = arithmetic_.split(expr.builtin, x);
    const Place target = place(*expr.operands[1]);
    ifRunning([&] { state_.write(target, arithmetic_.convert(second, *target.type)); });
    return values;
  }
  default: break;
  }
  for (const auto& [name, kind] : kAtomics) {
    if (name == expr.builtin) return atomic(expr, kind);
  }
  std::vector<Values> arguments;
  for (const sema::Expr* operand : expr.operands) arguments.push_back(value(*operand));
  return arithmetic_.builtin(expr.builtin, arguments);
}

}  // namespace brcc::lower
