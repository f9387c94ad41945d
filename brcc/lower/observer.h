// Tells a debugger where a kernel is, and what its variables hold. See Note [Observing].
#pragma once

#include <llvm/Support/SaveAndRestore.h>

#include <deque>
#include <set>

#include "debug/annotations.h"
#include "lower/state.h"

namespace brcc::lower {

/// Where the debugger's copy of a variable holds the numbers of one of its columns.
struct Mirror {
  struct Dimension {
    uint32_t count;
    uint64_t stride;
  };

  /// Stores the number with that index in the column.
  void show(ir::Builder& b, const ir::Value* index, const ir::Value* value) const;

  unsigned event;
  uint64_t offset;
  /// Of the arrays around the number, the outermost first.
  llvm::SmallVector<Dimension, 2> dimensions;
  /// The column may have begun before the variable, which is then a part of a caller's.
  const ir::Value* firstIndex;
  /// The caller's, or null.
  const Mirror* next;
};

/// Stores a number in all the mirrors of its column.
void showWrite(ir::Builder& b, const Column& column, const ir::Value* index,
               const ir::Value* value);

/// Does nothing without annotations.
class Observer {
public:
  Observer(ir::Builder& builder, State& state, const sema::Function& entry,
           debug::Annotations* annotations);

  /// For a run of the body that only counts, or whose values are only examined. It lasts as long
  /// as the result.
  [[nodiscard]] llvm::SaveAndRestore<bool> mute() { return {isMuted_, true}; }

  void enterCall(const sema::Function& function);
  /// Marks the closing brace, and then the caller's statement again.
  void leaveCall(const sema::Function& function);
  /// Marks it if it does something itself, and opens a scope if it has variables.
  void enterStatement(const sema::Stmt& stmt);
  void leaveBlock(const sema::Stmt& block);
  /// Marks the start of a statement, or of a loop's condition or step.
  void step(Location where);

  /// Gives the place mirrors, and fills them. `stream` is set if the variable stands for one.
  void declare(const sema::Variable& variable, Place& place, const Slot* stream = nullptr);
  /// For each use of a constant array. Gives the place back.
  Place declareTable(const sema::Variable& variable, Place place);

private:
  struct Level {
    const debug::Scope* scope;
    /// How many places were in sight before it.
    size_t outerPlaces;
  };

  struct Call {
    const debug::Scope* scope;
    Location statement;
    unsigned parameterCount = 0;
    /// The scope of the body's own locals, which are still shown at its closing brace.
    const debug::Scope* body = nullptr;
    std::set<const sema::Variable*> tables = {};
  };

  bool isActive() const { return annotations_ && !isMuted_; }
  const ir::Value* addEvent(debug::Event event);
  void mark(Location where, const debug::Scope& scope);
  const debug::Copy& mirror(Place& place);
  void fill(const Place& place);
  void showStream(const Slot& stream, const debug::Copy& copy);
  void showInstance();

  ir::Builder& b;
  State& state_;
  const sema::Function& entry_;
  debug::Annotations* annotations_;
  bool isMuted_ = false;
  std::vector<Level> levels_;
  std::vector<Call> calls_;
  /// Those of the instance's own that are in sight, in all frames.
  std::vector<Place> places_;
  std::deque<Mirror> mirrors_;
  const debug::Copy* instance_ = nullptr;
};

}  // namespace brcc::lower
