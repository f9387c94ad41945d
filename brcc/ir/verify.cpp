#include "ir/verify.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "brook/abi.h"

namespace brcc::ir {
namespace {

using ValueList = llvm::ArrayRef<const Value*>;

bool haveSameTypes(ValueList a, ValueList b) {
  return std::ranges::equal(a, b, {}, &Value::type, &Value::type);
}

bool allHave(ValueList values, Type type) {
  return llvm::all_of(values, [&](const Value* value) { return value->type == type; });
}

bool isWellTypedPure(const Instruction& instruction) {
  if (instruction.results.size() != 1) return false;
  const ValueList operands = instruction.operands;
  const Type type = instruction.results[0]->type;
  const Type first = operands.empty() ? type : operands[0]->type;
  const bool isWide = bitsOf(first.scalar) >= (first.lanes > 1 ? 16 : 32);
  const auto takes = [&](size_t count) {
    return operands.size() == count && allHave(operands, first);
  };
  const auto keeps = [&](size_t count) { return takes(count) && first == type; };
  switch (instruction.op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Div:
  case Op::Min:
  case Op::Max: return keeps(2) && isWide;
  case Op::Rem:
  case Op::Shl:
  case Op::Shr:
  case Op::MulHi: return keeps(2) && isWide && isInteger(type.scalar);
  case Op::And:
  case Op::Or:
  case Op::Xor: return keeps(2) && !isFloat(type.scalar);
  case Op::Not: return keeps(1) && !isFloat(type.scalar);
  case Op::Neg:
  case Op::Popcount:
  case Op::Clz:
  case Op::PrefixSum: return keeps(1) && isWide;
  case Op::Abs:
  case Op::Sqrt:
  case Op::Rsqrt:
  case Op::Floor:
  case Op::Ceil:
  case Op::Trunc: return keeps(1) && isFloat(type.scalar);
  case Op::MulAdd:
  case Op::Fma: return keeps(3) && isFloat(type.scalar);
  case Op::Math: return (keeps(1) || keeps(2)) && isFloat(type.scalar);
  case Op::Eq:
  case Op::Ne:
  case Op::Lt:
  case Op::Le: return takes(2) && isWide && type == Type{Scalar::Bool, first.lanes};
  case Op::Select:
    return operands.size() == 3 && allHave(operands.drop_front(), type) &&
           (first == Type{Scalar::Bool} || first == Type{Scalar::Bool, type.lanes});
  case Op::Bitcast:
    return takes(1) && first.lanes == type.lanes && bitsOf(first.scalar) == bitsOf(type.scalar);
  case Op::Convert:
  case Op::ConvertInRange:
  case Op::Coordinate:
    return takes(1) && first.lanes == type.lanes && first.scalar != Scalar::Bool &&
           type.scalar != Scalar::Bool;
  case Op::Resize:
  case Op::Wrap:
    return operands.size() == (instruction.op == Op::Wrap ? 4 : 3) && first == type &&
           allHave(operands.drop_front(), {Scalar::U32});
  case Op::Shuffle:
    return allHave(operands, first) && first.scalar == type.scalar &&
           instruction.picks().size() == type.lanes &&
           *llvm::max_element(instruction.picks()) < operands.size() * first.lanes;
  case Op::Splat: return takes(1) && first == Type{type.scalar} && type.lanes > 1;
  case Op::Lane: return takes(1) && instruction.lane() < first.lanes && type == Type{first.scalar};
  case Op::Sum:
  case Op::Any:
  case Op::All: return takes(1) && first.lanes > 1 && type == Type{first.scalar};
  default: return operands.empty();
  }
}

bool isWellTypedAccess(const Instruction& instruction) {
  const Op op = instruction.op;
  ValueList rest = instruction.operands;
  if (rest.empty()) return false;
  if (op == Op::Tally || op == Op::Reserve) return allHave(rest, {Scalar::U32});
  if (rest[0]->type != Type{Scalar::U64}) return false;
  if (op == Op::Prefetch) return rest.size() == 1 && instruction.results.empty();
  if (classOf(op) == OpClass::Writes && instruction.memory->isReadOnly) return false;

  const bool hasOffsets = op == Op::Gather || op == Op::Scatter || op == Op::AtomicLanes;
  const bool isMasked = op == Op::Scatter || op == Op::AtomicLanes || op == Op::StorePacked;
  const size_t addressing = 1 + hasOffsets + isMasked;
  if (rest.size() < addressing) return false;
  if (isMasked && rest[addressing - 1]->type != Type{Scalar::Bool, rest.back()->type.lanes})
    return false;
  const ValueList data =
      instruction.results.empty() ? rest.drop_front(addressing) : instruction.results;
  const bool hasLanes = op != Op::Load && op != Op::Store && op != Op::Atomic;
  return std::ranges::equal(data, instruction.fields, [&](const Value* value, unsigned field) {
    return value->scalar() == instruction.memory->fields[field].scalar &&
           value->isVector() == hasLanes && llvm::count(instruction.fields, field) == 1;
  });
}

bool hasFittingAttribute(const Instruction& instruction) {
  const Attribute& attribute = instruction.attribute;
  const bool hasNone = std::holds_alternative<std::monostate>(attribute);
  switch (instruction.op) {
  case Op::Math: return std::holds_alternative<MathFunction>(attribute);
  case Op::Atomic:
  case Op::AtomicLanes: return std::holds_alternative<AtomicKind>(attribute);
  case Op::Position:
  case Op::LocalId:
  case Op::GroupId:
  case Op::GlobalId:
    return std::holds_alternative<Axis>(attribute) && instruction.axis() < brook::abi::kMaxRank;
  case Op::Lane: return std::holds_alternative<LaneNumber>(attribute);
  case Op::Shuffle: return std::holds_alternative<Picks>(attribute);
  case Op::If: return hasNone || instruction.has(Hint::Likely) || instruction.has(Hint::Shortcut);
  case Op::Select: return hasNone || instruction.has(Hint::Likely);
  case Op::Load: return hasNone || instruction.has(Hint::Near);
  case Op::Store:
  case Op::StoreLanes: return hasNone || instruction.has(Hint::Gapped);
  case Op::Gather: return hasNone || instruction.has(Hint::Cold) || instruction.has(Hint::Near);
  case Op::Scatter: return hasNone || instruction.has(Hint::Cold);
  case Op::Loop: return hasNone || instruction.has(Hint::Unrolled);
  case Op::StorePacked: return hasNone || instruction.has(Hint::Spill);
  default: return hasNone;
  }
}

bool isWellFormed(const Instruction& instruction, const Instruction* parent) {
  const ValueList operands = instruction.operands;
  const auto& blocks = instruction.blocks;
  const bool hasCondition = !operands.empty() && operands[0]->type == Type{Scalar::Bool};
  switch (instruction.op) {
  case Op::If:
    return hasCondition && blocks.size() == 2 &&
           haveSameTypes(blocks[0].yields, instruction.results) &&
           haveSameTypes(blocks[1].yields, instruction.results);
  case Op::Loop:
    return blocks.size() == 1 && haveSameTypes(operands, blocks[0].parameters) &&
           haveSameTypes(operands, blocks[0].yields);
  case Op::BreakIf:
    return hasCondition && parent && parent->op == Op::Loop &&
           haveSameTypes(operands.drop_front(), parent->results);
  case Op::Sweep:
    return operands.size() == 2 && allHave(operands, {Scalar::U32}) && blocks.size() == 1;
  case Op::Barrier: return operands.empty();
  case Op::Observe: return !operands.empty() && instruction.results.empty();
  default:
    return isPure(instruction.op) ? isWellTypedPure(instruction)
                                  : instruction.memory && isWellTypedAccess(instruction);
  }
}

class Verifier {
public:
  std::optional<std::string> block(const Block& block, const Instruction* parent) {
    visible_.insert(block.parameters.begin(), block.parameters.end());
    for (const Instruction* instruction : block.body) {
      const auto name = [&] { return "'" + spell(instruction->op).str() + "' "; };
      if (!areVisible(instruction->operands)) return name() + "uses a value that is out of scope";
      if (!hasFittingAttribute(*instruction)) return name() + "has the wrong attribute";
      if (!isWellFormed(*instruction, parent)) return name() + "has the wrong operands or results";
      for (const Block& nested : instruction->blocks) {
        if (auto fault = this->block(nested, instruction)) return fault;
      }
      visible_.insert(instruction->results.begin(), instruction->results.end());
    }
    if (!areVisible(block.yields)) return "a block yields a value that is out of scope";
    forget(block.parameters);
    for (const Instruction* instruction : block.body) forget(instruction->results);
    return std::nullopt;
  }

private:
  bool areVisible(ValueList values) const {
    return llvm::all_of(values,
                        [&](const Value* v) { return !v->definer || visible_.contains(v); });
  }

  void forget(ValueList values) {
    for (const Value* value : values) visible_.erase(value);
  }

  llvm::DenseSet<const Value*> visible_;
};

}  // namespace

std::optional<std::string> verify(const Function& function) {
  return Verifier().block(function.body, nullptr);
}

}  // namespace brcc::ir
