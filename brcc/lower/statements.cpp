// See Note [Jumps] in body.h.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lower/body.h"
#include "support/limits.h"

namespace brcc::lower {

using Kind = sema::Stmt::Kind;

BodyLowering::Frame BodyLowering::frameFor(const sema::Function& function,
                                           llvm::ArrayRef<Binding> arguments, const Place* result) {
  const auto flag = [&] { return state_.addRegister(b.boolean(false)); };
  // The standard library's templates are compiled with the program, and clamp on purpose.
  const bool isChecked = checksBounds_ && !function.name.starts_with("brook_");
  Frame frame{result ? *result : state_.allocate(*function.returnType, function.name),
              flag(),
              flag(),
              flag(),
              0,
              isChecked};
  frame.breakFlag = frame.leaving;
  frame.isOperator = function.isOperator;
  for (const auto [parameter, argument] : llvm::zip_equal(function.parameters, arguments)) {
    frame.bindings[parameter] = argument;
  }
  return frame;
}

ir::Values BodyLowering::run(const sema::Function& function, llvm::ArrayRef<Binding> arguments,
                             const Place* result) {
  const size_t registers = state_.registerCount();
  Frame frame = frameFor(function, arguments, result);
  const llvm::SaveAndRestore enter(frame_, &frame);
  observer_.enterCall(function);
  for (const sema::Variable* parameter : function.parameters) {
    Binding& binding = frame.bindings[parameter];
    observer_.declare(*parameter, binding.place, binding.stream);
  }
  statement(*function.body);
  observer_.leaveCall(function);
  ir::Values returned = result ? ir::Values() : state_.read(frame.result);
  state_.dropRegisters(registers);
  return returned;
}

bool BodyLowering::isTooLarge() {
  const auto require = [&](uint64_t amount, uint64_t limit, Diag diag) {
    if (amount > limit && !std::exchange(isRefused_, true)) {
      diagnostics_.report(entry_.location, diag, entry_.name, limit);
    }
  };
  const size_t size = b.context().instructionCount() - firstInstruction_;
  require(std::max(size, ++statementCount_), limits::kInstructions, Diag::KernelTooLarge);
  require(state_.depth(), limits::kBranchDepth, Diag::BranchesTooDeep);
  return isRefused_;
}

void BodyLowering::jump(std::initializer_list<unsigned> flags) {
  state_[frame_->skipping] = b.boolean(true);
  for (const unsigned flag : flags) state_[flag] = b.boolean(true);
}

/// Where no jump can be under way, says so in constants that later folding can see.
void BodyLowering::clearJumps() {
  for (const unsigned flag :
       {frame_->skipping, frame_->leaving, frame_->returning, frame_->breakFlag}) {
    state_[flag] = b.boolean(false);
  }
}

void BodyLowering::ifRunning(llvm::function_ref<void()> body) {
  if (state_[frame_->skipping]->isConstant(0)) return body();
  state_.when(isRunning(), [&] {
    clearJumps();
    body();
  });
}

ir::Values BodyLowering::ifRunning(const sema::Type& type, ir::Builder::Body body) {
  if (state_[frame_->skipping]->isConstant(0)) return body();
  return state_.branch(
      isRunning(), [&] { return clearJumps(), body(); }, [&] { return zeroFilled({}, type); });
}

void BodyLowering::statement(const sema::Stmt& stmt) {
  if (isTooLarge()) return;
  b.setLocation(stmt.location);
  const size_t registers = state_.registerCount();
  observer_.enterStatement(stmt);
  switch (stmt.kind) {
  case Kind::Declare: declare(*stmt.variable); break;
  case Kind::Initialize:
    initialize(frame_->bindings.lookup(stmt.variable).place, *stmt.variable->initializer);
    break;
  case Kind::Block: sequence(stmt.children); break;
  case Kind::Expression: perform(*stmt.value); break;
  case Kind::If: {
    const auto arm = [&](size_t i) {
      if (i < stmt.children.size()) statement(*stmt.children[i]);
      return ir::Values();
    };
    const ir::Value* condition = scalar(*stmt.value);
    b.setLocation(stmt.location);
    ifRunning([&] { state_.branch(condition, [&] { return arm(0); }, [&] { return arm(1); }); });
    break;
  }
  case Kind::Loop: loop(stmt); break;
  case Kind::Switch: switchStatement(stmt); break;
  case Kind::Case: break;
  case Kind::Break: jump({frame_->breakFlag}); break;
  case Kind::Continue: jump({}); break;
  case Kind::Return: {
    const llvm::SaveAndRestore inside(frame_->makesOperatorResult, frame_->isOperator);
    if (stmt.value) initialize(frame_->result, *stmt.value);
    jump({frame_->leaving, frame_->returning});
    break;
  }
  case Kind::Discard: jump({frame_->leaving, frame_->returning, discarded_}); break;
  }
  observer_.leaveBlock(stmt);
  if (stmt.kind != Kind::Declare) state_.dropRegisters(registers);
}

void BodyLowering::sequence(Statements statements) {
  while (!statements.empty() && state_[frame_->skipping]->isConstant(0)) {
    statement(*statements.front());
    statements = statements.drop_front();
  }
  if (statements.empty()) return;
  state_.when(isRunning(), [&] {
    clearJumps();
    sequence(statements);
  });
}

void BodyLowering::declare(const sema::Variable& variable) {
  Place place;
  if (variable.storage == sema::Variable::Storage::Shared) {
    requireGroup(variable.location, "a shared array");
    if (!sharedArrays_.contains(&variable)) {
      sharedArrays_[&variable] =
          state_.allocate(*variable.type, variable.name, ir::Memory::Kind::Shared);
    }
    place = sharedArrays_[&variable];
  } else {
    place = state_.allocate(*variable.type, variable.name);
  }
  observer_.declare(variable, place);
  frame_->bindings[&variable] = {std::move(place)};
}

/// Like `sequence`, but a lane that leaves does so at once. What follows then needs no condition,
/// and a counter that all remaining lanes step alike stays uniform. Says whether it may return.
bool BodyLowering::loopBody(Statements statements) {
  bool mayReturn = false;
  while (!statements.empty()) {
    if (state_[frame_->skipping]->isConstant(0)) {
      statement(*statements.front());
      statements = statements.drop_front();
    } else {
      sequence(std::exchange(statements, {}));
    }
    const ir::Value* leaving = state_[frame_->leaving];
    if (leaving->isConstant(0)) continue;
    state_.breakIf(leaving);
    mayReturn |= !state_[frame_->returning]->isConstant(0);
    if (state_[frame_->skipping] == leaving) state_[frame_->skipping] = b.boolean(false);
    state_[frame_->leaving] = state_[frame_->returning] = b.boolean(false);
  }
  state_[frame_->skipping] = b.boolean(false);
  return mayReturn;
}

/// Follows a loop's condition or step, in which the only jump is a call that discards.
bool BodyLowering::leaveLoopIfDiscarded() {
  if (state_[frame_->skipping]->isConstant(0)) return false;
  state_.breakIf(state_[frame_->skipping]);
  clearJumps();
  return true;
}

void BodyLowering::loop(const sema::Stmt& stmt) {
  const llvm::SaveAndRestore breakLeavesLoop(frame_->breakFlag, frame_->leaving);
  bool mayReturn = false;
  const auto test = [&] {
    observer_.step(stmt.testsLast ? stmt.value->location : stmt.location);
    const ir::Value* goesOn = stmt.value ? scalar(*stmt.value) : b.boolean(true);
    b.setLocation(stmt.location);
    mayReturn |= leaveLoopIfDiscarded();
    // A search that runs off the end of a gather reads its last element for ever, and so would
    // never be reported. In a work-group, leaving could keep the instance from a barrier.
    if (!entry_.groupSize) goesOn = b.bitAnd(goesOn, b.bitNot(reporter_.hasFaulted()));
    state_.breakIf(b.bitNot(goesOn));
  };
  state_.loop([&] {
    clearJumps();
    if (!stmt.testsLast) test();
    const sema::Stmt& body = *stmt.children[0];
    const bool isBlock = body.kind == Kind::Block;
    if (isBlock) observer_.enterStatement(body);
    mayReturn |= loopBody(isBlock ? body.children : stmt.children);
    if (isBlock) observer_.leaveBlock(body);
    if (stmt.step) observer_.step(stmt.step->location);
    if (stmt.step) perform(*stmt.step);
    mayReturn |= leaveLoopIfDiscarded();
    if (stmt.testsLast) test();
  });
  if (!mayReturn) state_[frame_->returning] = b.boolean(false);
  state_[frame_->skipping] = state_[frame_->leaving] = state_[frame_->returning];
}

void BodyLowering::switchStatement(const sema::Stmt& stmt) {
  const auto isLabel = [](const sema::Stmt* child) { return child->kind == Kind::Case; };
  const ir::Value* selector = scalar(*stmt.value);
  const ir::Value* isDefault = b.boolean(true);
  for (const sema::Stmt* label : llvm::make_filter_range(stmt.children, isLabel)) {
    if (label->value) isDefault = b.bitAnd(isDefault, b.ne(selector, scalar(*label->value)));
  }
  // Variables come first, since a label may jump past their declarations.
  for (const sema::Stmt* child : stmt.children) {
    if (child->kind == Kind::Declare) declare(*child->variable);
  }

  const unsigned broken = state_.addRegister(b.boolean(false));
  const llvm::SaveAndRestore breakLeavesSwitch(frame_->breakFlag, broken);
  const ir::Value* isEntered = b.boolean(false);
  for (Statements rest = Statements(stmt.children).drop_until(isLabel); !rest.empty();) {
    const sema::Expr* label = rest.front()->value;
    isEntered = b.bitOr(isEntered, label ? b.eq(selector, scalar(*label)) : isDefault);
    std::vector<const sema::Stmt*> arm = rest.drop_front().take_until(isLabel);
    rest = rest.drop_front(1 + arm.size());
    llvm::erase_if(arm, [](const sema::Stmt* child) { return child->kind == Kind::Declare; });
    state_.when(isEntered, [&] { sequence(arm); });
  }
  const bool onlyBreaks = state_[frame_->skipping] == state_[broken];
  state_[frame_->skipping] =
      onlyBreaks ? b.boolean(false) : b.bitAnd(state_[frame_->skipping], b.bitNot(state_[broken]));
}

}  // namespace brcc::lower
