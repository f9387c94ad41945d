// The variables of the instance that is being lowered, and the places that name parts of them.
//
// A variable is split into columns, one for each number in its type, where an array multiplies the
// length of its element's columns. A column of one number is a register, whose current SSA value
// State tracks through branches and loops. A longer column is an array in memory.
#pragma once

#include "lower/layout.h"

namespace brcc::lower {

struct Mirror;

/// A register or an array; in a stream's element, a field.
struct Column {
  ir::Scalar scalar;
  /// The register or the field.
  unsigned number = 0;
  const ir::Memory* array = nullptr;
  /// The debugger's copies, which follow every write.
  const Mirror* mirror = nullptr;
};

/// Something that can be read, and perhaps written.
struct Place {
  /// An index that is not known until run time leaves a choice of columns, of which one holds.
  struct Choice {
    const ir::Value* condition;
    llvm::SmallVector<Column, 4> columns;
  };

  const sema::Type* type = nullptr;
  llvm::SmallVector<Choice, 1> choices;
  /// Set if it lies in a gather or a scatter, or in a large parameter that has no copy.
  const Slot* stream = nullptr;
  /// The element of the stream, or of the arrays that enclose the place. It is clamped.
  const ir::Value* index = nullptr;
  /// False if it had to be clamped. A write is then dropped.
  const ir::Value* isInRange = nullptr;
  /// In a large element, the indices that are not known yet. The columns are those of item 0.
  llvm::SmallVector<Step, 1> steps = {};
};

/// An index as a u32 in [0, length), and whether it was there before clamping. If the length is 0,
/// as that of a scatter that is only written may be, no index is in range.
struct Clamped {
  const ir::Value* coordinate;
  const ir::Value* isInRange;
};
Clamped clampIndex(ir::Builder& b, const ir::Value* index, const ir::Value* length);

class State {
public:
  explicit State(ir::Builder& builder) : b(builder) {}

  /// A new variable that holds zeros, unless it is shared.
  Place allocate(const sema::Type& type, const std::string& name,
                 ir::Memory::Kind kind = ir::Memory::Kind::Private);
  Place temporary(const sema::Type& type, const std::string& name,
                  llvm::ArrayRef<const ir::Value*> values);
  /// Like `temporary`, for constants that are never written. It is valid anywhere in the function.
  Place table(const sema::Type& type, const std::string& name,
              llvm::ArrayRef<const ir::Value*> constants);
  Place element(const Slot& stream, llvm::ArrayRef<const ir::Value*> coordinates);
  /// The element at an index of the buffer that is in range, or a constant.
  Place elementAt(const Slot& stream, const ir::Value* index);
  Place copyOf(const Place& original, const std::string& name);

  Place member(Place place, unsigned member) const;
  Place swizzle(Place place, llvm::ArrayRef<unsigned> components, const sema::Type& type) const;
  Place subscript(Place place, const ir::Value* index, const sema::Type& type);
  /// Of an array, by a u32 that is in range.
  Place item(Place array, const ir::Value* index);

  ir::Values read(const Place& place);
  void write(const Place& place, llvm::ArrayRef<const ir::Value*> values);
  /// The same as writing what is read, but by loops if it is large. An array may be shorter than
  /// its target.
  void copy(const Place& to, const Place& from);
  /// Gives the old value, or 0 if the place is out of range.
  const ir::Value* atomic(ir::AtomicKind kind, const Place& place,
                          llvm::ArrayRef<const ir::Value*> operands);

  /// Where the instance is. A fold says so itself, since it moves from element to element.
  Coordinates position() const;
  void setPosition(const Coordinates& position) { position_ = position; }

  unsigned addRegister(const ir::Value* value);
  const ir::Value*& operator[](unsigned number) { return registers_[number]; }
  size_t registerCount() const { return registers_.size(); }
  /// Ends the lives of the registers that were added after there were `count`.
  void dropRegisters(size_t count) { registers_.resize(count); }

  /// Like Builder::branch, and each register ends with the value of the arm that ran.
  ir::Values branch(const ir::Value* condition, ir::Builder::Body whenTrue,
                    ir::Builder::Body whenFalse, const ir::Attribute& hint = {});
  void when(const ir::Value* condition, llvm::function_ref<void()> body);
  /// Like Builder::loop, with the registers as parameters and results.
  void loop(llvm::function_ref<void()> body);
  void breakIf(const ir::Value* condition);
  /// How many branches and loops are open.
  unsigned depth() const { return depth_; }

private:
  struct OpenLoop {
    ir::Values parameters;
    /// Whether some exit or the next turn sees a register with another value than it came with.
    std::vector<bool> isChanged;
  };

  ir::Values registersOf(OpenLoop& loop);
  Place reserve(const sema::Type& type, const std::string& name, ir::Memory::Kind kind);
  Place wholeOf(const sema::Type& type, llvm::SmallVector<Column, 4> columns);
  void copyInLoops(const Place& to, const Place& from);
  ir::Values readStream(const Place& place, llvm::ArrayRef<Column> columns);
  void writeStream(const Place& place, llvm::ArrayRef<Column> columns,
                   llvm::ArrayRef<const ir::Value*> values);
  Place choose(Place place, const ir::Value* index, unsigned length, const sema::Type& type);

  ir::Builder& b;
  ir::Values registers_;
  std::optional<Coordinates> position_;
  OpenLoop* loop_ = nullptr;
  unsigned depth_ = 0;
};

}  // namespace brcc::lower
