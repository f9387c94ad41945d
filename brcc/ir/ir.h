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
#include <variant>
#include <vector>

#include "support/location.h"

namespace brcc {
class PassLog;
}  // namespace brcc

namespace brcc::ir {

enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64 };
inline constexpr std::array kNumberScalars{Scalar::I8,  Scalar::U8,  Scalar::I16, Scalar::U16,
                                           Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64,
                                           Scalar::F32, Scalar::F64};

unsigned bitsOf(Scalar scalar);
inline unsigned bytesOf(Scalar scalar) { return (bitsOf(scalar) + 7) / 8; }
inline bool isFloat(Scalar scalar) { return scalar == Scalar::F32 || scalar == Scalar::F64; }
inline bool isInteger(Scalar scalar) { return scalar != Scalar::Bool && !isFloat(scalar); }
bool isSigned(Scalar scalar);
Scalar integerOf(unsigned bits, bool isSigned);
/// A bool stays as it is.
inline Scalar unsignedOf(Scalar scalar) {
  return scalar == Scalar::Bool ? scalar : integerOf(bitsOf(scalar), false);
}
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

enum class OpClass : uint8_t {
  /// Its result depends on nothing that changes while an instance runs.
  Pure,
  /// Pure, and each lane of the result comes from that lane of the operands.
  Arithmetic,
  /// Arithmetic whose first two operands may be exchanged.
  Commutative,
  Reads,
  Writes,
  Control,
};

OpClass classOf(Op op);
bool isPure(Op op);
bool isLaneByLane(Op op);
bool isComparison(Op op);
llvm::StringRef spell(Op op);

enum class MathFunction : uint8_t {
#define MATH_FUNCTION(name, spelling, arguments) name,
#include "ir/math_functions.def"
#undef MATH_FUNCTION
};
llvm::StringRef spell(MathFunction function);

enum class AtomicKind : uint8_t { Add, Min, Max, And, Or, Exchange, CompareExchange };
llvm::StringRef spell(AtomicKind kind);

/// Advice on how to compile an instruction, which means the same without it.
enum class Hint : uint8_t {
  /// An If or a Select whose first arm is the fast path, and whose second is there to be correct.
  Likely,
  /// An If whose first arm is only a quicker way to what the second gives, for lanes along a row.
  /// It may be dropped.
  Shortcut,
  /// A Gather or a Scatter on the unlikely path, where small code matters more than speed.
  Cold,
  /// A Load or a Gather whose lanes keep their distances in the loop around it, and mostly lie
  /// within two registers' worth of memory.
  Near,
  /// A Store or a StoreLanes whose neighbours are written much later, so it should not send part of
  /// a line past the cache.
  Gapped,
  /// A Loop that the driver is asked to unroll. No pass keeps this, so it is set last.
  Unrolled,
  /// A StorePacked that may leave anything in one further element for each lane that is off.
  Spill,
};
llvm::StringRef spell(Hint hint);

/// 0 is x.
struct Axis {
  unsigned number;
  bool operator==(const Axis&) const = default;
};

struct LaneNumber {
  unsigned number;
  bool operator==(const LaneNumber&) const = default;
};

/// For each lane of a Shuffle, the one that it takes. The operands' lanes are numbered in a row.
struct Picks {
  std::vector<unsigned> lanes;
  bool operator==(const Picks&) const = default;
};

/// What is fixed about an instruction, beyond its operation. ops.def says which have what, and the
/// verifier checks it.
using Attribute =
    std::variant<std::monostate, Hint, MathFunction, AtomicKind, Axis, LaneNumber, Picks>;

/// The bits after the point in the reciprocal that Wrap takes.
inline constexpr unsigned kWrapShift = 20;

inline constexpr unsigned kCacheLine = 64;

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

  /// The buffer that this is a cut of, or itself.
  const Memory* uncut() const { return whole ? whole->uncut() : this; }
};

struct Block {
  Values parameters;
  std::vector<Instruction*> body;
  Values yields;
};

struct Instruction {
  Op op;
  Values operands = {};
  Values results = {};
  Attribute attribute = {};
  const Memory* memory = nullptr;
  /// Indices into memory->fields.
  llvm::SmallVector<unsigned, 4> fields = {};
  std::vector<Block> blocks = {};
  Location location = {};

  bool has(Hint hint) const {
    const Hint* own = std::get_if<Hint>(&attribute);
    return own && *own == hint;
  }
  // Each of these is only for the operations that have such an attribute.
  MathFunction mathFunction() const { return std::get<MathFunction>(attribute); }
  AtomicKind atomicKind() const { return std::get<AtomicKind>(attribute); }
  unsigned axis() const { return std::get<Axis>(attribute).number; }
  unsigned lane() const { return std::get<LaneNumber>(attribute).number; }
  llvm::ArrayRef<unsigned> picks() const { return std::get<Picks>(attribute).lanes; }
};

/// Owns what the versions of one kernel's functions are made of.
class Context {
public:
  /// Frees, as it ends, all that was made during its life. Nothing older may refer to that.
  class Scratch {
  public:
    explicit Scratch(Context& context);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

  private:
    Context& context_;
    size_t values_;
    size_t instructions_;
    size_t memories_;
  };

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

  /// What watches the passes that run on these functions, or null.
  PassLog* passLog() const { return passLog_; }
  void setPassLog(PassLog* log) { passLog_ = log; }

private:
  PassLog* passLog_ = nullptr;
  std::deque<Value> values_;
  std::deque<Instruction> instructions_;
  std::deque<Memory> memories_;
  /// By their types and their bits.
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, const Value*> constants_;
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
