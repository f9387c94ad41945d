#include "ir/parse.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MathExtras.h>

#include <optional>

#include "brook/abi.h"
#include "ir/print.h"
#include "ir/scanner.h"

namespace brcc::ir {
namespace {

constexpr Op kOps[] = {
#define OP(name, spelling, kind, cost) Op::name,
#include "ir/ops.def"
#undef OP
};

constexpr MathFunction kMathFunctions[] = {
#define MATH_FUNCTION(name, spelling, arguments) MathFunction::name,
#include "ir/math_functions.def"
#undef MATH_FUNCTION
};

constexpr AtomicKind kAtomicKinds[] = {AtomicKind::Add,
                                       AtomicKind::Min,
                                       AtomicKind::Max,
                                       AtomicKind::And,
                                       AtomicKind::Or,
                                       AtomicKind::Exchange,
                                       AtomicKind::CompareExchange};
constexpr Hint kHints[] = {Hint::Likely, Hint::Shortcut, Hint::Cold, Hint::Near,
                           Hint::Gapped, Hint::Unrolled, Hint::Spill};
constexpr Memory::Kind kMemoryKinds[] = {Memory::Kind::Buffer, Memory::Kind::Private,
                                         Memory::Kind::Shared, Memory::Kind::Table,
                                         Memory::Kind::Arguments};

template <typename Enum, size_t Count>
std::optional<Enum> spelt(llvm::StringRef word, const Enum (&choices)[Count]) {
  for (const Enum each : choices) {
    if (spell(each) == word) return each;
  }
  return std::nullopt;
}

std::optional<Attribute> attributeSpelt(llvm::StringRef word) {
  if (const auto hint = spelt(word, kHints)) return *hint;
  if (const auto function = spelt(word, kMathFunctions)) return *function;
  if (const auto kind = spelt(word, kAtomicKinds)) return *kind;
  if (unsigned lane = 0; !word.getAsInteger(10, lane)) return LaneNumber{lane};
  const size_t axis = llvm::StringRef("xyzw").find(word);
  if (word.size() == 1 && axis != llvm::StringRef::npos) return Axis{static_cast<unsigned>(axis)};
  return std::nullopt;
}

std::optional<uint64_t> bitsOfReal(llvm::StringRef text, Scalar scalar) {
  llvm::APFloat real(scalar == Scalar::F32 ? llvm::APFloat::IEEEsingle()
                                           : llvm::APFloat::IEEEdouble());
  if (llvm::errorToBool(
          real.convertFromString(text, llvm::APFloat::rmNearestTiesToEven).takeError()))
    return std::nullopt;
  return real.bitcastToAPInt().getZExtValue();
}

std::optional<uint64_t> bitsOfConstant(llvm::StringRef text, Scalar scalar) {
  if (scalar == Scalar::Bool) {
    return text == "true" || text == "false" ? std::optional<uint64_t>(text == "true")
                                             : std::nullopt;
  }
  if (isFloat(scalar) && !text.starts_with("0x")) return bitsOfReal(text, scalar);
  if (int64_t number = 0; isSigned(scalar)) {
    if (text.getAsInteger(0, number) || !llvm::isIntN(bitsOf(scalar), number)) return std::nullopt;
    return number;
  }
  uint64_t number = 0;
  if (text.getAsInteger(0, number) || !llvm::isUIntN(bitsOf(scalar), number)) return std::nullopt;
  return number;
}

/// Without the number that tells it from others of that name.
std::string plainName(llvm::StringRef name) { return name.split('#').first.str(); }

class Parser {
public:
  Parser(Scanner& in, Context& context) : in_(in), context_(context) {}

  Function function() {
    Function function{};
    function.context = &context_;
    function.location = in_.location();
    in_.expect('@');
    function.name = in_.word();
    if (in_.acceptWord("group")) {
      char separator = '(';
      for (uint32_t& extent : function.group) {
        in_.expect(std::exchange(separator, ','));
        extent = in_.count();
      }
      in_.expect(')');
    }
    if (in_.acceptWord("block")) {
      in_.expect('(');
      function.blockSize = in_.count();
      in_.expect(')');
    }
    in_.expect('{');
    in_.endLine();
    while (declaration(function)) in_.endLine();
    contents(function.body);
    in_.endLine();
    return function;
  }

private:
  struct Definition {
    llvm::StringRef name;
    Type type;
  };

