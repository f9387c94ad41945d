#include "ir/builder.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/SaveAndRestore.h>

#include <bit>

namespace brcc::ir {
namespace {

/// Up to this cost, computing both arms and selecting beats a branch that may be mispredicted.
constexpr uint64_t kCheapArms = 8;

bool isArithmetic(const Block& block) {
  return llvm::all_of(block.body, [](const Instruction* each) { return isPure(each->op); });
}

/// An instruction that has no results yet, and the type of its first.
struct Wanted {
  const Instruction& instruction;
  Type type;
};

/// Tells instructions apart by what they compute.
struct ByOperation : llvm::DenseMapInfo<const Instruction*> {
  static unsigned getHashValue(const Wanted& wanted) {
    constexpr uint64_t kOddMixer = 0x9e3779b97f4a7c15;
    const Instruction& instruction = wanted.instruction;
    auto hash = static_cast<uint64_t>(instruction.op);
    const auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 23) ^ word) * kOddMixer; };
    mix(std::bit_cast<uintptr_t>(instruction.memory));
    for (const Value* operand : instruction.operands) mix(operand->id);
    if (!instruction.fields.empty()) mix(instruction.fields.front());
    return hash >> 32;
  }
  static unsigned getHashValue(const Instruction* made) {
    return getHashValue(Wanted{*made, made->results[0]->type});
  }

  using DenseMapInfo::isEqual;
  static bool isEqual(const Wanted& wanted, const Instruction* made) {
    const Instruction& own = wanted.instruction;
    return made != getEmptyKey() && made != getTombstoneKey() && own.op == made->op &&
           own.operands == made->operands && own.memory == made->memory &&
           own.fields == made->fields && own.attribute == made->attribute &&
           wanted.type == made->results[0]->type;
  }
};

}  // namespace

struct Builder::Available {
  llvm::DenseSet<const Instruction*, ByOperation> table;
  /// The entries in order, so that a block can take its own with it.
  std::vector<const Instruction*> history;
};

Builder::Builder(Context& context) : context_(context), available_(std::make_unique<Available>()) {}
Builder::~Builder() = default;

const Value* Builder::constant(Type type, Operand number) {
  if (const auto* value = std::get_if<const Value*>(&number.content_)) return *value;
  const auto* integer = std::get_if<int64_t>(&number.content_);
  if (!isFloat(type.scalar)) return context_.constant(type, std::get<int64_t>(number.content_));
  const double real = integer ? static_cast<double>(*integer) : std::get<double>(number.content_);
  return context_.constant(type, type.scalar == Scalar::F64
                                     ? std::bit_cast<uint64_t>(real)
                                     : std::bit_cast<uint32_t>(static_cast<float>(real)));
}

std::pair<const Value*, const Value*> Builder::resolve(Operand a, Operand b) {
  const auto* first = std::get_if<const Value*>(&a.content_);
  const Scalar scalar = (first ? *first : std::get<const Value*>(b.content_))->scalar();
  return {constant(scalar, a), constant(scalar, b)};
}

Instruction* Builder::create(Op op, llvm::ArrayRef<const Value*> operands,
                             const Attribute& attribute) {
  return context_.add(Instruction{
      .op = op, .operands = Values(operands), .attribute = attribute, .location = location_});
}

void Builder::addResult(Instruction& instruction, Type type) {
  instruction.results.push_back(context_.define(Value::Kind::Result, type, &instruction));
}

const Values& Builder::intern(Instruction instruction, llvm::ArrayRef<Type> types) {
  const auto known = available_->table.find_as(Wanted{instruction, types[0]});
  if (known != available_->table.end()) return (*known)->results;
  instruction.location = location_;
  Instruction* added = context_.add(std::move(instruction));
  for (const Type type : types) addResult(*added, type);
  body_->push_back(added);
  available_->table.insert(added);
  available_->history.push_back(added);
  return added->results;
}

const Value* Builder::pure(Op op, Scalar result, llvm::ArrayRef<const Value*> given,
                           const Attribute& attribute) {
  unsigned lanes = 1;
  for (const Value* operand : given) lanes = std::max(lanes, operand->type.lanes);
  const bool joinsLanes = op == Op::Lane || op == Op::Any || op == Op::All || op == Op::Sum;
  if (joinsLanes && lanes == 1) return given[0];

  Values operands(given);
  // A select may keep a condition without lanes, and a resize or a wrap has them only in the first.
  const size_t withLanes = op == Op::Resize || op == Op::Wrap ? 1 : operands.size();
  for (size_t i = op == Op::Select ? 1 : 0; i < withLanes; ++i) {
    operands[i] = splat(operands[i], lanes);
  }
  const auto rank = [](const Value* value) { return std::pair(value->isConstant(), value->id); };
  if (classOf(op) == OpClass::Commutative && rank(operands[1]) < rank(operands[0])) {
    std::swap(operands[0], operands[1]);
  }
  const Type type{result, joinsLanes ? 1 : lanes};
  if (const Value* simpler = fold(*this, op, type, operands, attribute)) return simpler;
  return intern({.op = op, .operands = operands, .attribute = attribute}, type)[0];
}

