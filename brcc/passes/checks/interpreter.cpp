#include "passes/checks/interpreter.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace brcc::passes {
namespace {

using namespace ir;

constexpr uint64_t kMostStepsInRun = 20000;

Scalar computedAs(Scalar scalar) { return scalar == Scalar::F32 ? Scalar::F64 : scalar; }

/// A sum or a product that wraps has left the range that its author had in mind.
bool overflows(Op op, const Values& operands, const Value* result) {
  if ((op != Op::Add && op != Op::Mul) || !isInteger(result->scalar())) return false;
  const double x = numberIn(operands[0]);
  const double y = numberIn(operands[1]);
  const double exact = op == Op::Add ? x + y : x * y;
  return std::abs(exact - numberIn(result)) >= std::ldexp(1, bitsOf(result->scalar()) - 1);
}

}  // namespace

double numberIn(const Value* constant) {
  if (isFloat(constant->scalar())) return constant->asDouble();
  return isSigned(constant->scalar()) ? static_cast<double>(constant->asSigned())
                                      : static_cast<double>(constant->payload);
}

const Value* Interpreter::number(Scalar scalar, double value) {
  return b.convert(b.convert(b.constant(Scalar::F64, value), scalar), computedAs(scalar));
}

Values Interpreter::run(const Block& block, llvm::ArrayRef<const Value*> parameters) {
  bind(block.parameters, parameters);
  cells_.clear();
  lastStep_ = steps_ + kMostStepsInRun;
  if (execute(block) != Flow::GoesOn) return {};
  const Values results = valuesOf(block.yields);
  const auto isNumber = [](const Value* each) { return each && std::isfinite(numberIn(each)); };
  return llvm::all_of(results, isNumber) ? results : Values();
}

const Value* Interpreter::valueOf(const Value* value) {
  return value->isConstant() ? b.convert(value, computedAs(value->scalar()))
                             : values_.lookup(value);
}

Values Interpreter::valuesOf(llvm::ArrayRef<const Value*> values) {
  return Values(llvm::map_range(values, [&](const Value* each) { return valueOf(each); }));
}

void Interpreter::bind(llvm::ArrayRef<const Value*> names, llvm::ArrayRef<const Value*> values) {
  for (const auto [name, value] : llvm::zip_equal(names, values)) values_[name] = value;
}

Interpreter::Flow Interpreter::execute(const Block& block) {
  for (const Instruction* instruction : block.body) {
    if (const Flow flow = execute(*instruction); flow != Flow::GoesOn) return flow;
  }
  return Flow::GoesOn;
}

Interpreter::Flow Interpreter::execute(const Instruction& instruction) {
  if (++steps_ > lastStep_) return Flow::IsLost;
  if (instruction.op == Op::Loop) return loop(instruction);
  const Values operands = valuesOf(instruction.operands);
  if (instruction.memory) return access(instruction, operands);
  if (isPure(instruction.op)) {
    bind(instruction.results, compute(instruction, operands));
    return Flow::GoesOn;
  }
  if (operands.empty() || !operands[0]) return Flow::IsLost;
  const bool holds = operands[0]->payload != 0;
  if (instruction.op == Op::BreakIf) {
    exit_.assign(operands.begin() + 1, operands.end());
    return holds ? Flow::Breaks : Flow::GoesOn;
  }
  const Block& arm = instruction.blocks[holds ? 0 : 1];
  const Flow flow = execute(arm);
  bind(instruction.results, valuesOf(arm.yields));
  return flow;
}

Interpreter::Flow Interpreter::loop(const Instruction& instruction) {
  const Block& body = instruction.blocks[0];
  for (Values next = valuesOf(instruction.operands); ++steps_ <= lastStep_;
       next = valuesOf(body.yields)) {
    bind(body.parameters, next);
    const Flow flow = execute(body);
    if (flow == Flow::IsLost) break;
    if (flow == Flow::GoesOn) continue;
    bind(instruction.results, exit_);
    return Flow::GoesOn;
  }
  return Flow::IsLost;
}

Interpreter::Flow Interpreter::access(const Instruction& instruction, const Values& operands) {
  const Memory& memory = *instruction.memory;
  const Value* index = operands[0];
  if (memory.kind == Memory::Kind::Buffer) {
    for (const Value* result : instruction.results) {
      const bool isGuessed = guessesLoads_ && index && memory.isReadOnly;
      values_[result] = isGuessed ? number(result->scalar(), index->payload % 5 + 2) : nullptr;
    }
    return Flow::GoesOn;
  }
  if (!index) return Flow::IsLost;
  if (memory.kind == Memory::Kind::Table) {
    bind(instruction.results, valueOf(memory.data[index->payload]));
  } else if (instruction.op == Op::Store) {
    cells_[{&memory, index->payload}] = operands[1];
  } else {
    bind(instruction.results, cells_[{&memory, index->payload}]);
  }
  return Flow::GoesOn;
}

const Value* Interpreter::compute(const Instruction& instruction, const Values& operands) {
  const Op op = instruction.op;
  if (op == Op::Select && operands[0]) return operands[operands[0]->payload ? 1 : 2];
  if (operands.empty() || llvm::is_contained(operands, nullptr)) return nullptr;
  const Scalar scalar = instruction.results[0]->scalar();
  const Value* result = nullptr;
  if (op == Op::Bitcast) {
    const Value* bits = b.convert(operands[0], instruction.operands[0]->scalar());
    result = b.convert(b.bitcast(bits, scalar), computedAs(scalar));
  } else {
    result = fold(b, op, {computedAs(scalar)}, operands, instruction.attribute);
  }
  if (!result || overflows(op, operands, result)) return nullptr;
  if (isFloat(scalar) && std::isfinite(result->asDouble()))
    largest_ = std::max(largest_, std::abs(result->asDouble()));
  return result;
}

}  // namespace brcc::passes
