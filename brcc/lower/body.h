// Lowers the bodies of kernels, inlining their calls. Its methods are spread over files by topic.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <optional>

#include "lower/arithmetic.h"
#include "lower/observer.h"
#include "lower/report.h"
#include "lower/state.h"
#include "support/diagnostics.h"

namespace brcc::lower {

class Accumulators;

/// What a name in a kernel stands for in one call.
struct Binding {
  /// The storage of anything but a gather or a scatter, or the array that is passed for one.
  Place place;
  /// The entry point's parameter behind a gather, a scatter, an input or a vout.
  const Slot* stream = nullptr;
  /// Those of an operand's values that a sum may take apart. See Note [Fusing across operators].
  ir::Values products = {};
};

/// How the pushes to one vout are handled in this run of the body.
struct PushTarget {
  /// The register that counts the pushes, up to the bound.
  unsigned counter;
  /// The index of the first, or null if they are only counted.
  const ir::Value* first;
  /// Whether an input of the vout's type is padding at this instance.
  const ir::Value* isOnPadding;
};

// Note [Padding that is passed on]
// BrookGPU's programs refine a list in rounds: the padded result of a vout is the next input, and
// the kernel pushes what it does not change. They rely on the padding not piling up. So a vector
// that is +inf in every component is no result where an input is that too. A single +inf is too
// likely to be data.
const ir::Value* isPadding(ir::Builder& b, const sema::Type& type, const ir::Values& values);

class BodyLowering {
public:
  BodyLowering(ir::Builder& builder, const Kernel& kernel)
      : b(builder),
        state_(builder),
        arithmetic_(builder, kernel.floatRules),
        reporter_(builder, state_, kernel),
        observer_(builder, state_, kernel.function, kernel.annotations),
        entry_(kernel.function),
        reducers_(kernel.reducers),
        checksBounds_(kernel.checksBounds),
        diagnostics_(kernel.diagnostics),
        firstInstruction_(builder.context().instructionCount()),
        discarded_(state_.addRegister(builder.boolean(false))) {}

  State& state() { return state_; }
  Reporter& reporter() { return reporter_; }
  Observer& observer() { return observer_; }
  /// Runs a function with a binding for each parameter, and gives what it returns. Or it leaves
  /// that in `result`, which must hold zeros.
  ir::Values run(const sema::Function& function, llvm::ArrayRef<Binding> arguments,
                 const Place* result = nullptr);

  void setPushTarget(const Slot* vout, PushTarget target) { pushTargets_[vout] = target; }
  /// Whether the last run reached a `discard`. Reading it clears it.
  const ir::Value* takeDiscarded() { return std::exchange(state_[discarded_], b.boolean(false)); }
  /// The position of the instance, and where it lies in an input that is resized to the domain.
  Coordinates position() { return state_.position(); }
  Coordinates positionIn(const Slot& input);

  /// Makes the updates of these accumulators keep their marks.
  void setAccumulators(Accumulators* accumulators) { accumulators_ = accumulators; }
  /// Joins two values by the operator that `call`, in the body of `caller`, applies to a term.
  ir::Values applyOperator(const sema::Function& caller, llvm::ArrayRef<Binding> bindings,
                           const sema::Expr& call, const ir::Values& earlier,
                           const ir::Values& later);

private:
  // Note [Jumps]
  // The IR has no break, continue or return, since masks are simplest with plain nesting. A jump
  // sets flags instead. What follows a statement that may jump is put under `if (!skipping)`, and
  // each loop tests `leaving` directly in its block, where the IR allows it to exit.
  // A call that discards jumps in the middle of an expression. Its values are still computed, but
  // every effect, check and further call goes through `ifRunning`.
  struct Frame {
    Place result;
    /// Registers: any jump is under way; it leaves the innermost loop; it leaves the function.
    unsigned skipping;
    unsigned leaving;
    unsigned returning;
    /// The register that `break` sets: `leaving`, or one of the innermost switch.
    unsigned breakFlag;
    /// Whether the function's indices and pushes are checked.
    bool isChecked;
    llvm::DenseMap<const sema::Variable*, Binding> bindings = decltype(bindings)();
    bool isOperator = false;
    /// Whether an operator's `return` is being lowered.
    bool makesOperatorResult = false;
  };

  using Statements = llvm::ArrayRef<const sema::Stmt*>;