  bool declaration(Function& function) {
    if (in_.acceptWord("argument")) return argument(), true;
    const auto* kind =
        llvm::find_if(kMemoryKinds, [&](Memory::Kind each) { return in_.acceptWord(spell(each)); });
    if (kind == std::end(kMemoryKinds)) return false;
    memory(*kind, function);
    return true;
  }

  void argument() {
    in_.expect('$');
    const llvm::StringRef name = in_.word();
    in_.expect(':');
    const Scalar scalar = type().scalar;
    if (!in_.acceptWord("at")) in_.fail("an argument needs its offset, as in 'at 88'");
    add(arguments_, name, context_.argument(scalar, in_.count(), plainName(name)));
  }

  void memory(Memory::Kind kind, Function& function) {
    in_.expect('@');
    const llvm::StringRef name = in_.word();
    Memory& memory = *context_.add(Memory{});
    add(memories_, name, static_cast<const Memory*>(&memory));
    memory.kind = kind;
    memory.name = plainName(name);
    if (in_.accept('[')) {
      memory.count = in_.count(UINT64_MAX);
      in_.expect(']');
    }
    in_.expect('(');
    uint32_t end = 0;
    while (!in_.isAtEnd() && !in_.accept(')')) {
      if (!memory.fields.empty()) in_.expect(',');
      const Scalar scalar = type().scalar;
      if (in_.acceptWord("at")) end = in_.count();
      memory.fields.push_back({scalar, std::exchange(end, end + bytesOf(scalar))});
    }
    memory.elementSize = in_.acceptWord("stride") ? in_.count() : end;
    memory.isReadOnly = in_.acceptWord("readonly");
    memory.isStreamed = in_.acceptWord("streamed");
    if (!in_.acceptWord("unpassed") && kind == Memory::Kind::Buffer)
      function.buffers.push_back(&memory);
    if (in_.acceptWord("of")) {
      in_.expect('@');
      memory.whole = find(memories_, '@');
    }
    if (in_.accept('=')) llvm::append_range(memory.data, uses());
  }

  Type type() {
    const llvm::StringRef word = in_.word();
    const auto [name, lanes] = word.split('x');
    Type type{Scalar::Bool};
    for (const Scalar scalar : kNumberScalars) {
      if (spell(Type{scalar}) == name) type.scalar = scalar;
    }
    if (!lanes.empty()) lanes.getAsInteger(10, type.lanes);
    if (spell(type) != word || type.lanes > brook::abi::kMaxLanes)
      in_.fail("unknown type '" + word + "'");
    return type;
  }

  template <typename Thing>
  void add(llvm::StringMap<const Thing*>& known, llvm::StringRef name, const Thing* thing) {
    if (!known.try_emplace(name, thing).second) in_.fail("'" + name + "' is defined twice");
  }

  template <typename Thing>
  const Thing* find(const llvm::StringMap<const Thing*>& known, char sigil) {
    const llvm::StringRef name = in_.word();
    const Thing* thing = known.lookup(name);
    if (!thing) in_.fail("'" + llvm::Twine(sigil) + name + "' is not defined");
    return thing;
  }

  /// Null after an error.
  const Value* use(Type implied) {
    if (in_.accept('%')) return find(values_, '%');
    if (in_.accept('$')) return find(arguments_, '$');
    const llvm::StringRef text = in_.dottedWord();
    const Type own = in_.accept(':') ? type() : implied;
    if (const auto bits = bitsOfConstant(text, own.scalar)) return context_.constant(own, *bits);
    in_.fail("'" + text + "' is no constant of type " + spell(own));
    return nullptr;
  }

  Values uses() {
    Values values;
    do {
      const Value* value = use(values.empty() ? Type{Scalar::Bool} : values.back()->type);
      if (value) values.push_back(value);
    } while (in_.accept(','));
    return values;
  }

