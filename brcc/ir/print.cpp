#include "ir/print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Format.h>

#include <cmath>

namespace brcc::ir {
namespace {

std::string asWord(llvm::StringRef name) {
  std::string word = name.empty() ? "_" : name.str();
  for (char& each : word) {
    if (!llvm::isAlnum(each)) each = '_';
  }
  return word;
}

/// Tells apart the things that have one name, as `spill`, `spill#2` and so on.
template <typename Thing>
class Names {
public:
  void add(const Thing* thing, llvm::StringRef name) {
    const std::string word = asWord(name);
    const unsigned count = ++counts_[word];
    names_[thing] = count == 1 ? word : word + "#" + std::to_string(count);
  }

  const std::string& operator[](const Thing* thing) const { return names_.at(thing); }

private:
  llvm::StringMap<unsigned> counts_;
  llvm::DenseMap<const Thing*, std::string> names_;
};

class Printer {
public:
  Printer(const Function& function, llvm::raw_ostream& out) : function_(function), out_(out) {
    for (const Memory* buffer : function.buffers) note(buffer);
    walk(function.body, [&](const Instruction& each) { note(each.memory); });
    const auto noteArgument = [&](const Value* value) {
      if (value->kind == Value::Kind::Argument) arguments_[value->payload] = value;
    };
    for (const Instruction* each : function.body.body) forEachUse(*each, noteArgument);
    llvm::for_each(function.body.yields, noteArgument);
    for (const Value* argument : llvm::make_second_range(arguments_))
      argumentNames_.add(argument, function.context->nameOf(*argument));
  }

  void function(llvm::StringRef form) {
    out_ << form << " @" << asWord(function_.name);
    if (function_.isGrouped()) {
      out_ << " group(";
      llvm::interleaveComma(function_.group, out_);
      out_ << ')';
    }
    if (function_.blockSize != 0) out_ << " block(" << function_.blockSize << ')';
    out_ << " {\n";
    for (const Memory* memory : memories_) declare(*memory);
    for (const auto& [offset, argument] : arguments_) {
      out_ << "  argument $" << argumentNames_[argument] << ": " << spell(argument->type) << " at "
           << offset << '\n';
    }
    contents(function_.body, 0);
    out_ << "\n\n";
  }

private:
  void note(const Memory* memory) {
    if (!memory || memories_.contains(memory)) return;
    note(memory->whole);
    memories_.insert(memory);
    memoryNames_.add(memory, memory->name);
  }

  void declare(const Memory& memory) {
    out_ << "  " << spell(memory.kind) << " @" << memoryNames_[&memory];
    if (memory.count != 0) out_ << '[' << memory.count << ']';
    out_ << " (";
    uint32_t end = 0;
    llvm::interleaveComma(memory.fields, out_, [&](const Memory::Field& field) {
      out_ << spell(Type{field.scalar});
      if (field.offset != end) out_ << " at " << field.offset;
      end = field.offset + bytesOf(field.scalar);
    });
    out_ << ')';
    if (memory.elementSize != end) out_ << " stride " << memory.elementSize;
    if (memory.isReadOnly) out_ << " readonly";
    if (memory.isStreamed) out_ << " streamed";
    if (memory.kind == Memory::Kind::Buffer && !llvm::is_contained(function_.buffers, &memory))
      out_ << " unpassed";
    if (memory.whole) out_ << " of @" << memoryNames_[memory.whole];
    if (!memory.data.empty()) out_ << " = ";
    uses(memory.data);
    out_ << '\n';
  }

  void contents(const Block& block, unsigned depth) {
    for (const Instruction* each : block.body) instruction(*each, depth + 1);
    if (!block.yields.empty()) {
      out_.indent(2 * depth + 2) << "yield ";
      uses(block.yields);
      out_ << '\n';
    }
    out_.indent(2 * depth) << '}';
  }