const Value* Builder::binary(Op op, Operand a, Operand b) {
  const auto [left, right] = resolve(a, b);
  return pure(op, isComparison(op) ? Scalar::Bool : left->scalar(), {left, right});
}

const Value* Builder::select(const Value* condition, Operand a, Operand b) {
  const auto [whenTrue, whenFalse] = resolve(a, b);
  return pure(Op::Select, whenTrue->scalar(), {condition, whenTrue, whenFalse});
}

const Value* Builder::mulAdd(const Value* a, Operand b, Operand c) {
  return pure(Op::MulAdd, a->scalar(), {a, constant(a->scalar(), b), constant(a->scalar(), c)});
}

const Value* Builder::math(MathFunction function, llvm::ArrayRef<const Value*> operands) {
  return pure(Op::Math, operands[0]->scalar(), operands, function);
}

const Value* Builder::convert(const Value* a, Scalar to) {
  if (a->scalar() == to) return a;
  if (a->scalar() == Scalar::Bool) return select(a, constant(to, 1), 0);
  if (to != Scalar::Bool) return pure(Op::Convert, to, a);
  return ne(bitsOf(a->scalar()) < 32 ? convert(a, Scalar::I32) : a, 0);
}

const Value* Builder::splat(const Value* a, unsigned lanes) {
  const Type type{a->scalar(), lanes};
  if (a->type == type) return a;
  if (a->isConstant()) return context_.constant(type, a->payload);
  return intern({.op = Op::Splat, .operands = {a}}, type)[0];
}

const Value* Builder::laneIndex(unsigned lanes) {
  return intern({.op = Op::LaneIndex}, Type{Scalar::U32, lanes})[0];
}

const Value* Builder::shuffle(llvm::ArrayRef<const Value*> operands,
                              llvm::ArrayRef<unsigned> picks) {
  const unsigned width = operands[0]->type.lanes;
  const Type type{operands[0]->scalar(), static_cast<unsigned>(picks.size())};
  // Only the operands that are picked from stay, each once.
  Values kept;
  Picks renumbered;
  for (const unsigned pick : picks) {
    const Value* source = operands[pick / width];
    if (!llvm::is_contained(kept, source)) kept.push_back(source);
    renumbered.lanes.push_back((llvm::find(kept, source) - kept.begin()) * width + pick % width);
  }
  if (kept.size() == 1 &&
      (width == 1 || llvm::equal(renumbered.lanes, llvm::seq<unsigned>(0, width)))) {
    return splat(kept[0], type.lanes);
  }
  return intern({.op = Op::Shuffle, .operands = kept, .attribute = std::move(renumbered)}, type)[0];
}

Values Builder::access(Op op, const Memory* memory, llvm::ArrayRef<unsigned> fields,
                       llvm::ArrayRef<const Value*> operands, unsigned lanes,
                       const Attribute& attribute) {
  if (fields.empty()) return {};
  if (op == Op::Load && memory->kind == Memory::Kind::Table && operands[0]->isConstant()) {
    return {memory->data[operands[0]->payload]};
  }
  Instruction instruction{.op = op,
                          .operands = Values(operands),
                          .attribute = attribute,
                          .memory = memory,
                          .fields = llvm::SmallVector<unsigned, 4>(fields),
                          .location = location_};
  llvm::SmallVector<Type, 4> types;
  for (const unsigned field : fields) {
    if (lanes != 0) types.push_back({memory->fields[field].scalar, lanes});
  }
  if (isSpeculable(instruction)) return intern(std::move(instruction), types);
  body_->push_back(context_.add(std::move(instruction)));
  for (const Type type : types) addResult(*body_->back(), type);
  return body_->back()->results;
}

Values Builder::load(const Memory* memory, llvm::ArrayRef<unsigned> fields, const Value* index) {
  return access(Op::Load, memory, fields, convert(index, Scalar::U64), 1);
}

void Builder::store(const Memory* memory, llvm::ArrayRef<unsigned> fields, const Value* index,
                    llvm::ArrayRef<const Value*> values) {
  Values operands{convert(index, Scalar::U64)};
  llvm::append_range(operands, values);
  access(Op::Store, memory, fields, operands, 0);
}

void Builder::barrier() { body_->push_back(create(Op::Barrier, {})); }

void Builder::observe(llvm::ArrayRef<const Value*> operands, const Memory* memory) {
  body_->push_back(create(Op::Observe, operands));
  body_->back()->memory = memory;
}