  // statements.cpp
  Frame frameFor(const sema::Function& function, llvm::ArrayRef<Binding> arguments,
                 const Place* result = nullptr);
  void statement(const sema::Stmt& stmt);
  void sequence(Statements statements);
  void declare(const sema::Variable& variable);
  void loop(const sema::Stmt& stmt);
  bool loopBody(Statements statements);
  bool leaveLoopIfDiscarded();
  void switchStatement(const sema::Stmt& stmt);
  void jump(std::initializer_list<unsigned> flags);
  void clearJumps();
  const ir::Value* isRunning() { return b.bitNot(state_[frame_->skipping]); }
  void ifRunning(llvm::function_ref<void()> body);
  /// Gives zeros if a jump is under way.
  ir::Values ifRunning(const sema::Type& type, ir::Builder::Body body);
  bool isTooLarge();

  // expressions.cpp
  ir::Values value(const sema::Expr& expr);
  const ir::Value* scalar(const sema::Expr& expr) { return value(expr)[0]; }
  Place place(const sema::Expr& expr);
  Place table(const sema::Variable& variable);
  ir::Values binary(const sema::Expr& expr);
  ir::Values assignment(const sema::Expr& expr);
  /// `result` is as for `run`.
  ir::Values call(const sema::Expr& expr, const Place* result = nullptr);
  ir::Values builtin(const sema::Expr& expr);
  ir::Values atomic(const sema::Expr& expr, ir::AtomicKind kind);
  ir::Values zeroFilled(ir::Values values, const sema::Type& type);
  ir::Values whereabouts(const sema::Expr& expr);
  void push(const sema::Variable& vout, Location where);
  void requireGroup(Location where, llvm::StringRef feature);

  // aggregates.cpp
  /// Drops the value.
  void perform(const sema::Expr& expr);
  /// Puts the value into a place that holds zeros.
  void initialize(const Place& zeros, const sema::Expr& expr);
  void initializeParts(const Place& zeros, const sema::Expr& list);
  /// Where the value is, until the next write.
  Place largePlace(const sema::Expr& expr);
  Place largeAssignment(const sema::Expr& expr);
  Place largeArgument(const sema::Expr& call, size_t index);

  // fused_sums.cpp
  std::optional<ir::Values> fusedSum(const sema::Expr& expr);
  const ir::Value* operatorArithmetic(sema::Operator op, const ir::Value* x, const ir::Value* y);
  ir::Values productsAmong(const ir::Values& values, const sema::Expr& operand) const;

  // gathers.cpp
  /// What is passed for a gather or a scatter: one of the caller's, or an array.
  Binding indexed(const sema::Expr& argument);
  Place element(const Binding& whole, llvm::ArrayRef<const ir::Value*> coordinates,
                const sema::Expr* checked);
  const ir::Value* extentOf(const Binding& whole, unsigned axis, unsigned rank);
  ir::Values extent(const sema::Expr& expr);
  ir::Values sample(const sema::Expr& expr);

  // colliding_updates.cpp
  /// The value of an assignment, if it is an update of a scatter that has to be atomic.
  std::optional<ir::Values> collidingUpdate(const sema::Expr& expr, const Place& target);
  std::optional<ir::Values> collidingSum(const sema::Expr& expr, const Place& target);

  // reduce_calls.cpp
  bool isAccumulator(const sema::Expr& expr);
  /// The value of a min, a max or a comparison, if it is part of an update.
  std::optional<ir::Values> extremum(const sema::Expr& expr);
  /// Runs the callee of a Call.
  ir::Values invoke(const sema::Expr& call, llvm::ArrayRef<Binding> arguments);
  void scanStep(const sema::Expr& call, llvm::ArrayRef<Binding> arguments);

  ir::Builder& b;
  State state_;
  Arithmetic arithmetic_;
  Reporter reporter_;
  Observer observer_;
  const sema::Function& entry_;
  const Reducers& reducers_;
  Accumulators* accumulators_ = nullptr;
  bool checksBounds_;
  Diagnostics& diagnostics_;
  size_t firstInstruction_;
  size_t statementCount_ = 0;
  bool isRefused_ = false;
  unsigned discarded_;
  Frame* frame_ = nullptr;
  /// The place of the assignment whose right side is being lowered.
  const Place* assigned_ = nullptr;
  /// The products that were made in the `return` of an operator.
  llvm::DenseSet<const ir::Value*> returnedProducts_;
  llvm::DenseMap<const sema::Variable*, Place> tables_;
  /// A shared array exists once, however often the kernel that declares it is inlined.
  llvm::DenseMap<const sema::Variable*, Place> sharedArrays_;
  llvm::DenseMap<const Slot*, PushTarget> pushTargets_;
};

}  // namespace brcc::lower
