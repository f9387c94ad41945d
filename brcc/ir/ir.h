// The IR: typed SSA values in nested blocks, with `if` and one `loop` as the only control flow.
//
// Vectors and structs are taken apart by lowering, so a value is one number. After widening it may
// be one number for each lane, where the lanes are neighbouring instances.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

#include <array>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "support/location.h"

namespace brcc::ir {

enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64 };

unsigned bitsOf(Scalar scalar);
inline unsigned bytesOf(Scalar scalar) { return (bitsOf(scalar) + 7) / 8; }
inline bool isFloat(Scalar scalar) { return scalar >= Scalar::F32; }
inline bool isInteger(Scalar scalar) { return scalar != Scalar::Bool && !isFloat(scalar); }
bool isSigned(Scalar scalar);
Scalar integerOf(unsigned bits, bool isSigned);
inline Scalar unsignedOf(Scalar scalar) { return integerOf(bitsOf(scalar), false); }
/// What an array holds for a value of this type, since memory has no bools.
inline Scalar inMemory(Scalar scalar) { return scalar == Scalar::Bool ? Scalar::I32 : scalar; }

struct Type {
  Scalar scalar;
  unsigned lanes = 1;

  bool operator==(const Type&) const = default;
};

enum class Op : uint8_t {
#define OP(name, spelling, kind, cost) name,
#include "ir/ops.def"
#undef OP
};

/// A Commutative operation is pure, and its first two operands may be exchanged.
enum class OpClass : uint8_t { Pure, Commutative, Reads, Writes, Control };

OpClass classOf(Op op);
inline bool isPure(Op op) { return classOf(op) <= OpClass::Commutative; }
llvm::StringRef spell(Op op);

enum class MathFunction : uint8_t {
#define MATH_FUNCTION(name, spelling, arguments) name,
#include "ir/math_functions.def"
#undef MATH_FUNCTION
};
llvm::StringRef spell(MathFunction function);

enum class AtomicKind : uint8_t { Add, Min, Max, And, Or, Exchange, CompareExchange };
llvm::StringRef spell(AtomicKind kind);

/// Immediates of other instructions.
/// An If whose first arm is the fast path, and whose second is there to be correct.
inline constexpr uint64_t kLikely = 1;
/// A Gather or a Scatter on such a second path, where small code matters more than speed.
inline constexpr uint64_t kCold = 1;
/// A Loop that the driver is asked to unroll. No pass keeps this, so it is set last.
inline constexpr uint64_t kUnrolled = 1;
/// A StoreLanes whose lanes are then loaded one by one, which is quicker than extracting them.
inline constexpr uint64_t kSpill = 1;

/// The bits after the point in the reciprocal that Wrap takes.
inline constexpr unsigned kWrapShift = 20;

struct Instruction;

struct Value {
  enum class Kind : uint8_t {
    /// The same in every lane.
    Constant,
    /// Read from the argument block.
    Argument,
    /// Of the block of `definer`.
    Parameter,
    Result,
  };

  Kind kind;
  Type type;
  /// Ascends in order of creation.
  unsigned id;
  /// Constant: its bits, zero-extended. Argument: its offset.
  uint64_t payload;
  const Instruction* definer;

  Scalar scalar() const { return type.scalar; }
  bool isVector() const { return type.lanes > 1; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool isConstant(uint64_t bits) const { return isConstant() && payload == bits; }
  /// The instruction that gives this value, if it has that operation.
  const Instruction* resultOf(Op op) const;
  /// Of a constant.
  int64_t asSigned() const;
  double asDouble() const;
};

using Values = llvm::SmallVector<const Value*, 4>;

/// A stream's buffer, or an array that the kernel owns.
struct Memory {
  enum class Kind : uint8_t {
    Buffer,
    /// One for each instance.
    Private,
    /// One for the work-group, or on a CPU for the task.
    Shared,
    Table,
    /// Numbers of the argument block, from the field's offset on and `elementSize` apart.
    Arguments,
  };

  struct Field {
    Scalar scalar;
    uint32_t offset;
  };

  Kind kind;
  std::string name;
  /// The numbers in one element. An array has just one.
  std::vector<Field> fields;
  uint32_t elementSize = 0;
  /// The length of an array.
  uint64_t count = 0;
  bool isReadOnly = false;
  /// An output, whose stores may bypass the cache.
  bool isStreamed = false;
  /// A table's constants.
  std::vector<const Value*> data;
  /// If not null, this is that buffer again, cut into elements of another size.
  const Memory* whole = nullptr;
};

struct Block {
  Values parameters;
  std::vector<Instruction*> body;
  Values yields;
};

struct Instruction {
  Op op;
  Values operands;
  Values results;
  uint64_t immediate = 0;
  const Memory* memory = nullptr;
  /// Indices into memory->fields, or the lanes that a Shuffle takes.
  llvm::SmallVector<unsigned, 4> fields;
  std::vector<Block> blocks;
  Location location;
};

/// Owns what the versions of one kernel's functions are made of.
class Context {
public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Value* constant(Type type, uint64_t bits);
  const Value* argument(Scalar scalar, uint32_t offset, const llvm::Twine& name);
  const std::string& nameOf(const Value& argument) const { return argumentNames_.at(&argument); }
  const Value* define(Value::Kind kind, Type type, const Instruction* definer,
                      uint64_t payload = 0);
  Instruction* add(Instruction instruction) {
    return &instructions_.emplace_back(std::move(instruction));
  }
  Memory* add(Memory memory) { return &memories_.emplace_back(std::move(memory)); }
  Memory* array(Memory::Kind kind, std::string name, Scalar scalar, uint64_t count);

  size_t instructionCount() const { return instructions_.size(); }

private:
  std::deque<Value> values_;
  std::deque<Instruction> instructions_;
  std::deque<Memory> memories_;
  std::map<std::tuple<Scalar, unsigned, uint64_t>, const Value*> constants_;
  std::map<uint32_t, const Value*> arguments_;
  llvm::DenseMap<const Value*, std::string> argumentNames_;
};

/// One entry point.
struct Function {
  Context* context;
  std::string name;
  Location location;
  /// In the order in which the runtime passes them.
  std::vector<const Memory*> buffers;
  uint32_t blockSize = 0;
  /// All 0 if instances are not grouped.
  std::array<uint32_t, 3> group{};
  Block body;

  bool isGrouped() const { return group[0] != 0; }
};

/// Visits an instruction and then all that is nested in it.
void walk(const Instruction& instruction, llvm::function_ref<void(const Instruction&)> visit);
void walk(const Block& block, llvm::function_ref<void(const Instruction&)> visit);
/// Visits each use of a value in an instruction or below it.
void forEachUse(const Instruction& instruction, llvm::function_ref<void(const Value*)> visit);
bool contains(const Instruction& instruction, Op op);

/// Whether it depends on its operands alone, has no effect, and always ends.
bool isSpeculable(const Instruction& instruction);
using InstructionTest = llvm::function_ref<bool(const Instruction&)>;
/// An estimate in simple operations, which counts a loop as several turns.
uint64_t costOf(const Block& block, InstructionTest counts = {});
/// The length of its code, in instructions and the fields that they move.
uint64_t sizeOf(const Block& block);

}  // namespace brcc::ir
