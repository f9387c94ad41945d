#include "lower/cell_tracer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <numeric>

#include "lower/cell_names.h"
#include "lower/layout.h"
#include "sema/constants.h"

namespace brcc::lower {
namespace {

using sema::Expr;
using sema::Operator;
using sema::Stmt;
using Kind = sema::Expr::Kind;

/// Calls that double at each level could otherwise take for ever.
constexpr unsigned kMostSteps = 100'000;
constexpr Trace kOther{true};

bool areTerms(const Traces& traces) {
  return llvm::none_of(traces, std::mem_fn(&Trace::usesAccumulator));
}

bool isAssignment(const Expr& expr) {
  return expr.kind == Kind::Assign || expr.kind == Kind::Exchange;
}

bool isPart(const Expr& expr) {
  return llvm::is_contained({Kind::Member, Kind::Swizzle, Kind::Index}, expr.kind);
}

/// Whether it is `counter++`, or the same in another spelling.
bool countsUp(const Expr& step, const sema::Variable& counter) {
  if (!isAssignment(step) || step.operands[0]->variable != &counter) {
    return false;
  }
  const Expr& sum = *step.operands[1];
  return sum.kind == Kind::Binary && sum.op == Operator::Add &&
         sum.operands[0]->kind == Kind::OldValue && sema::evaluateInteger(*sum.operands[1]) == 1;
}

Trace update(Operator op, Trace left, Trace right) {
  if (left.usesAccumulator == right.usesAccumulator) return {left.usesAccumulator};
  const Trace own = left.usesAccumulator ? left : right;
  Operation operation = Operation::None;
  if (op == Operator::Add || (op == Operator::Subtract && left.usesAccumulator))
    operation = Operation::Add;
  if (op == Operator::Multiply) operation = Operation::Multiply;
  if (op == Operator::BitAnd) operation = Operation::And;
  if (op == Operator::BitOr) operation = Operation::Or;
  if (op == Operator::BitXor) operation = Operation::Xor;
  if (operation == Operation::None) return kOther;
  if (own.operation == Operation::None) return {true, operation};
  const bool isIdempotent = operation == Operation::And || operation == Operation::Or;
  return own.operation == operation ? Trace{true, operation, !isIdempotent} : kOther;
}

}  // namespace

/// Which leaves of its operand a member, a swizzle or a constant subscript picks.
CellTracer::Leaves CellTracer::pickedLeaves(const Expr& part) const {
  if (part.kind == Kind::Swizzle) return part.components;
  const sema::Type& whole = *part.operands[0]->type;
  std::vector<unsigned> leaves(leafCount(*part.type));
  size_t first = 0;
  if (part.kind == Kind::Index) {
    const Expr& subscript = *part.operands[1];
    const bool isCounter = frame_ && frame_->counters.contains(subscript.variable);
    const std::optional<int64_t> index =
        isCounter ? frame_->counters.lookup(subscript.variable) : sema::evaluateInteger(subscript);
    if (!index || static_cast<uint64_t>(*index) >= std::max(whole.count, whole.width))
      return std::nullopt;
    first = *index * leaves.size();
  }
  for (unsigned i = 0; i < part.member; ++i) first += leafCount(*whole.members[i].type);
  std::iota(leaves.begin(), leaves.end(), first);
  return leaves;
}

/// The leaves of its variable that a place stands for.
CellTracer::Leaves CellTracer::leavesOfPlace(const Expr& place) const {
  if (place.kind == Kind::Variable) {
    std::vector<unsigned> all(leafCount(*place.type));
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const auto whole = isPart(place) ? leavesOfPlace(*place.operands[0]) : std::nullopt;
  auto picked = whole ? pickedLeaves(place) : std::nullopt;
  if (!picked) return std::nullopt;
  for (unsigned& leaf : *picked) leaf = (*whole)[leaf];
  return picked;
}

Trace CellTracer::traceOf(const Expr& expr, unsigned leaf) {
  const Trace found = trace(expr)[leaf];
  return isLost_ ? kOther : found;
}

Traces CellTracer::trace(const Expr& expr) {
  isLost_ |= ++steps_ > kMostSteps;
  if (isLost_) return Traces(leafCount(*expr.type));
  if (expr.kind == Kind::OldValue && assigned_) return trace(*assigned_);
  if (!frame_) {
    if (std::optional<Traces> known = origins_(expr)) return *std::move(known);
  } else if (expr.kind == Kind::Variable && frame_->variables.contains(expr.variable)) {
    return frame_->variables.lookup(expr.variable);
  }
  const llvm::SaveAndRestore enter(assigned_, isAssignment(expr) ? expr.operands[0] : assigned_);
  std::vector<Traces> operands;
  for (const Expr* operand : expr.operands) operands.push_back(trace(*operand));
  const auto isCounter = [&](const Expr* operand) {
    return frame_ && frame_->counters.contains(sema::rootOf(*operand));
  };
  isLost_ |= hasEffect(expr) && llvm::any_of(expr.operands, isCounter);
  if (llvm::all_of(operands, areTerms)) return Traces(leafCount(*expr.type));
  isLost_ |= hasEffect(expr);
  return expr.kind == Kind::Call ? call(expr, operands) : combine(expr, operands);
}

Traces CellTracer::combine(const Expr& expr, const std::vector<Traces>& operands) const {
  Traces result(leafCount(*expr.type), kOther);
  if (expr.kind == Kind::Construct) {
    Traces parts;
    for (const Traces& part : operands) llvm::append_range(parts, part);
    parts.resize(result.size());
    return parts;
  }
  if (expr.kind == Kind::Binary) {
    for (auto [each, left, right] : llvm::zip(result, operands[0], operands[1]))
      each = update(expr.op, left, right);
  } else if (expr.kind == Kind::Convert) {
    // On its way the cell may be promoted and converted back, but must not be cut short.
    const sema::Scalar to = expr.type->scalar;
    const bool keepsCell = to == cell_ || sema::commonScalar(to, cell_) == to;
    if (keepsCell && result.size() == operands[0].size()) result = operands[0];
  } else if (const auto picked = isPart(expr) ? pickedLeaves(expr) : std::nullopt) {
    for (auto [each, leaf] : llvm::zip(result, *picked)) each = operands[0][leaf];
  }
  return result;
}

Traces CellTracer::call(const Expr& expr, const std::vector<Traces>& arguments) {
  Frame frame;
  for (const auto [parameter, argument] : llvm::zip(expr.function->parameters, arguments)) {
    isLost_ |= parameter->isIndexed() && !areTerms(argument);
    if (!parameter->isIndexed() && !parameter->type->isArray())
      frame.variables[parameter] = argument;
  }
  const llvm::SaveAndRestore enter(frame_, &frame);
  run(*expr.function->body);
  return frame.result.value_or(Traces(leafCount(*expr.type), kOther));
}

void CellTracer::run(const Stmt& stmt) {
  if (frame_->result || isLost_) return;
  if (stmt.kind == Stmt::Kind::Block) {
    if (runCountedLoop(stmt)) return;
    for (const Stmt* child : stmt.children) run(*child);
  } else if (stmt.kind == Stmt::Kind::Declare) {
    frame_->variables.erase(stmt.variable);
  } else if (stmt.kind == Stmt::Kind::Initialize) {
    Traces initial = trace(*stmt.variable->initializer);
    frame_->variables[stmt.variable] = std::move(initial);
  } else if (stmt.kind == Stmt::Kind::Return && stmt.value) {
    frame_->result = trace(*stmt.value);
  } else if (stmt.kind == Stmt::Kind::Expression && isAssignment(*stmt.value)) {
    assign(*stmt.value);
  } else {
    requireTerms(stmt);
  }
}

/// Says whether the block is `for (int i = first; i < end; i++)`, with constant bounds.
bool CellTracer::runCountedLoop(const Stmt& block) {
  const auto& parts = block.children;
  if (parts.size() != 3 || parts[1]->kind != Stmt::Kind::Initialize ||
      parts[2]->kind != Stmt::Kind::Loop) {
    return false;
  }
  const sema::Variable& counter = *parts[1]->variable;
  const Stmt& loop = *parts[2];
  if (!loop.value || loop.value->kind != Kind::Binary || loop.value->op != Operator::Less ||
      loop.value->operands[0]->variable != &counter || !loop.step ||
      !countsUp(*loop.step, counter)) {
    return false;
  }
  const std::optional<int64_t> first = sema::evaluateInteger(*counter.initializer);
  const std::optional<int64_t> end = sema::evaluateInteger(*loop.value->operands[1]);
  if (!first || !end) return false;
  for (int64_t turn = *first; turn < *end && !isLost_; ++turn) {
    isLost_ = ++steps_ > kMostSteps;
    frame_->counters[&counter] = turn;
    run(*loop.children[0]);
  }
  frame_->counters.erase(&counter);
  return true;
}

void CellTracer::assign(const Expr& expr) {
  const Expr& place = *expr.operands[0];
  const sema::Variable* root = sema::rootOf(place);
  const auto leaves = leavesOfPlace(place);
  if (!leaves || root->storage == sema::Variable::Storage::Shared ||
      frame_->counters.contains(root)) {
    trace(expr);
    return;
  }
  const llvm::SaveAndRestore enter(assigned_, &place);
  const Traces fresh = trace(*expr.operands[1]);
  Traces& whole = frame_->variables[root];
  whole.resize(leafCount(*root->type));
  for (const auto [leaf, each] : llvm::zip(*leaves, fresh)) whole[leaf] = each;
}

/// What is not followed step by step must leave the cell alone, and must come to an end.
void CellTracer::requireTerms(const Stmt& stmt) {
  isLost_ |= stmt.kind == Stmt::Kind::Return || stmt.kind == Stmt::Kind::Discard;
  isLost_ |= !frame_->counters.empty() &&
             (stmt.kind == Stmt::Kind::Break || stmt.kind == Stmt::Kind::Continue);
  const Expr* value = stmt.kind == Stmt::Kind::Initialize ? stmt.variable->initializer : stmt.value;
  for (const Expr* each : {value, stmt.step}) {
    if (each && !areTerms(trace(*each))) isLost_ = true;
  }
  for (const Stmt* child : stmt.children) requireTerms(*child);
}

}  // namespace brcc::lower
