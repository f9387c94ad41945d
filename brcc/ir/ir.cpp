#include "ir/ir.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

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
    if (instruction.immediate == kLikely) return cost + costOf(instruction.blocks[0], counts);
    break;
  default: break;
  }
  for (const Block& block : instruction.blocks) cost += costOf(block, counts);
  return cost;
}

}  // namespace

unsigned bitsOf(Scalar scalar) {
  constexpr unsigned kBits[] = {1, 8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
  return kBits[static_cast<size_t>(scalar)];
}

bool isSigned(Scalar scalar) { return isInteger(scalar) && static_cast<int>(scalar) % 2 == 1; }

Scalar integerOf(unsigned bits, bool isSigned) {
  return static_cast<Scalar>(2 * llvm::Log2_32(bits / 8) + (isSigned ? 1 : 2));
}

OpClass classOf(Op op) { return kOps[static_cast<size_t>(op)].kind; }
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
  constexpr const char* kNames[] = {"add", "min", "max", "and", "or", "xchg", "cmpxchg"};
  return kNames[static_cast<size_t>(kind)];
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

const Value* Context::define(Value::Kind kind, Type type, const Instruction* definer,
                             uint64_t payload) {
  const auto id = static_cast<unsigned>(values_.size());
  return &values_.emplace_back(Value{kind, type, id, payload, definer});
}

const Value* Context::constant(Type type, uint64_t bits) {
  bits &= llvm::maxUIntN(bitsOf(type.scalar));
  const Value*& known = constants_[{type.scalar, type.lanes, bits}];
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
