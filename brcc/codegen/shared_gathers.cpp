#include "codegen/shared_gathers.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "analysis/gather_load.h"
#include "codegen/printer.h"

namespace brcc::codegen {
namespace {

using namespace ir;
using Body = std::vector<const Instruction*>;
using UseCounts = llvm::DenseMap<const Value*, unsigned>;

/// Fewer gathers with one kind of index do not repay a function of their own.
constexpr unsigned kFewestAlike = 3;
/// How far before a gather its index is looked for.
constexpr size_t kLongestIndex = 64;

/// The instructions of a block up to a gather, by the number of loops around them.
using ByDepth = std::map<unsigned, std::vector<llvm::ArrayRef<Instruction*>>, std::greater<>>;

bool isLaneWise(const Instruction& each) { return isLaneByLane(each.op) || each.op == Op::Any; }

/// What inline-math makes of it. Old programs find their coordinates so.
bool isFmod(const Instruction& each) {
  if (each.op != Op::If || !each.has(Hint::Likely) || !each.blocks[0].body.empty()) return false;
  bool hasCall = false;
  bool isArithmetic = true;
  walk(each, [&](const Instruction& inner) {
    hasCall |= inner.op == Op::Math && inner.mathFunction() == MathFunction::Fmod;
    isArithmetic &= inner.op == Op::If || inner.op == Op::Splat || isLaneWise(inner);
  });
  return hasCall && isArithmetic;
}

void collect(const Block& block, unsigned depth, ByDepth& gathers) {
  for (const auto [i, each] : llvm::enumerate(block.body)) {
    if (isFmod(*each) ||
        (analysis::isPlainGather(*each) && each->memory->kind != Memory::Kind::Arguments)) {
      gathers[depth].push_back(llvm::ArrayRef(block.body).take_front(i + 1));
    }
    for (const Block& nested : each->blocks)
      collect(nested, each->op == Op::Loop ? depth + 1 : depth, gathers);
  }
}

/// The gather that ends `start`, after what rounds, clamps and flattens its coordinates. That has
/// the gather's location, and no other use.
Body withIndex(llvm::ArrayRef<Instruction*> start, const UseCounts& uses) {
  Body body;
  UseCounts inside;
  for (const Instruction* each : llvm::reverse(start.take_back(kLongestIndex))) {
    const bool belongs =
        body.empty() || (isLaneWise(*each) && each->location == start.back()->location &&
                         inside.lookup(each->results[0]) == uses.lookup(each->results[0]));
    if (!belongs) continue;
    body.push_back(each);
    forEachUse(*each, [&](const Value* value) { ++inside[value]; });
  }
  std::ranges::reverse(body);
  return body;
}

/// Mostly differs between bodies that would not print alike.
size_t shapeOf(const Body& body) {
  llvm::hash_code shape = llvm::hash_value(body.size());
  for (const Instruction* each : body) {
    shape = llvm::hash_combine(shape, each->op, each->results.size());
    for (const Value* operand : each->operands)
      shape = llvm::hash_combine(shape, operand->isConstant() ? operand->payload : 0);
  }
  return shape;
}

}  // namespace

SharedGathers chooseSharedGathers(const Function& function) {
  if (!analysis::isMostlyGathers(function)) return SharedGathers();
  ByDepth byDepth;
  collect(function.body, 0, byDepth);
  std::vector<llvm::ArrayRef<Instruction*>> starts;
  size_t fields = 0;
  for (const auto& atDepth : llvm::make_second_range(byDepth)) {
    for (const llvm::ArrayRef<Instruction*> start : atDepth) fields += start.back()->fields.size();
    if (fields > analysis::kMostInlineFields) llvm::append_range(starts, atDepth);
  }
  SharedGathers shared;
  if (starts.empty()) return shared;

  UseCounts uses;
  for (const Instruction* each : function.body.body)
    forEachUse(*each, [&](const Value* value) { ++uses[value]; });
  std::map<size_t, unsigned> alike;
  for (const llvm::ArrayRef<Instruction*> start : starts)
    ++alike[shapeOf(shared.bodies[start.back()] = withIndex(start, uses))];
  for (auto& [gather, body] : shared.bodies) {
    if (alike[shapeOf(body)] < kFewestAlike) body = {gather};
    shared.moved.insert(body.begin(), body.end() - 1);
  }
  return shared;
}

/// The function is what would have been printed in place, with names of its own. So gathers that
/// differ only in their operands come out as the same text.
void Printer::callSharedGather(llvm::ArrayRef<const Instruction*> body) {
  const Instruction& gather = *body.back();
  const Memory* whole = gather.memory ? gather.memory->uncut() : nullptr;
  Printer inner(function_, dialect_, library_);
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  if (whole && whole->kind != Memory::Kind::Table) {
    inner.memories_[whole] = "memory";
    parameters.push_back(whole->kind == Memory::Kind::Buffer
                             ? pointerType(*whole) + " memory"
                             : "private " + typeName(whole->fields[0].scalar) + "* memory");
    arguments.push_back(nameOf(*whole));
  }

  const auto pass = [&](const Value* value) {
    if (value->isConstant() || inner.names_.contains(value)) return;
    inner.names_[value] = "given" + std::to_string(parameters.size());
    parameters.push_back(typeName(value->type) + " " + inner.use(value));
    arguments.push_back(use(value));
  };
  for (const Instruction* each : body) {
    llvm::DenseSet<const Instruction*> nested;
    walk(*each, [&](const Instruction& part) { nested.insert(&part); });
    forEachUse(*each, [&](const Value* value) {
      if (inner.names_.contains(value) || nested.contains(value->definer)) return;
      // One number goes in a register, but a vector through memory.
      const Instruction* splat = value->resultOf(Op::Splat);
      pass(splat ? splat->operands[0] : value);
      if (splat) inner.instruction(*splat, nullptr);
    });
    inner.instruction(*each, nullptr);
  }

  std::vector<std::string> places;
  for (const auto [i, result] : llvm::enumerate(gather.results)) {
    parameters.push_back("private " + typeName(result->type) + "* result" + std::to_string(i));
    inner.line() << "*result" << i << " = " << inner.use(result) << ";\n";
    places.push_back("v" + std::to_string(nameCount_++));
    line() << typeName(result->type) << ' ' << places.back() << ";\n";
    arguments.push_back("&" + places.back());
  }
  line() << library_.outOfLine(llvm::join(parameters, ", "), inner.text_, arguments) << ";\n";
  for (const auto [result, place] : llvm::zip(gather.results, places)) define(result, place);
}

}  // namespace brcc::codegen
