#include "ir/ir.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

#include "support/diagnostics.h"

namespace brcc::ir {
namespace {

struct OpInfo {
  const char* spelling;
  OpClass kind;
  unsigned cost;
};

constexpr OpInfo kOps[] = {
#define OP(name, spelling, kind, cost) {spelling, OpClass::kind, cost},
#include "ir/ops.def"
#undef OP
};

constexpr uint64_t kTurnsOfALoop = 32;
/// Keeps the products of deeply nested loops from overflowing.
constexpr uint64_t kGreatestCost = uint64_t{1} << 48;

uint64_t costOf(const Instruction& instruction, InstructionTest counts) {
  uint64_t cost = kOps[static_cast<size_t>(instruction.op)].cost;
  if (instruction.memory) cost *= instruction.fields.size();
  switch (instruction.op) {
  case Op::Gather:
  case Op::Scatter:
  case Op::AtomicLanes: return cost * instruction.operands[1]->type.lanes;
  case Op::Loop: return kTurnsOfALoop * (cost + costOf(instruction.blocks[0], counts));
  case Op::If:
    if (instruction.has(Hint::Likely) || instruction.has(Hint::Shortcut))
      return cost + costOf(instruction.blocks[0], counts);
    break;
  default: break;
  }
  for (const Block& block : instruction.blocks) cost += costOf(block, counts);
  return cost;
}

std::pair<uint64_t, uint64_t> keyOfConstant(Type type, uint64_t bits) {
  return {static_cast<uint64_t>(type.scalar) << 8 | type.lanes, bits};
}

}  // namespace

unsigned bitsOf(Scalar scalar) {
  switch (scalar) {
  case Scalar::Bool: return 1;
  case Scalar::I8:
  case Scalar::U8: return 8;
  case Scalar::I16:
  case Scalar::U16: return 16;
  case Scalar::I32:
  case Scalar::U32:
  case Scalar::F32: return 32;
  case Scalar::I64:
  case Scalar::U64:
  case Scalar::F64: return 64;
  }
  llvm_unreachable("unknown scalar");
}

bool isSigned(Scalar scalar) {
  return scalar == Scalar::I8 || scalar == Scalar::I16 || scalar == Scalar::I32 ||
         scalar == Scalar::I64;
}

Scalar integerOf(unsigned bits, bool isSigned) {
  switch (bits) {
  case 8: return isSigned ? Scalar::I8 : Scalar::U8;
  case 16: return isSigned ? Scalar::I16 : Scalar::U16;
  case 32: return isSigned ? Scalar::I32 : Scalar::U32;
  case 64: return isSigned ? Scalar::I64 : Scalar::U64;
  default: internalError("no integer has " + llvm::Twine(bits) + " bits");
  }
}

OpClass classOf(Op op) { return kOps[static_cast<size_t>(op)].kind; }

bool isLaneByLane(Op op) {
  return classOf(op) == OpClass::Arithmetic || classOf(op) == OpClass::Commutative;
}

bool isPure(Op op) { return classOf(op) == OpClass::Pure || isLaneByLane(op); }
bool isComparison(Op op) { return op == Op::Eq || op == Op::Ne || op == Op::Lt || op == Op::Le; }
llvm::StringRef spell(Op op) { return kOps[static_cast<size_t>(op)].spelling; }

llvm::StringRef spell(MathFunction function) {
  constexpr const char* kNames[] = {
#define MATH_FUNCTION(name, spelling, arguments) #spelling,
#include "ir/math_functions.def"
#undef MATH_FUNCTION
  };
  return kNames[static_cast<size_t>(function)];
}

llvm::StringRef spell(AtomicKind kind) {
  switch (kind) {
  case AtomicKind::Add: return "add";
  case AtomicKind::Min: return "min";
  case AtomicKind::Max: return "max";
  case AtomicKind::And: return "and";
  case AtomicKind::Or: return "or";
  case AtomicKind::Exchange: return "xchg";
  case AtomicKind::CompareExchange: return "cmpxchg";
  }
  llvm_unreachable("unknown atomic");
}

llvm::StringRef spell(Hint hint) {
  switch (hint) {
  case Hint::Likely: return "likely";
  case Hint::Shortcut: return "shortcut";
  case Hint::Cold: return "cold";
  case Hint::Near: return "near";
  case Hint::Gapped: return "gapped";
  case Hint::Unrolled: return "unrolled";
  case Hint::Spill: return "spill";
  }
  llvm_unreachable("unknown hint");
}

const Instruction* Value::resultOf(Op op) const {
  return kind == Kind::Result && definer->op == op ? definer : nullptr;
}

int64_t Value::asSigned() const {
  return isSigned(scalar()) ? llvm::SignExtend64(payload, bitsOf(scalar()))
                            : static_cast<int64_t>(payload);
}

double Value::asDouble() const {
  return scalar() == Scalar::F64 ? std::bit_cast<double>(payload)
                                 : std::bit_cast<float>(static_cast<uint32_t>(payload));
}

Context::Scratch::Scratch(Context& context)
    : context_(context),
      values_(context.values_.size()),
      instructions_(context.instructions_.size()),
      memories_(context.memories_.size()) {}

Context::Scratch::~Scratch() {
  for (; context_.values_.size() > values_; context_.values_.pop_back()) {
    const Value& value = context_.values_.back();
    if (value.isConstant()) context_.constants_.erase(keyOfConstant(value.type, value.payload));
    if (value.kind != Value::Kind::Argument) continue;
    context_.arguments_.erase(value.payload);
    context_.argumentNames_.erase(&value);
  }
  while (context_.instructions_.size() > instructions_) context_.instructions_.pop_back();
  while (context_.memories_.size() > memories_) context_.memories_.pop_back();
}

const Value* Context::define(Value::Kind kind, Type type, const Instruction* definer,
                             uint64_t payload) {
  const auto id = static_cast<unsigned>(values_.size());
  return &values_.emplace_back(Value{kind, type, id, payload, definer});
}

const Value* Context::constant(Type type, uint64_t bits) {
  bits &= llvm::maxUIntN(bitsOf(type.scalar));
  const Value*& known = constants_[keyOfConstant(type, bits)];
  if (!known) known = define(Value::Kind::Constant, type, nullptr, bits);
  return known;
}

const Value* Context::argument(Scalar scalar, uint32_t offset, const llvm::Twine& name) {
  const Value*& known = arguments_[offset];
  if (!known) {
    known = define(Value::Kind::Argument, {scalar}, nullptr, offset);
    argumentNames_[known] = name.str();
  }
  return known;
}

Memory* Context::array(Memory::Kind kind, std::string name, Scalar scalar, uint64_t count) {
  return add(Memory{kind,
                    std::move(name),
                    {{scalar, 0}},
                    bytesOf(scalar),
                    count,
                    kind == Memory::Kind::Table,
                    false,
                    {}});
}

void walk(const Instruction& instruction, llvm::function_ref<void(const Instruction&)> visit) {
  visit(instruction);
  for (const Block& block : instruction.blocks) walk(block, visit);
}

void walk(const Block& block, llvm::function_ref<void(const Instruction&)> visit) {
  for (const Instruction* instruction : block.body) walk(*instruction, visit);
}

void forEachUse(const Instruction& instruction, llvm::function_ref<void(const Value*)> visit) {
  walk(instruction, [&](const Instruction& user) {
    llvm::for_each(user.operands, visit);
    for (const Block& block : user.blocks) llvm::for_each(block.yields, visit);
  });
}

bool contains(const Instruction& instruction, Op op) {
  bool found = false;
  walk(instruction, [&](const Instruction& each) { found |= each.op == op; });
  return found;
}

bool isSpeculable(const Instruction& instruction) {
  if (instruction.op != Op::If) {
    return isPure(instruction.op) ||
           (classOf(instruction.op) == OpClass::Reads && instruction.memory->isReadOnly);
  }
  return llvm::all_of(instruction.blocks, [](const Block& arm) {
    return llvm::all_of(arm.body, [](const Instruction* each) { return isSpeculable(*each); });
  });
}

uint64_t costOf(const Block& block, InstructionTest counts) {
  uint64_t cost = 0;
  for (const Instruction* instruction : block.body)
    if (!counts || counts(*instruction)) cost += costOf(*instruction, counts);
  return std::min(cost, kGreatestCost);
}

uint64_t sizeOf(const Block& block) {
  uint64_t size = 0;
  walk(block, [&](const Instruction& each) { size += each.memory ? each.fields.size() : 1; });
  return size;
}

}  // namespace brcc::ir
