#include "ir/print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Format.h>

namespace brcc::ir {
namespace {

class Printer {
public:
  Printer(const Context& context, llvm::raw_ostream& out) : context_(context), out_(out) {}

  void block(const Block& block, unsigned depth) {
    out_ << " {\n";
    for (const Instruction* each : block.body) instruction(*each, depth + 1);
    if (!block.yields.empty()) {
      out_.indent(2 * depth + 2) << "yield ";
      uses(block.yields);
      out_ << '\n';
    }
    out_.indent(2 * depth) << '}';
  }

private:
  void use(const Value* value) {
    const Scalar scalar = value->scalar();
    if (value->kind == Value::Kind::Argument) {
      out_ << '$' << context_.nameOf(*value);
    } else if (!value->isConstant()) {
      out_ << '%' << numbers_.try_emplace(value, numbers_.size()).first->second;
    } else if (scalar == Scalar::Bool) {
      out_ << (value->payload ? "true" : "false");
    } else if (isFloat(scalar)) {
      out_ << llvm::format(scalar == Scalar::F32 ? "%.9g" : "%.17g", value->asDouble());
    } else {
      out_ << value->asSigned();
    }
  }

  void uses(llvm::ArrayRef<const Value*> values) {
    llvm::interleaveComma(values, out_, [&](const Value* value) { use(value); });
  }

  void definitions(llvm::ArrayRef<const Value*> values) {
    llvm::interleaveComma(values, out_, [&](const Value* value) {
      use(value);
      out_ << ": " << spell(value->type);
    });
  }

  void immediate(const Instruction& instruction) {
    const uint64_t value = instruction.immediate;
    switch (instruction.op) {
    case Op::Math: out_ << '.' << spell(static_cast<MathFunction>(value)); break;
    case Op::Atomic:
    case Op::AtomicLanes: out_ << '.' << spell(static_cast<AtomicKind>(value)); break;
    case Op::Position:
    case Op::LocalId:
    case Op::GroupId:
    case Op::GlobalId: out_ << '.' << "xyzw"[value]; break;
    case Op::Lane: out_ << '.' << value; break;
    case Op::Shuffle:
      out_ << " [";
      llvm::interleave(instruction.fields, out_, " ");
      out_ << ']';
      break;
    case Op::Select:
    case Op::If: out_ << (value == kLikely ? ".likely" : ""); break;
    default: out_ << (value == kCold ? ".cold" : "");
    }
  }

  void instruction(const Instruction& instruction, unsigned depth) {
    out_.indent(2 * depth);
    definitions(instruction.results);
    out_ << (instruction.results.empty() ? "" : " = ") << spell(instruction.op);
    immediate(instruction);
    if (const Memory* memory = instruction.memory) {
      out_ << " @" << memory->name;
      if (instruction.fields.size() != memory->fields.size()) {
        for (const unsigned field : instruction.fields) out_ << '.' << field;
      }
    }
    if (!instruction.operands.empty()) out_ << ' ';
    uses(instruction.operands);
    for (const Block& nested : instruction.blocks) {
      if (&nested != instruction.blocks.data()) {
        if (nested.body.empty() && nested.yields.empty()) continue;
        out_ << " else";
      }
      if (!nested.parameters.empty()) {
        out_ << " as (";
        definitions(nested.parameters);
        out_ << ')';
      }
      block(nested, depth);
    }
    out_ << '\n';
  }

  const Context& context_;
  llvm::raw_ostream& out_;
  llvm::DenseMap<const Value*, size_t> numbers_;
};

}  // namespace

std::string spell(Type type) {
  const char* family = isFloat(type.scalar) ? "f" : isSigned(type.scalar) ? "i" : "u";
  const std::string scalar =
      type.scalar == Scalar::Bool ? "bool" : family + std::to_string(bitsOf(type.scalar));
  return type.lanes > 1 ? scalar + "x" + std::to_string(type.lanes) : scalar;
}

void print(const Function& function, llvm::StringRef form, llvm::raw_ostream& out) {
  out << form << " @" << function.name;
  if (function.isGrouped()) {
    out << " group(";
    llvm::interleaveComma(function.group, out);
    out << ')';
  }
  Printer(*function.context, out).block(function.body, 0);
  out << "\n\n";
}

}  // namespace brcc::ir
