// An element with many fields moves four fields at a time. Each lane's four are one short vector in
// memory, and a transposition within each run of four lanes turns those into a vector for each
// field.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "codegen/printer.h"

namespace brcc::codegen {
namespace {

using namespace ir;

constexpr unsigned kSide = 4;

/// The last block overlaps the one before it, so that it ends where the element does.
unsigned firstFieldOf(unsigned block, const Memory& memory) {
  return std::min<unsigned>(block * kSide, memory.fields.size() - kSide);
}

}  // namespace

/// Its own inverse. Row i has the numbers of the lanes i, i + 4 and so on.
std::vector<std::string> Printer::transpose(Type type, std::vector<std::string> rows) {
  // Each round pairs rows, and takes runs of `width` numbers from the two in turn.
  for (const unsigned width : {1, 2}) {
    std::vector<std::string> next;
    for (unsigned row = 0; row < kSide; ++row) {
      llvm::SmallVector<unsigned, 16> picks;
      for (unsigned lane = 0; lane < type.lanes; ++lane) {
        const unsigned at = lane % kSide;
        const unsigned within = width == 1 ? at / 2 : at % 2;
        picks.push_back(at / width % 2 * type.lanes + lane - at + row % 2 * 2 + within);
      }
      const unsigned first = width == 1 ? row / 2 * 2 : row / 2;
      next.push_back(temporary(type, shuffle(type, {rows[first], rows[first + width]}, picks)));
    }
    rows = std::move(next);
  }
  return rows;
}

/// Loads four numbers for each lane, and gives a vector for each of the four.
std::vector<std::string> Printer::loadColumns(const Instruction& load,
                                              llvm::function_ref<std::string(unsigned)> pointerOf) {
  const Type type{load.memory->fields[0].scalar, load.results[0]->type.lanes};
  std::vector<std::string> rows;
  for (unsigned row = 0; row < kSide; ++row) {
    std::vector<std::string> parts;
    for (unsigned lane = row; lane < type.lanes; lane += kSide) {
      parts.push_back(library_.loadVector({type.scalar, kSide}, dialect_.addressSpace(*load.memory),
                                          pointerOf(lane)));
    }
    rows.push_back(temporary(type, "(" + typeName(type) + ")(" + llvm::join(parts, ", ") + ")"));
  }
  return transpose(type, rows);
}

/// Its memory's elements overlap: each has the numbers of four of the buffer's.
void Printer::gatherNeighbours(const Instruction& gather) {
  const std::string base =
      gatherBase(gather, startOf(*gather.memory->whole) + " + " + use(gather.operands[0]));
  const std::vector<std::string> columns = loadColumns(gather, [&](unsigned lane) {
    return base + " + " + component(use(gather.operands[1]), lane);
  });
  for (const auto [result, field] : llvm::zip(gather.results, gather.fields))
    define(result, columns[field]);
}

void Printer::loadTransposed(const Instruction& load) {
  const Memory& memory = *load.memory;
  const Type type{memory.fields[0].scalar, load.results[0]->type.lanes};
  std::map<unsigned, std::vector<std::string>> blocks;
  for (const auto [result, field] : llvm::zip(load.results, load.fields)) {
    const unsigned first = firstFieldOf(field / kSide, memory);
    std::vector<std::string>& columns = blocks[first];
    if (columns.empty()) {
      columns = loadColumns(
          load, [&](unsigned lane) { return number(load, lane * memory.fields.size() + first); });
    }
    define(result, asType(columns[field - first], type, result->type));
  }
}

void Printer::storeTransposed(const Instruction& store, llvm::ArrayRef<std::string> fields) {
  const Memory& memory = *store.memory;
  const Type type{memory.fields[0].scalar, store.operands[1]->type.lanes};
  std::vector<std::vector<std::string>> blocks;
  for (unsigned block = 0; block * kSide < fields.size(); ++block)
    blocks.push_back(transpose(type, fields.slice(firstFieldOf(block, memory), kSide)));
  // In the order of memory, so that each cache line is written in one go.
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    for (const auto [block, rows] : llvm::enumerate(blocks)) {
      line() << library_.storeVector(
                    {type.scalar, kSide}, dialect_.addressSpace(memory),
                    number(store, lane * fields.size() + firstFieldOf(block, memory)),
                    components(rows[lane % kSide], lane / kSide * kSide, kSide))
             << ";\n";
    }
  }
}

}  // namespace brcc::codegen
