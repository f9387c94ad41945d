#include "codegen/printer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>

#include "debug/annotations.h"

namespace brcc::codegen {
namespace {

using namespace ir;
using llvm::formatv;

constexpr std::pair<Op, const char*> kInfixOperators[] = {
    {Op::Add, "+"}, {Op::Sub, "-"}, {Op::Mul, "*"}, {Op::Div, "/"},  {Op::Rem, "%"},
    {Op::And, "&"}, {Op::Or, "|"},  {Op::Xor, "^"}, {Op::Shl, "<<"}, {Op::Shr, ">>"},
    {Op::Eq, "=="}, {Op::Ne, "!="}, {Op::Lt, "<"},  {Op::Le, "<="},
};

/// The type of a comparison of such vectors in OpenCL C, and of the mask that selects them.
Type maskFor(Type type) {
  return {type.scalar == Scalar::Bool ? Scalar::I32 : integerOf(bitsOf(type.scalar), true),
          type.lanes};
}

std::string reinterpret(const std::string& value, Type to) {
  return "as_" + typeName(to) + "(" + value + ")";
}

}  // namespace

Printer::Printer(const Function& function, Dialect dialect, Library& library)
    : function_(function), dialect_(dialect), library_(library) {
  for (const Memory* buffer : function.buffers) nameOf(*buffer);
}

std::string Printer::body() {
  sharedGathers_ = chooseSharedGathers(function_);
  block(function_.body, nullptr);
  if (hasStreamed_)
    text_ +=
        "#ifdef __SSE__\n  if (" + use(streamingStores()) + ") __builtin_ia32_sfence();\n#endif\n";
  return arrays() + text_;
}

std::string Printer::memberName(const Value& argument) const {
  return identifier(function_.context->nameOf(argument)) + "_" + std::to_string(argument.payload);
}

std::string Printer::use(const Value* value) {
  if (value->isConstant()) return literal(*value);
  // A shared gather takes what it needs of the arguments as parameters.
  if (value->kind == Value::Kind::Argument && !names_.contains(value)) {
    arguments_[value->payload] = value;
    return "args->" + memberName(*value);
  }
  std::string& name = names_[value];
  if (name.empty()) name = "v" + std::to_string(nameCount_++);
  return name;
}

std::vector<std::string> Printer::uses(llvm::ArrayRef<const Value*> values) {
  std::vector<std::string> texts;
  for (const Value* value : values) texts.push_back(use(value));
  return texts;
}

void Printer::define(const Value* value, const std::string& expression) {
  line() << typeName(value->type) << ' ' << use(value) << " = " << expression << ";\n";
}

std::string Printer::temporary(Type type, const std::string& expression) {
  std::string name = "v" + std::to_string(nameCount_++);
  line() << typeName(type) << ' ' << name << " = " << expression << ";\n";
  return name;
}

void Printer::declare(llvm::ArrayRef<const Value*> values) {
  for (const Value* value : values) line() << typeName(value->type) << ' ' << use(value) << ";\n";
}

/// All are assigned at once: a value that is itself a target is read before any is written.
void Printer::assign(llvm::ArrayRef<const Value*> targets, llvm::ArrayRef<const Value*> values) {
  std::vector<std::string> sources = uses(values);
  for (auto [source, value] : llvm::zip(sources, values)) {
    if (llvm::is_contained(targets, value)) source = temporary(value->type, source);
  }
  for (const auto [target, source] : llvm::zip(targets, sources))
    line() << use(target) << " = " << source << ";\n";
}

void Printer::block(const Block& block, const Instruction* owner) {
  ++depth_;
  for (const Instruction* each : block.body) instruction(*each, owner);
  if (owner) assign(owner->op == Op::Loop ? block.parameters : owner->results, block.yields);
  --depth_;
}

void Printer::instruction(const Instruction& instruction, const Instruction* owner) {
  if (sharedGathers_.moved.contains(&instruction)) return;
  if (const auto shared = sharedGathers_.bodies.find(&instruction);
      shared != sharedGathers_.bodies.end()) {
    return callSharedGather(shared->second);
  }
  const auto& blocks = instruction.blocks;
  switch (instruction.op) {
  case Op::If: {
    declare(instruction.results);
    if (depth_ >= kFlatDepth) return flatIf(instruction);
    const std::string condition = use(instruction.operands[0]);
    line() << "if ("
           << (instruction.has(Hint::Likely) ? "__builtin_expect(" + condition + ", 1)" : condition)
           << ") {\n";
    block(blocks[0], &instruction);
    if (!blocks[1].body.empty() || !blocks[1].yields.empty()) {
      line() << "} else {\n";
      block(blocks[1], &instruction);
    }
    line() << "}\n";
    return;
  }
  case Op::Loop: return loop(instruction);
  case Op::BreakIf:
    assign(owner->results, llvm::ArrayRef(instruction.operands).drop_front());
    line() << "if (" << use(instruction.operands[0]) << ") " << exit_ << ";\n";
    return;
  case Op::Observe: return observe(instruction);
  case Op::Barrier: line() << "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"; return;
  default:
    instruction.memory ? memory(instruction)
                       : define(instruction.results[0], expression(instruction));
  }
}

void Printer::observe(const Instruction& event) {
  std::vector<std::string> operands = uses(event.operands);
  if (const Memory* buffer = event.memory) {
    operands.push_back(formatv("(ulong){0} + {1} * {2}", nameOf(*buffer),
                               std::exchange(operands[1], "0"), buffer->elementSize));
  }
  operands.resize(3, "0");
  line() << debug::kObserverName << '(' << llvm::join(operands, ", ") << ");\n";
}

void Printer::flatIf(const Instruction& branch) {
  const std::string otherwise = newLabel();
  const std::string end = newLabel();
  line() << "if (!" << use(branch.operands[0]) << ") goto " << otherwise << ";\n";
  block(branch.blocks[0], &branch);
  line() << "goto " << end << ";\n";
  line() << otherwise << ":;\n";
  block(branch.blocks[1], &branch);
  line() << end << ":;\n";
}

void Printer::loop(const Instruction& loop) {
  const Block& body = loop.blocks[0];
  declare(loop.results);
  for (const auto [parameter, first] : llvm::zip(body.parameters, loop.operands)) {
    define(parameter, use(first));
  }
  const llvm::SaveAndRestore<std::string> enter(exit_, "break");
  if (depth_ < kFlatDepth) {
    if (loop.has(Hint::Unrolled)) line() << "#pragma unroll\n";
    line() << "for (;;) {\n";
    block(body, &loop);
    line() << "}\n";
    return;
  }
  const std::string again = newLabel();
  const std::string end = newLabel();
  exit_ = "goto " + end;
  line() << again << ":;\n";
  block(body, &loop);
  line() << "goto " << again << ";\n";
  line() << end << ":;\n";
}

std::string Printer::infix(const Instruction& instruction, llvm::StringRef symbol) {
  const Op op = instruction.op;
  const Type type = instruction.operands[0]->type;
  std::vector<std::string> operands = uses(instruction.operands);
  // Signed overflow is undefined in OpenCL C, and unsigned arithmetic gives the same bits.
  const bool wraps = isSigned(type.scalar) &&
                     llvm::is_contained({Op::Add, Op::Sub, Op::Mul, Op::Shl, Op::Neg}, op);
  for (std::string& operand : operands) {
    if (wraps) operand = reinterpret(operand, {unsignedOf(type.scalar), type.lanes});
  }
  const std::string text = operands.size() == 1
                               ? symbol.str() + operands[0]
                               : operands[0] + " " + symbol.str() + " " + operands[1];
  if (wraps) return reinterpret(text, type);
  const Type result = instruction.results[0]->type;
  return result.scalar == Scalar::Bool && result.lanes > 1
             ? library_.convert(text, maskFor(type), result)
             : text;
}

std::string Printer::select(const Instruction& instruction) {
  const Value* condition = instruction.operands[0];
  const std::vector<std::string> operands = uses(instruction.operands);
  const std::string test =
      condition->isVector()
          ? library_.convert(operands[0], condition->type, maskFor(instruction.results[0]->type))
          : operands[0];
  return test + " ? " + operands[1] + " : " + operands[2];
}

std::string Printer::shuffle(Type type, llvm::ArrayRef<std::string> sources,
                             llvm::ArrayRef<unsigned> picks) {
  // One instruction for LLVM, which would otherwise have to piece it together from the lanes.
  if (dialect_.isNative() && type.lanes > 1 && sources.size() <= 2) {
    return formatv("__builtin_shufflevector({0}, {1}, {2:$[, ]})", sources.front(), sources.back(),
                   llvm::make_range(picks.begin(), picks.end()));
  }
  return vectorOf({type.scalar, static_cast<unsigned>(picks.size())}, [&](unsigned lane) {
    const std::string& source = sources[picks[lane] / type.lanes];
    if (type.lanes > 1) return component(source, picks[lane] % type.lanes);
    return type.scalar == Scalar::Bool ? "-(int)" + source : source;
  });
}

std::string Printer::expression(const Instruction& instruction) {
  for (const auto& [op, symbol] : kInfixOperators) {
    if (op == instruction.op) return infix(instruction, symbol);
  }
  const Type type = instruction.results[0]->type;
  const Type from = instruction.operands.empty() ? type : instruction.operands[0]->type;
  const std::vector<std::string> operands = uses(instruction.operands);
  switch (instruction.op) {
  case Op::Neg: return infix(instruction, "-");
  case Op::Not: return (type == Type{Scalar::Bool} ? "!" : "~") + operands[0];
  case Op::Select: return select(instruction);
  case Op::Convert:
  case Op::ConvertInRange: return library_.convert(operands[0], from, type);
  case Op::Bitcast: return reinterpret(operands[0], type);
  case Op::GlobalId: return formatv("(uint)get_global_id({0})", instruction.axis());
  case Op::Begin: return "begin";
  case Op::End: return "end";
  case Op::Splat:
    return formatv("({0})({1}{2})", typeName(type), type.scalar == Scalar::Bool ? "-(int)" : "",
                   operands[0]);
  case Op::LaneIndex: return vectorOf(type, [](unsigned i) { return std::to_string(i); });
  case Op::Lane: return component(operands[0], instruction.lane());
  case Op::Shuffle: return shuffle(from, operands, instruction.picks());
  default: return library_.operation(instruction, from, operands);
  }
}

}  // namespace brcc::codegen