Block Builder::block(Body body) {
  Block block;
  const llvm::SaveAndRestore enter(body_, &block.body);
  const llvm::SaveAndRestore location(location_);
  auto& [table, history] = *available_;
  const size_t outer = history.size();
  block.yields = body();
  for (; history.size() > outer; history.pop_back()) table.erase(history.back());
  return block;
}

Values Builder::splice(const Block& block) {
  llvm::append_range(*body_, block.body);
  return block.yields;
}

Values Builder::branch(const Value* condition, Block whenTrue, Block whenFalse,
                       const Attribute& attribute) {
  if (condition->isConstant()) return splice(condition->payload ? whenTrue : whenFalse);
  Values results;
  if (isArithmetic(whenTrue) && isArithmetic(whenFalse) &&
      costOf(whenTrue) + costOf(whenFalse) <= kCheapArms) {
    splice(whenTrue);
    splice(whenFalse);
    for (const auto [a, b] : llvm::zip_equal(whenTrue.yields, whenFalse.yields)) {
      results.push_back(select(condition, a, b));
    }
    return results;
  }

  Instruction* instruction = create(Op::If, condition, attribute);
  instruction->blocks = {{{}, std::move(whenTrue.body), {}}, {{}, std::move(whenFalse.body), {}}};
  llvm::DenseMap<std::pair<const Value*, const Value*>, const Value*> merged;
  for (const auto [a, b] : llvm::zip_equal(whenTrue.yields, whenFalse.yields)) {
    // Selecting between constants keeps the flags of lowering transparent to folding.
    if (a == b || (a->isConstant() && b->isConstant())) {
      results.push_back(select(condition, a, b));
      continue;
    }
    const Value*& result = merged[{a, b}];
    if (!result) {
      instruction->blocks[0].yields.push_back(a);
      instruction->blocks[1].yields.push_back(b);
      addResult(*instruction, a->type);
      result = instruction->results.back();
    }
    results.push_back(result);
  }
  body_->push_back(instruction);
  return results;
}

Values Builder::branch(const Value* condition, Body whenTrue, Body whenFalse,
                       const Attribute& attribute) {
  if (condition->isConstant()) return condition->payload ? whenTrue() : whenFalse();
  Block first = block(whenTrue);
  return branch(condition, std::move(first), block(whenFalse), attribute);
}

void Builder::when(const Value* condition, llvm::function_ref<void()> body) {
  branch(condition, [&] { return body(), Values(); }, [] { return Values(); });
}

Values Builder::loop(llvm::ArrayRef<const Value*> initial,
                     llvm::function_ref<Values(Values)> body) {
  Instruction* instruction = create(Op::Loop, initial);
  Values parameters;
  for (const Value* value : initial) {
    parameters.push_back(context_.define(Value::Kind::Parameter, value->type, instruction));
  }
  Block& inside = instruction->blocks.emplace_back(block([&] { return body(parameters); }));
  inside.parameters = parameters;
  const auto exit = llvm::find_if(inside.body, [](auto* each) { return each->op == Op::BreakIf; });
  if (exit != inside.body.end()) {
    for (const Value* value : llvm::drop_begin((*exit)->operands))
      addResult(*instruction, value->type);
    // An exit that is never taken stays only if no other can give the results their types.
    const auto isTaken = [](const Instruction* each) {
      return each->op == Op::BreakIf && !each->operands[0]->isConstant(0);
    };
    if (llvm::any_of(inside.body, isTaken)) {
      llvm::erase_if(inside.body,
                     [&](auto* each) { return each->op == Op::BreakIf && !isTaken(each); });
    }
  }
  body_->push_back(instruction);
  return instruction->results;
}

void Builder::breakIf(const Value* condition, llvm::ArrayRef<const Value*> results) {
  body_->push_back(create(Op::BreakIf, condition));
  llvm::append_range(body_->back()->operands, results);
}

void Builder::repeat(const Value* first, const Value* end,
                     llvm::function_ref<void(const Value*)> body) {
  if (first->isConstant() && end->isConstant(first->payload + 1)) return body(first);
  loop(first, [&](Values counter) {
    breakIf(le(end, counter[0]), {});
    body(counter[0]);
    return Values{add(counter[0], 1)};
  });
}

void Builder::sweep(const Value* first, const Value* count,
                    llvm::function_ref<void(const Value*)> body) {
  Instruction* instruction = create(Op::Sweep, {first, count});
  const Value* position = context_.define(Value::Kind::Parameter, first->type, instruction);
  instruction->blocks.push_back(block([&] { return body(position), Values(); }));
  instruction->blocks[0].parameters = {position};
  body_->push_back(instruction);
}

}  // namespace brcc::ir