  void constant(const Value& value) {
    const Scalar scalar = value.scalar();
    if (scalar == Scalar::Bool) {
      out_ << (value.payload ? "true" : "false");
    } else if (isSigned(scalar)) {
      out_ << value.asSigned();
    } else if (isInteger(scalar)) {
      out_ << value.payload;
    } else if (std::isnan(value.asDouble())) {
      out_ << "0x" << llvm::utohexstr(value.payload, /*LowerCase=*/true);
    } else {
      out_ << llvm::format(scalar == Scalar::F32 ? "%.9g" : "%.17g", value.asDouble());
    }
  }

  void variable(const Value* value) {
    out_ << '%' << numbers_.try_emplace(value, numbers_.size()).first->second;
  }

  void uses(llvm::ArrayRef<const Value*> values) {
    Type implied{Scalar::Bool};
    llvm::interleaveComma(values, out_, [&](const Value* value) {
      if (value->isConstant()) {
        constant(*value);
        if (value->type != implied) out_ << ':' << spell(value->type);
      } else if (value->kind == Value::Kind::Argument) {
        out_ << '$' << argumentNames_[value];
      } else {
        variable(value);
      }
      implied = value->type;
    });
  }

  void definitions(llvm::ArrayRef<const Value*> values) {
    llvm::interleaveComma(values, out_, [&](const Value* value) {
      variable(value);
      out_ << ": " << spell(value->type);
    });
  }

  void attribute(std::monostate /*nothing*/) {}
  void attribute(Hint hint) { out_ << '.' << spell(hint); }
  void attribute(MathFunction function) { out_ << '.' << spell(function); }
  void attribute(AtomicKind kind) { out_ << '.' << spell(kind); }
  void attribute(Axis axis) { out_ << '.' << "xyzw"[axis.number]; }
  void attribute(LaneNumber lane) { out_ << '.' << lane.number; }
  void attribute(const Picks& picks) {
    out_ << " [";
    llvm::interleave(picks.lanes, out_, " ");
    out_ << ']';
  }

  void place(const Memory& memory, llvm::ArrayRef<unsigned> fields) {
    out_ << " @" << memoryNames_[&memory];
    if (llvm::equal(fields, llvm::seq<unsigned>(0, memory.fields.size()))) return;
    if (fields.empty()) out_ << ".none";
    for (const unsigned field : fields) out_ << '.' << field;
  }

  void instruction(const Instruction& instruction, unsigned depth) {
    out_.indent(2 * depth);
    definitions(instruction.results);
    out_ << (instruction.results.empty() ? "" : " = ") << spell(instruction.op);
    std::visit([&](const auto& each) { attribute(each); }, instruction.attribute);
    if (instruction.memory) place(*instruction.memory, instruction.fields);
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
      out_ << " {\n";
      contents(nested, depth);
    }
    out_ << '\n';
  }

  const Function& function_;
  llvm::raw_ostream& out_;
  llvm::SetVector<const Memory*> memories_;
  /// By their offsets.
  std::map<uint64_t, const Value*> arguments_;
  Names<Memory> memoryNames_;
  Names<Value> argumentNames_;
  llvm::DenseMap<const Value*, size_t> numbers_;
};

}  // namespace

std::string spell(Type type) {
  const char* family = isFloat(type.scalar) ? "f" : isSigned(type.scalar) ? "i" : "u";
  const std::string scalar =
      type.scalar == Scalar::Bool ? "bool" : family + std::to_string(bitsOf(type.scalar));
  return type.lanes > 1 ? scalar + "x" + std::to_string(type.lanes) : scalar;
}

llvm::StringRef spell(Memory::Kind kind) {
  switch (kind) {
  case Memory::Kind::Buffer: return "buffer";
  case Memory::Kind::Private: return "private";
  case Memory::Kind::Shared: return "shared";
  case Memory::Kind::Table: return "table";
  case Memory::Kind::Arguments: return "arguments";
  }
  llvm_unreachable("unknown memory");
}

void print(const Function& function, llvm::StringRef form, llvm::raw_ostream& out) {
  Printer(function, out).function(form);
}

}  // namespace brcc::ir