  std::vector<Definition> definitions() {
    std::vector<Definition> all;
    do {
      in_.expect('%');
      const llvm::StringRef name = in_.word();
      in_.expect(':');
      all.push_back({name, type()});
    } while (in_.accept(','));
    return all;
  }

  Values define(llvm::ArrayRef<Definition> all, Value::Kind kind, const Instruction& definer) {
    Values values;
    for (const Definition& each : all) {
      values.push_back(context_.define(kind, each.type, &definer));
      add(values_, each.name, values.back());
    }
    return values;
  }

  /// Up to and with the closing brace.
  void contents(Block& block) {
    while (!in_.isAtEnd() && !in_.sees('}') && !in_.seesWord("yield")) {
      block.body.push_back(instruction());
      in_.endLine();
    }
    if (in_.acceptWord("yield")) {
      block.yields = uses();
      in_.endLine();
    }
    in_.expect('}');
  }

  void operation(Instruction& instruction) {
    const llvm::StringRef word = in_.dottedWord();
    std::optional<Op> op = spelt(word, kOps);
    std::optional<Attribute> attribute = Attribute();
    if (!op) {
      op = spelt(word.rsplit('.').first, kOps);
      attribute = attributeSpelt(word.rsplit('.').second);
    }
    if (!op || !attribute) return in_.fail("unknown operation '" + word + "'");
    instruction.op = *op;
    instruction.attribute = *attribute;
    if (!in_.accept('[')) return;
    Picks picks;
    while (in_.seesDigit()) picks.lanes.push_back(in_.count());
    in_.expect(']');
    instruction.attribute = std::move(picks);
  }

  void place(Instruction& instruction) {
    instruction.memory = find(memories_, '@');
    if (!instruction.memory) return;
    const size_t count = instruction.memory->fields.size();
    if (!in_.sees('.')) llvm::append_range(instruction.fields, llvm::seq<unsigned>(0, count));
    while (in_.accept('.') && !in_.acceptWord("none")) {
      instruction.fields.push_back(in_.count());
      if (instruction.fields.back() >= count) in_.fail("the memory has no such field");
    }
  }

  void nestedBlock(Instruction& owner) {
    Block block;
    if (in_.acceptWord("as")) {
      in_.expect('(');
      block.parameters = define(definitions(), Value::Kind::Parameter, owner);
      in_.expect(')');
    }
    in_.expect('{');
    in_.endLine();
    contents(block);
    owner.blocks.push_back(std::move(block));
  }

  Instruction* instruction() {
    Instruction& instruction =
        *context_.add(Instruction{.op = Op::Barrier, .location = in_.location()});
    std::vector<Definition> results;
    if (in_.sees('%')) {
      results = definitions();
      in_.expect('=');
    }
    operation(instruction);
    if (in_.accept('@')) place(instruction);
    const auto seesBlock = [&] { return in_.sees('{') || in_.seesWord("as"); };
    if (!in_.isAtEndOfLine() && !seesBlock()) instruction.operands = uses();
    if (seesBlock()) nestedBlock(instruction);
    if (in_.acceptWord("else")) nestedBlock(instruction);
    if (instruction.op == Op::If && instruction.blocks.size() == 1)
      instruction.blocks.emplace_back();
    instruction.results = define(results, Value::Kind::Result, instruction);
    return &instruction;
  }

  Scanner& in_;
  Context& context_;
  llvm::StringMap<const Value*> values_;
  llvm::StringMap<const Value*> arguments_;
  llvm::StringMap<const Memory*> memories_;
};

}  // namespace

llvm::Expected<std::vector<ParsedFunction>> parse(llvm::StringRef text) {
  Scanner in(text);
  std::vector<ParsedFunction> functions;
  for (in.skipEmptyLines(); !in.isAtEnd();) {
    ParsedFunction& parsed = functions.emplace_back();
    parsed.form = in.dottedWord();
    parsed.context = std::make_unique<Context>();
    parsed.function = Parser(in, *parsed.context).function();
  }
  if (!in.error().empty())
    return llvm::createStringError(llvm::inconvertibleErrorCode(), llvm::Twine(in.error()));
  return functions;
}

}  // namespace brcc::ir
