// Elements lie in memory as the host lays them out, while each lane vector holds one field of many
// elements. So wide accesses move whole elements, and shuffle.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>

#include "codegen/printer.h"
#include "ir/launch.h"

namespace brcc::codegen {
namespace {

using namespace ir;
using llvm::formatv;

/// The work of shuffling grows as the square of the fields, so more than this are transposed.
constexpr size_t kMostShuffledFields = 4;

/// Whether an element is nothing but numbers of one type, so that its memory is an array of them.
bool isHomogeneous(const Memory& memory) {
  const Scalar first = memory.fields[0].scalar;
  return memory.elementSize == memory.fields.size() * bytesOf(first) &&
         llvm::all_of(memory.fields,
                      [&](const Memory::Field& field) { return field.scalar == first; });
}

/// Whether it is nothing but numbers of one size.
bool isShuffled(const Memory& memory) {
  const unsigned size = bytesOf(memory.fields[0].scalar);
  return memory.elementSize == memory.fields.size() * size &&
         llvm::all_of(memory.fields,
                      [&](const Memory::Field& field) { return bytesOf(field.scalar) == size; });
}

/// Whether an element is one of OpenCL's vectors. In a driver's buffer it is aligned too.
bool isVectorElement(const Memory& memory) {
  return isHomogeneous(memory) && (memory.fields.size() == 2 || memory.fields.size() == 4);
}

/// Clang for AMD copies a parameter that is indexed, but lets a kernel see where it came from. The
/// block of a step is no parameter.
std::string pointerIntoBlock(const Memory& array, const std::string& name) {
  const auto declaration = [&](const char* space, const char* block) -> std::string {
    return formatv("  {0} {1}* {2} = ({0} {1}*)(({0} uchar*){3} + {4});\n", space,
                   typeName(array.fields[0].scalar), name, block, array.fields[0].offset);
  };
  if (!array.isReadOnly) return declaration("private", "args");
  return "#if defined(__AMDGCN__) && !defined(BROOK_AS_STEP)\n" +
         declaration("constant", "__builtin_amdgcn_kernarg_segment_ptr()") + "#else\n" +
         declaration("const", "args") + "#endif\n";
}

}  // namespace

const Value* Printer::streamingStores() const {
  return LaunchValues(*function_.context).streamingStores();
}

const std::string& Printer::nameOf(const Memory& memory) {
  if (memory.whole) return nameOf(*memory.whole);
  std::string& name = memories_[&memory];
  if (name.empty()) {
    name = memory.kind == Memory::Kind::Table
               ? library_.table(memory)
               : formatv("m{0}_{1}", memories_.size() - 1, identifier(memory.name)).str();
  }
  return name;
}

std::string Printer::pointerType(const Memory& buffer) const {
  return formatv("global {0}{1}*", buffer.isReadOnly ? "const " : "",
                 typeName(isHomogeneous(buffer) ? buffer.fields[0].scalar : Scalar::U8));
}

std::string Printer::arrays() {
  std::string text;
  for (const auto& [memory, name] : memories_) {
    if (memory->kind == Memory::Kind::Arguments) text += pointerIntoBlock(*memory, name);
    if (memory->kind != Memory::Kind::Private && memory->kind != Memory::Kind::Shared) continue;
    // Whole words, since an atomic on a narrow element swaps the word around it.
    text += formatv("  {0} {1} {2}[{3}] __attribute__((aligned({4})));\n",
                    dialect_.addressSpace(*memory), typeName(memory->fields[0].scalar), name,
                    llvm::alignTo(memory->count, llvm::divideCeil(4U, memory->elementSize)),
                    dialect_.isGpu() ? 8 : 64);
  }
  return text;
}

/// A cut of a buffer may be of one of its several types of number.
std::string Printer::startOf(const Memory& memory) {
  if (!memory.whole || pointerType(memory) == pointerType(*memory.uncut())) return nameOf(memory);
  return "((" + pointerType(memory) + ")" + nameOf(memory) + ")";
}

/// A pointer to one field of the element at the instruction's index.
std::string Printer::address(const Instruction& access, unsigned field) {
  const Memory& memory = *access.memory;
  const std::string name = startOf(memory);
  const std::string index = use(access.operands[0]);
  const std::string pointer =
      formatv("{0} {1}*", dialect_.addressSpace(memory), typeName(memory.fields[field].scalar));
  if (memory.kind == Memory::Kind::Arguments) {
    return formatv("({0} + {1} * {2})", name, index,
                   memory.elementSize / bytesOf(memory.fields[0].scalar));
  }
  if (memory.kind == Memory::Kind::Table) return formatv("(({0}){1} + {2})", pointer, name, index);
  if (memory.fields.size() == 1) return formatv("({0} + {1})", name, index);
  if (isHomogeneous(memory))
    return formatv("({0} + {1} * {2} + {3})", name, index, memory.fields.size(), field);
  return formatv("(({0})({1} + {2} * {3} + {4}))", pointer, name, index, memory.elementSize,
                 memory.fields[field].offset);
}

/// Where a gather's offsets do not change from turn to turn, as down a column, LLVM
/// would keep a pointer for each lane in every loop around it, unless it cannot see through this
/// one.
std::string Printer::gatherBase(const Instruction& gather, const std::string& pointer) {
  if (!dialect_.isNative() || gather.has(Hint::Cold) || gather.op != Op::Gather ||
      gather.operands[1]->scalar() != Scalar::U64) {
    return pointer;
  }
  const std::string name = formatv("base{0}", nameCount_++);
  line() << "__auto_type " << name << " = " << pointer << ";\n";
  line() << R"(__asm__("" : "+r"()" << name << "));\n";
  return name;
}

/// A pointer to the number that lies so far after the start of that element, in one size of them.
std::string Printer::number(const Instruction& access, size_t offset) {
  return address(access, 0) + (offset ? " + " + std::to_string(offset) : "");
}

/// A GPU moves up to 16 aligned bytes in one transaction, if it is asked for a vector. Buffers are
/// aligned, so every element starts such a word.
void Printer::moveInWords(const Instruction& access) {
  constexpr uint32_t kWidestWord = 16;
  const Memory& memory = *access.memory;
  const Scalar scalar = memory.fields[0].scalar;
  const Type word{scalar, std::gcd(kWidestWord, memory.elementSize) / bytesOf(scalar)};
  const bool isLoad = access.op == Op::Load;
  std::map<unsigned, std::map<unsigned, const Value*>> words;
  for (const auto [i, field] : llvm::enumerate(access.fields))
    words[field - field % word.lanes][field % word.lanes] =
        isLoad ? access.results[i] : access.operands[i + 1];

  for (const auto& [first, values] : words) {
    // Only what nobody writes may be loaded beyond the fields that are used.
    const bool isWhole = values.size() == word.lanes || (isLoad && memory.isReadOnly);
    if (values.size() == 1 || !isWhole) {
      for (const auto& [lane, value] : values) {
        const std::string number = "*" + address(access, first + lane);
        isLoad ? define(value, number) : void(line() << number << " = " << use(value) << ";\n");
      }
      continue;
    }
    const std::string whole = formatv("*(global {0}*){1}", typeName(word), address(access, first));
    if (isLoad) {
      const std::string loaded = temporary(word, whole);
      for (const auto& [lane, value] : values)
        define(value, asType(component(loaded, lane), {scalar}, value->type));
    } else {
      line() << whole << " = " << vectorOf(word, [&](unsigned lane) {
        return asType(use(values.at(lane)), values.at(lane)->type, {scalar});
      }) << ";\n";
    }
  }
}

void Printer::loadFed(const Instruction& load) {
  const auto slot = llvm::find(function_.buffers, load.memory) - function_.buffers.begin();
  for (const auto [result, field] : llvm::zip(load.results, load.fields)) {
    const Type bits{unsignedOf(result->scalar())};
    const std::string number = formatv("({0})BROOK_FED({1}, {2}, {3})", typeName(bits), slot,
                                       load.memory->fields[field].offset, use(load.operands[0]));
    define(result, asType(number, bits, result->type));
  }
}

void Printer::loadLanes(const Instruction& load) {
  const Memory& memory = *load.memory;
  const Type chunk{memory.fields[0].scalar, load.results[0]->type.lanes};
  const size_t count = memory.fields.size();
  if (count > kMostShuffledFields) return loadTransposed(load);
  std::vector<std::string> chunks;
  for (size_t i = 0; i < count; ++i) {
    const std::string pointer = number(load, i * chunk.lanes);
    const std::string loaded = library_.loadVector(chunk, dialect_.addressSpace(memory), pointer);
    if (count == 1) return define(load.results[0], loaded);
    chunks.push_back(temporary(chunk, loaded));
  }
  for (const auto [result, field] : llvm::zip(load.results, load.fields)) {
    llvm::SmallVector<unsigned, 16> picks;
    for (unsigned lane = 0; lane < chunk.lanes; ++lane) picks.push_back(lane * count + field);
    define(result, asType(shuffle(chunk, chunks, picks), chunk, result->type));
  }
}

void Printer::storeLanes(const Instruction& store) {
  const Memory& memory = *store.memory;
  const Type chunk{memory.fields[0].scalar, store.operands[1]->type.lanes};
  const size_t count = memory.fields.size();
  std::vector<std::string> fields(count);
  for (const auto [field, value] : llvm::zip(store.fields, llvm::drop_begin(store.operands))) {
    fields[field] = asType(use(value), value->type, chunk);
  }
  if (count > kMostShuffledFields) return storeTransposed(store, fields);
  const bool streams = dialect_.isNative() && memory.isStreamed;
  hasStreamed_ |= streams;
  for (size_t i = 0; i < count; ++i) {
    llvm::SmallVector<unsigned, 16> picks;
    for (size_t at = i * chunk.lanes; picks.size() < chunk.lanes; ++at)
      picks.push_back(at % count * chunk.lanes + at / count);
    const std::string value = count == 1 ? fields[0] : shuffle(chunk, fields, picks);
    const std::string pointer = number(store, i * chunk.lanes);
    line() << (streams ? library_.streamVector(chunk, pointer, value, use(streamingStores()),
                                               store.has(Hint::Gapped))
                       : library_.storeVector(chunk, dialect_.addressSpace(memory), pointer, value))
           << ";\n";
  }
}

/// One load for each lane's float4, and a transposition, beats four loads for each.
bool Printer::gathersWholeElements(const Instruction& gather) {
  const Memory& memory = *gather.memory;
  if (gather.has(Hint::Cold) || !memory.isReadOnly || !isVectorElement(memory) ||
      gather.fields.size() < 2) {
    return false;
  }
  const Type element{memory.fields[0].scalar, static_cast<unsigned>(memory.fields.size())};
  const std::string base = gatherBase(gather, address(gather, 0));
  std::vector<std::string> elements;
  for (unsigned lane = 0; lane < gather.results[0]->type.lanes; ++lane) {
    const std::string pointer = formatv("{0} + (ulong){1} * {2}", base,
                                        component(use(gather.operands[1]), lane), element.lanes);
    elements.push_back(temporary(element, library_.loadVector(element, "global", pointer)));
  }
  for (const auto [result, field] : llvm::zip(gather.results, gather.fields)) {
    define(result, vectorOf(result->type, [&, at = field](unsigned lane) {
             return component(elements[lane], at);
           }));
  }
  return true;
}

/// Gathers or scatters each field. `addressing` has the offsets, and for a scatter the mask.
void Printer::perLane(const Instruction& access, Op op, Type offsetsType,
                      llvm::ArrayRef<std::string> addressing) {
  const llvm::StringRef space = dialect_.addressSpace(*access.memory);
  const bool isCold = access.has(Hint::Cold);
  const auto inlining = isCold ? Library::Inlining::Never : Library::Inlining::Always;
  // Offsets of 64 bits lead into other rows.
  const bool isOfNumbers = offsetsType.scalar == Scalar::U32 &&
                           access.memory->elementSize == bytesOf(access.memory->fields[0].scalar);
  const bool isSteady = isOfNumbers && access.has(Hint::Near);
  const bool isNear = isOfNumbers && isCold;
  const bool isTable = isNear && access.operands[0]->kind == Value::Kind::Argument;
  const auto stored = llvm::ArrayRef(access.operands).take_back(access.fields.size());
  for (const auto [i, field] : llvm::enumerate(access.fields)) {
    std::vector<std::string> arguments{gatherBase(access, address(access, field)),
                                       std::to_string(access.memory->elementSize)};
    llvm::append_range(arguments, addressing);
    if (op == Op::Gather) {
      const Type type = access.results[i]->type;
      define(access.results[i],
             isSteady  ? library_.gatherSteadily(type, space, offsetsType, arguments)
             : isTable ? library_.gatherFromTable(type, space, offsetsType, arguments)
             : isNear  ? library_.gatherNear(type, space, offsetsType, arguments)
                       : library_.gather(type, space, offsetsType, inlining, arguments));
    } else {
      const Type type = stored[i]->type;
      arguments.push_back(use(stored[i]));
      line() << (isNear ? library_.scatterNear(type, space, offsetsType, arguments)
                        : library_.scatter(type, space, offsetsType, inlining, arguments))
             << ";\n";
    }
  }
}

void Printer::memory(const Instruction& access) {
  const Memory& memory = *access.memory;
  const llvm::StringRef space = dialect_.addressSpace(memory);
  const auto rest = llvm::ArrayRef(access.operands).drop_front();
  const Type steps{Scalar::U32,
                   (access.results.empty() ? rest.back() : access.results[0])->type.lanes};
  const auto consecutive = [&] {
    return vectorOf(steps, [](unsigned i) { return std::to_string(i); });
  };
  switch (access.op) {
  case Op::Load:
    if (llvm::is_contained(fed_, &memory)) return loadFed(access);
    if (dialect_.isGpu() && isShuffled(memory)) return moveInWords(access);
    for (const auto [result, field] : llvm::zip(access.results, access.fields))
      define(result, "*" + address(access, field));
    return;
  case Op::Store:
    if (dialect_.isGpu() && isShuffled(memory)) return moveInWords(access);
    for (const auto [value, field] : llvm::zip(rest, access.fields)) {
      line() << '*' << address(access, field) << " = " << use(value) << ";\n";
    }
    return;
  case Op::LoadLanes:
    return isShuffled(memory) ? loadLanes(access)
                              : perLane(access, Op::Gather, steps, consecutive());
  case Op::StoreLanes:
    if (isShuffled(memory) && access.fields.size() == memory.fields.size())
      return storeLanes(access);
    return perLane(access, Op::Scatter, steps,
                   {consecutive(), formatv("(int{0})(-1)", steps.lanes)});
  case Op::Gather:
    if (memory.whole && memory.elementSize <= memory.fields.back().offset)
      return gatherNeighbours(access);
    if (gathersWholeElements(access)) return;
    return perLane(access, Op::Gather, rest[0]->type, uses(rest));
  case Op::Scatter: return perLane(access, Op::Scatter, rest[0]->type, uses(rest.take_front(2)));
  case Op::Prefetch:
    if (dialect_.isNative())
      line() << "__builtin_prefetch((const void*)(ulong)" << address(access, 0) << ", 0, 2);\n";
    return;
  case Op::StorePacked:
    line() << library_.storePacked(rest[1]->type, space, access.has(Hint::Spill),
                                   {address(access, 0), use(rest[0]), use(rest[1])})
           << ";\n";
    return;
  default: break;
  }
  std::vector<std::string> arguments{address(access, access.fields[0])};
  if (access.op == Op::AtomicLanes) arguments.push_back(std::to_string(memory.elementSize));
  llvm::append_range(arguments, uses(rest));
  const Value* old = access.results[0];
  const AtomicKind kind = access.atomicKind();
  define(old, access.op == Op::Atomic
                  ? library_.atomic(kind, old->scalar(), space, arguments)
                  : library_.atomicLanes(kind, old->type, space, rest[0]->type, arguments));
}

}  // namespace brcc::codegen
